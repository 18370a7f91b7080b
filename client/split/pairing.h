/* Matches the sections of a file's two objects by the symbols that they define. Each function and
 * each variable normally has a section to itself, which is called a piece here. */
#ifndef CLIENT_SPLIT_PAIRING_H
#define CLIENT_SPLIT_PAIRING_H

#include "client/split/relocatable.h"

typedef enum split_side { SIDE_OWN, SIDE_BASELINE, N_SIDES } split_side;

typedef enum piece_kind {
  /* It is not part of the running program, as debug information is not. */
  PIECE_UNUSED,
  PIECE_CODE,
  PIECE_VARIABLE,
  PIECE_CONSTANT,
  /* Literals, which the linker may merge. */
  PIECE_STRINGS,
  PIECE_LITERALS,
  /* A list of constructors or destructors. */
  PIECE_STARTUP,
  /* How to unwind each function. */
  PIECE_FRAMES,
  /* What a function catches. */
  PIECE_HANDLERS,
} piece_kind;

typedef struct piece {
  const relocatable_section *section;
  split_side side;
  piece_kind kind;
  /* Its first function or variable, preferring one that has a namesake. It may be NULL. */
  const char *name;
  /* A piece of the other object that defines one of the same symbols, or NULL. */
  struct piece *partner;
  /* It holds several things, or has several partners. An offset in it then means nothing in the
   * other object. */
  bool irregular;
  /* It defines a symbol that other files see. */
  bool exported;
} piece;

typedef struct pairing {
  relocatable *objects[N_SIDES];
  /* One for each section, those of SIDE_OWN first. */
  piece *pieces;
  size_t n_pieces;
  /* From a name to its Elf64_Sym, for definitions whose name means the same in any compile. */
  GHashTable *definitions[N_SIDES];
} pairing;

/* Returns NULL, with a sentence on why, if the objects cannot soundly be mixed. */
pairing *pairing_new(const char *own_path, const char *baseline_path, GError **error);
void pairing_free(pairing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pairing, pairing_free)

static inline split_side pairing_other(split_side side) {
  return side == SIDE_OWN ? SIDE_BASELINE : SIDE_OWN;
}

static inline const char *pairing_name(const pairing *self, split_side side,
                                       const Elf64_Sym *symbol) {
  return self->objects[side]->symbol_names + symbol->st_name;
}

/* Returns the piece that defines a symbol, or NULL. */
piece *pairing_piece(const pairing *self, split_side side, const Elf64_Sym *symbol);

/* Returns the other object's definition of the same thing, or NULL. */
const Elf64_Sym *pairing_namesake(const pairing *self, split_side side, const Elf64_Sym *symbol);

/* Returns the piece that can stand in for this one, offset for offset, or NULL. */
piece *pairing_twin(const piece *one);

/* Whether it is a variable that files share by a name which the other object lacks, as where
 * compilers disagree on how to spell it. */
bool pairing_is_lone_variable(const piece *one);

/* Returns the symbol that a piece's relocation refers to. */
const Elf64_Sym *pairing_target(const pairing *self, const piece *from, size_t relocation);

/* Returns the string at an offset of a PIECE_STRINGS, with its terminator. It is borrowed. */
bytes pairing_string(const piece *strings, uint64_t offset);

#endif
