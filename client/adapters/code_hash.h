// A quick hash, by which to tell whether a pass has changed the code.
#ifndef CLIENT_ADAPTERS_CODE_HASH_H
#define CLIENT_ADAPTERS_CODE_HASH_H

#include <stdint.h>

// Hashes are compared only within one process, so an address will do for what it points to.
class CodeHash {
public:
  void add(uint64_t word) {
    value_ = (value_ ^ word) * 0x9e3779b97f4a7c15U;
    value_ ^= value_ >> 32;
  }
  void add(const void *address) { add(reinterpret_cast<uintptr_t>(address)); }
  uint64_t value() const { return value_; }

private:
  uint64_t value_ = 1;
};

#endif
