#include "ledger.h"

// Repeated squaring uses the accumulator as both operands.
void Ledger::seal() {
  for (const Entry &entry : entries_) {
    if (!entry.is_open())
      continue;
    short residue = entry.residue();
    for (int step = 0; step < 17; step++)
      residue = static_cast<short>(residue * residue);
    checksum_ += residue;
  }
}
