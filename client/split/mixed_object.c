#include "client/split/mixed_object.h"

#include "client/split/object_writer.h"

#define STACK_NOTE ".note.GNU-stack"

/* Where a piece is in the mix. */
typedef struct placed_piece {
  uint16_t section;
  uint64_t offset;
  /* The index of the section's symbol. */
  uint32_t symbol;
} placed_piece;

/* The one copy of a string literal. */
typedef struct placed_string {
  const piece *home;
  uint64_t offset;
} placed_string;

typedef struct object_mixer {
  const pairing *pairs;
  const bool *taken;
  object_writer *writer;
  placed_piece *places;
  /* From the GBytes of a string to its placed_string. */
  GHashTable *strings;
  /* The index in the mix of each side's local symbols, and of each global name. */
  uint32_t *locals[N_SIDES];
  GHashTable *globals;
} object_mixer;

static bool is_taken(const object_mixer *self, const piece *one) {
  return self->taken[one - self->pairs->pieces];
}

static placed_piece *place_of(const object_mixer *self, const piece *one) {
  return &self->places[one - self->pairs->pieces];
}

/* Without their COMDAT groups, weak symbols still give the program one definition. Code may count
 * on the alignment that its own compile gave a variable. */
static placed_piece add_section(object_mixer *self, const piece *one) {
  Elf64_Shdr header = one->section->header;
  header.sh_flags &= ~(uint64_t)(SHF_GROUP | SHF_LINK_ORDER);
  if (one->partner)
    header.sh_addralign = MAX(header.sh_addralign, one->partner->section->header.sh_addralign);
  placed_piece added = {object_writer_add_section(self->writer, one->section->name, &header), 0, 0};
  Elf64_Sym symbol = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = added.section};
  added.symbol = object_writer_add_symbol(self->writer, "", symbol);
  return added;
}

/* Code that is not taken stays, unused, for its frame to describe. Other such pieces are emptied.
 * Linkers expect all frames in one section. */
static void place_pieces(object_mixer *self) {
  const placed_piece *frames = NULL;
  for (size_t i = 0; i < self->pairs->n_pieces; i++) {
    const piece *one = &self->pairs->pieces[i];
    placed_piece *place = &self->places[i];
    if (one->kind == PIECE_UNUSED)
      continue;
    *place = one->kind == PIECE_FRAMES && frames ? *frames : add_section(self, one);
    frames = one->kind == PIECE_FRAMES ? place : frames;
    if (is_taken(self, one) || one->kind == PIECE_CODE)
      place->offset = object_writer_append(self->writer, place->section, one->section->content,
                                           one->section->header.sh_size);
  }
}

/* The stack is executable if either object wants that, or does not say. */
static void add_stack_note(object_mixer *self) {
  Elf64_Shdr header = {.sh_type = SHT_PROGBITS, .sh_addralign = 1};
  for (split_side side = 0; side < N_SIDES; side++) {
    const relocatable_section *note = relocatable_find(self->pairs->objects[side], STACK_NOTE);
    if (!note)
      return;
    header.sh_flags |= note->header.sh_flags;
  }
  object_writer_add_section(self->writer, STACK_NOTE, &header);
}

/* Two functions may compare pointers to one literal, and a linker need not merge its copies. */
static void choose_strings(object_mixer *self, const piece *home) {
  for (uint64_t offset = 0;;) {
    bytes text = pairing_string(home, offset);
    if (!text.len)
      return;
    g_autoptr(GBytes) key = g_bytes_new_static(text.data, text.len);
    const placed_string *known = g_hash_table_lookup(self->strings, key);
    if (!known || known->home->section->header.sh_addralign < home->section->header.sh_addralign)
      g_hash_table_insert(self->strings, g_steal_pointer(&key),
                          g_memdup2(&(placed_string){home, offset}, sizeof(placed_string)));
    offset += text.len;
  }
}

