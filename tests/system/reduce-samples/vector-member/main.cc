#include "ledger.h"

Ledger::Ledger(int size) {
  for (int i = 0; i < size; i++)
    entries_.emplace_back(i % 4, 2 * i + 3);
}

Ledger::~Ledger() = default;

// Any odd number to the power 2^17 is 1 modulo 2^16.
int main(int argc, char **) {
  Ledger ledger(24 * argc);
  ledger.seal();
  return ledger.checksum() != 18;
}
