// The chosen lanes are exchanged with memory, so the load must come before the store.
using Lanes = int __attribute__((ext_vector_type(4)));
using Mask = bool __attribute__((ext_vector_type(4)));

__attribute__((noinline)) Lanes exchange(Lanes *cell, Lanes fresh, Lanes wanted) {
  Mask chosen = __builtin_convertvector(wanted, Mask);
  Lanes old = __builtin_masked_load(chosen, (int *)cell, Lanes{});
  *cell = chosen ? fresh : *cell;
  return chosen ? old : fresh;
}

Lanes cell = {1, 2, 3, 4}, fresh = {10, 20, 30, 40}, wanted = {1, 0, 1, 0};

int main() {
  Lanes got = exchange(&cell, fresh, wanted);
  return got[0] != 1 || got[1] != 20 || cell[2] != 30;
}