static placed_string find_string(const object_mixer *self, const piece *home, uint64_t offset) {
  bytes text = pairing_string(home, offset);
  g_autoptr(GBytes) key = g_bytes_new_static(text.data, text.len);
  const placed_string *found = g_hash_table_lookup(self->strings, key);
  return found ? *found : (placed_string){home, offset};
}

static Elf64_Sym placed_in(const object_mixer *self, Elf64_Sym symbol, const piece *home) {
  symbol.st_shndx = place_of(self, home)->section;
  symbol.st_value += place_of(self, home)->offset;
  return symbol;
}

/* Returns a symbol as the mix defines it, which may be not at all. */
static Elf64_Sym define(const object_mixer *self, split_side side, const Elf64_Sym *symbol) {
  const piece *home = pairing_piece(self->pairs, side, symbol);
  const Elf64_Sym *namesake = pairing_namesake(self->pairs, side, symbol);
  Elf64_Sym defined = *symbol;
  if (!home) {
    if (namesake && symbol->st_shndx == SHN_COMMON)
      defined.st_value = MAX(symbol->st_value, namesake->st_value);
    return defined;
  }
  if (home->kind == PIECE_STRINGS) {
    placed_string copy = find_string(self, home, symbol->st_value);
    defined.st_value = copy.offset;
    return placed_in(self, defined, copy.home);
  }
  if (is_taken(self, home))
    return placed_in(self, defined, home);
  if (namesake)
    return placed_in(self, *namesake, pairing_piece(self->pairs, pairing_other(side), namesake));
  if (pairing_twin(home) && (home->kind != PIECE_CODE || symbol->st_value == 0))
    return placed_in(self, defined, home->partner);
  return (Elf64_Sym){.st_info = symbol->st_info, .st_other = symbol->st_other};
}

/* Such as AArch64's "$x", which says what the bytes at its place are. */
static bool is_mapping_symbol(const char *name) { return name[0] == '$'; }

static void add_locals(object_mixer *self, split_side side) {
  const relocatable *object = self->pairs->objects[side];
  for (guint i = 1; i < object->symbols->len; i++) {
    const Elf64_Sym *symbol = relocatable_symbol(object, i);
    const char *name = pairing_name(self->pairs, side, symbol);
    const piece *home = pairing_piece(self->pairs, side, symbol);
    if (!relocatable_is_local(symbol) || relocatable_is_section(symbol) ||
        (home && !is_taken(self, home) && is_mapping_symbol(name)))
      continue;
    Elf64_Sym defined = define(self, side, symbol);
    if (defined.st_shndx != SHN_UNDEF)
      self->locals[side][i] = object_writer_add_symbol(self->writer, name, defined);
  }
}

/* A definition that was in a COMDAT group must yield to another file's. */
static bool may_be_repeated(const object_mixer *self, split_side side, const Elf64_Sym *symbol) {
  const piece *home = pairing_piece(self->pairs, side, symbol);
  return home && home->section->header.sh_flags & SHF_GROUP;
}

static uint32_t add_global(object_mixer *self, split_side side, const Elf64_Sym *symbol) {
  const char *name = pairing_name(self->pairs, side, symbol);
  uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(self->globals, name));
  if (index)
    return index;
  Elf64_Sym defined = define(self, side, symbol);
  const Elf64_Sym *namesake = pairing_namesake(self->pairs, side, symbol);
  if (may_be_repeated(self, side, symbol) ||
      (namesake && may_be_repeated(self, pairing_other(side), namesake)))
    defined.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(defined.st_info));
  /* Code that takes a symbol to be hidden cannot be linked against one that is not. */
  if (namesake && ELF64_ST_VISIBILITY(defined.st_other) == STV_DEFAULT)
    defined.st_other |= ELF64_ST_VISIBILITY(symbol->st_other | namesake->st_other);
  index = object_writer_add_symbol(self->writer, name, defined);
  g_hash_table_insert(self->globals, (char *)name, GUINT_TO_POINTER(index));
  return index;
}

