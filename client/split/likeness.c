#include "client/split/likeness.h"

/* What a relocation refers to, in terms that hold for both objects. */
typedef struct referent {
  enum { REFERENT_UNKNOWN, REFERENT_NAME, REFERENT_STRING } kind;
  bytes text;
  int64_t offset;
} referent;

static referent referent_of(const pairing *pairs, const piece *from, size_t relocation) {
  const Elf64_Sym *symbol = pairing_target(pairs, from, relocation);
  const piece *home = pairing_piece(pairs, from->side, symbol);
  int64_t addend = relocatable_relocation(from->section, relocation)->r_addend;
  if (home && home->kind == PIECE_STRINGS)
    return relocatable_is_section(symbol)
               ? (referent){REFERENT_STRING, pairing_string(home, (uint64_t)addend), 0}
               : (referent){REFERENT_STRING, pairing_string(home, symbol->st_value), addend};
  if (home && pairing_twin(home)) {
    const piece *own = home->side == SIDE_OWN ? home : home->partner;
    return (referent){REFERENT_NAME, bytes_of(own->name), (int64_t)symbol->st_value + addend};
  }
  if (!relocatable_is_local(symbol))
    return (referent){REFERENT_NAME, bytes_of(pairing_name(pairs, from->side, symbol)), addend};
  return (referent){REFERENT_UNKNOWN, bytes_of(NULL), 0};
}

static likeness compare_relocation(const pairing *pairs, const piece *one, size_t index) {
  const Elf64_Rela *first = relocatable_relocation(one->section, index);
  const Elf64_Rela *second = relocatable_relocation(one->partner->section, index);
  if (first->r_offset != second->r_offset ||
      ELF64_R_TYPE(first->r_info) != ELF64_R_TYPE(second->r_info))
    return LIKENESS_DIFFERENT;
  referent a = referent_of(pairs, one, index);
  referent b = referent_of(pairs, one->partner, index);
  if (a.kind == REFERENT_UNKNOWN || b.kind == REFERENT_UNKNOWN)
    return LIKENESS_UNKNOWN;
  return a.kind == b.kind && a.offset == b.offset && bytes_equal(a.text, b.text)
             ? LIKENESS_SAME
             : LIKENESS_DIFFERENT;
}

static bool is_zeros(const relocatable_section *section) {
  for (size_t i = 0; section->content && i < section->header.sh_size; i++)
    if (section->content[i])
      return false;
  return true;
}

static bool have_same_bytes(const relocatable_section *a, const relocatable_section *b) {
  if (a->header.sh_size != b->header.sh_size)
    return false;
  return a->content && b->content ? memcmp(a->content, b->content, a->header.sh_size) == 0
                                  : is_zeros(a) && is_zeros(b);
}

likeness likeness_of(const pairing *pairs, const piece *one) {
  const piece *twin = pairing_twin(one);
  if (!twin)
    return LIKENESS_UNKNOWN;
  guint n_relocations = one->section->relocations->len;
  if (one->kind != twin->kind || !have_same_bytes(one->section, twin->section) ||
      n_relocations != twin->section->relocations->len)
    return LIKENESS_DIFFERENT;
  likeness least = LIKENESS_SAME;
  for (guint i = 0; i < n_relocations; i++) {
    likeness found = compare_relocation(pairs, one, i);
    least = MAX(least, found);
  }
  return least;
}