/* Undefined symbols are added only as the code that is taken needs them. */
static void add_global_definitions(object_mixer *self, split_side side) {
  const relocatable *object = self->pairs->objects[side];
  for (guint i = 1; i < object->symbols->len; i++) {
    const Elf64_Sym *symbol = relocatable_symbol(object, i);
    if (!relocatable_is_local(symbol) && define(self, side, symbol).st_shndx != SHN_UNDEF)
      add_global(self, side, symbol);
  }
}

/* Returns the index of the symbol that a relocation refers to in the mix, and adjusts its addend.
 */
static uint32_t retarget(object_mixer *self, const piece *from, Elf64_Rela *relocation) {
  size_t index = ELF64_R_SYM(relocation->r_info);
  const Elf64_Sym *symbol = relocatable_symbol(self->pairs->objects[from->side], index);
  const piece *to = pairing_piece(self->pairs, from->side, symbol);
  if (!relocatable_is_local(symbol))
    return add_global(self, from->side, symbol);
  bool describes = from->kind == PIECE_FRAMES;
  if (!to || (!describes && !relocatable_is_section(symbol)))
    return self->locals[from->side][index];
  if (to->kind == PIECE_STRINGS) {
    placed_string copy = find_string(self, to, (uint64_t)relocation->r_addend);
    relocation->r_addend = (int64_t)copy.offset;
    to = copy.home;
  } else if (!describes && !is_taken(self, to) && to->partner) {
    to = to->partner;
  }
  relocation->r_addend += (int64_t)(symbol->st_value + place_of(self, to)->offset);
  return place_of(self, to)->symbol;
}

static bool add_relocations(object_mixer *self, const piece *from, GError **error) {
  for (guint i = 0; i < from->section->relocations->len; i++) {
    Elf64_Rela relocation = *relocatable_relocation(from->section, i);
    uint32_t symbol = retarget(self, from, &relocation);
    if (!symbol && ELF64_R_SYM(relocation.r_info))
      return error_set(error, "%s refers to something that is not part of the program.",
                       from->section->name);
    relocation.r_info = ELF64_R_INFO(symbol, ELF64_R_TYPE(relocation.r_info));
    relocation.r_offset += place_of(self, from)->offset;
    object_writer_add_relocation(self->writer, place_of(self, from)->section, relocation);
  }
  return true;
}

static bool mix(object_mixer *self, GError **error) {
  const pairing *pairs = self->pairs;
  place_pieces(self);
  add_stack_note(self);
  for (size_t i = 0; i < pairs->n_pieces; i++)
    if (pairs->pieces[i].kind == PIECE_STRINGS)
      choose_strings(self, &pairs->pieces[i]);
  for (split_side side = 0; side < N_SIDES; side++)
    add_locals(self, side);
  for (split_side side = 0; side < N_SIDES; side++)
    add_global_definitions(self, side);
  for (size_t i = 0; i < pairs->n_pieces; i++)
    if (self->taken[i] && !add_relocations(self, &pairs->pieces[i], error))
      return false;
  return true;
}

bool mixed_object_write(const pairing *pairs, const bool *taken, const char *path, GError **error) {
  const relocatable *own = pairs->objects[SIDE_OWN];
  const relocatable *baseline = pairs->objects[SIDE_BASELINE];
  /* An object says so if it uses GNU's extensions. */
  g_autoptr(object_writer) writer =
      object_writer_new(own->header.e_ident[EI_OSABI] ? &own->header : &baseline->header);
  g_autofree placed_piece *places = g_new0(placed_piece, pairs->n_pieces);
  g_autoptr(GHashTable) strings =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
  g_autofree uint32_t *own_locals = g_new0(uint32_t, own->symbols->len);
  g_autofree uint32_t *baseline_locals = g_new0(uint32_t, baseline->symbols->len);
  g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal);
  object_mixer mixer = {pairs,  taken, writer, places, strings, {own_locals, baseline_locals},
                        globals};
  return mix(&mixer, error) && object_writer_publish(writer, path, error);
}
