#include "client/split/pairing.h"

/* A name matches alone, or before a dot. */
static const struct {
  const char *name;
  piece_kind kind;
} known_sections[] = {
    {".text", PIECE_CODE},
    {".data.rel.ro", PIECE_CONSTANT},
    {".rodata", PIECE_CONSTANT},
    {".lrodata", PIECE_CONSTANT},
    {".data", PIECE_VARIABLE},
    {".bss", PIECE_VARIABLE},
    {".tdata", PIECE_VARIABLE},
    {".tbss", PIECE_VARIABLE},
    {".ldata", PIECE_VARIABLE},
    {".lbss", PIECE_VARIABLE},
    {".init_array", PIECE_STARTUP},
    {".fini_array", PIECE_STARTUP},
    {".ctors", PIECE_STARTUP},
    {".dtors", PIECE_STARTUP},
    {".eh_frame", PIECE_FRAMES},
    {".gcc_except_table", PIECE_HANDLERS},
    {".note.gnu.property", PIECE_UNUSED},
    {".sframe", PIECE_UNUSED},
};

/* Any other section may be a table that the program walks, with entries in either compile's form.
 */
static bool classify(piece *self, GError **error) {
  const relocatable_section *section = self->section;
  uint64_t flags = section->header.sh_flags;
  if (!(flags & SHF_ALLOC))
    return true;
  if (flags & SHF_MERGE) {
    self->kind = flags & SHF_STRINGS && section->content ? PIECE_STRINGS : PIECE_LITERALS;
    return true;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(known_sections); i++) {
    size_t length = strlen(known_sections[i].name);
    if (strncmp(section->name, known_sections[i].name, length) == 0 &&
        (!section->name[length] || section->name[length] == '.')) {
      self->kind = known_sections[i].kind;
      return true;
    }
  }
  return error_set(error, "The file has a section of its own, %s, which cannot be divided.",
                   section->name);
}

static bool add_pieces(pairing *self, split_side side, GError **error) {
  const relocatable *object = self->objects[side];
  for (size_t i = 0; i < object->n_sections; i++) {
    piece *added = &self->pieces[self->n_pieces++];
    *added = (piece){.section = &object->sections[i], .side = side};
    if (!classify(added, error))
      return false;
  }
  return true;
}

/* As opposed to a label, a section or a file. */
static bool is_definition(const Elf64_Sym *symbol) {
  int type = ELF64_ST_TYPE(symbol->st_info);
  return symbol->st_shndx != SHN_UNDEF && (!relocatable_is_local(symbol) || type == STT_FUNC ||
                                           type == STT_OBJECT || type == STT_TLS);
}

/* Compilers number what is local to a function, and what they make themselves, in their own ways.
 * The same name may then be another thing in the other object. */
static bool is_made_up(const char *name) {
  static const char *const prefixes[] = {
      "_ZZ",    "_ZGV",   "_ZGR",   "_GLOBAL__", "_Z41__static_initialization",
      "__cxx_", "__tcf_", "__tls_", "__dtor_"};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(name, prefixes[i]))
      return true;
  return strpbrk(name, ".$");
}

static bool is_literal(const piece *home) {
  return home && (home->kind == PIECE_STRINGS || home->kind == PIECE_LITERALS);
}

static bool index_definitions(pairing *self, split_side side, GError **error) {
  for (guint i = 1; i < self->objects[side]->symbols->len; i++) {
    const Elf64_Sym *symbol = relocatable_symbol(self->objects[side], i);
    const char *name = pairing_name(self, side, symbol);
    const piece *home = pairing_piece(self, side, symbol);
    bool local = relocatable_is_local(symbol);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
      return error_set(error, "The code of %s is chosen when the program is loaded.", name);
    if (!is_definition(symbol) || (local && (!home || is_literal(home) || is_made_up(name))))
      continue;
    if (is_literal(home) || (home && home->kind == PIECE_UNUSED))
      return error_set(error, "%s is defined in %s, which cannot be divided.", name,
                       home->section->name);
    g_hash_table_insert(self->definitions[side], (char *)name, (Elf64_Sym *)symbol);
  }
  return true;
}

/* Typeinfo's names are only ever read through a pointer. */
static bool has_layout(const Elf64_Sym *symbol, const char *name) {
  return ELF64_ST_TYPE(symbol->st_info) != STT_FUNC && !g_str_has_prefix(name, "_ZTS");
}

static bool check_namesakes(const pairing *self, split_side side, const Elf64_Sym *symbol,
                            const Elf64_Sym *namesake, GError **error) {
  const char *name = pairing_name(self, side, symbol);
  const piece *home = pairing_piece(self, side, symbol);
  const piece *other = pairing_piece(self, pairing_other(side), namesake);
  bool same_kind = home && other ? (home->kind == PIECE_CODE) == (other->kind == PIECE_CODE)
                                 : symbol->st_shndx == namesake->st_shndx;
  bool same_type =
      (ELF64_ST_TYPE(symbol->st_info) == STT_TLS) == (ELF64_ST_TYPE(namesake->st_info) == STT_TLS);
  bool same_value = symbol->st_shndx != SHN_ABS || symbol->st_value == namesake->st_value;
  if (!same_kind || !same_type || !same_value)
    return error_set(error, "The two compiles define %s in different ways.", name);
  if (has_layout(symbol, name) && symbol->st_size != namesake->st_size)
    return error_set(error, "The size of %s differs between the two compiles.", name);
  return true;
}

/* Whoever needs a weak symbol makes a copy, so it does no harm if only one compile has it. */
static bool is_strong(const Elf64_Sym *symbol) {
  return ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL;
}

static bool pair_symbol(pairing *self, split_side side, const Elf64_Sym *symbol, GError **error) {
  const char *name = pairing_name(self, side, symbol);
  const Elf64_Sym *namesake = pairing_namesake(self, side, symbol);
  if (!namesake && is_strong(symbol))
    return error_set(error, "Only one of the two compiles defines %s.", name);
  if (namesake && !check_namesakes(self, side, symbol, namesake, error))
    return false;
  piece *home = pairing_piece(self, side, symbol);
  if (!home || is_literal(home))
    return true;
  home->exported |= !relocatable_is_local(symbol);
  home->irregular |= symbol->st_value != 0;
  if (!home->name || (namesake && !home->partner))
    home->name = name;
  if (namesake) {
    piece *partner = pairing_piece(self, pairing_other(side), namesake);
    home->irregular |= home->partner && home->partner != partner;
    home->partner = partner;
  }
  return true;
}

static bool pair_symbols(pairing *self, split_side side, GError **error) {
  for (guint i = 1; i < self->objects[side]->symbols->len; i++) {
    const Elf64_Sym *symbol = relocatable_symbol(self->objects[side], i);
    if (is_definition(symbol) && !pair_symbol(self, side, symbol, error))
      return false;
  }
  return true;
}

static bool pair_objects(pairing *self, GError **error) {
  const relocatable *own = self->objects[SIDE_OWN];
  const relocatable *baseline = self->objects[SIDE_BASELINE];
  size_t n_sections = own->n_sections + baseline->n_sections;
  if (own->header.e_machine != baseline->header.e_machine)
    return error_set(error, "The two compiles are for different machines.");
  if (n_sections >= SHN_LORESERVE)
    return error_set(error, "The file has too many functions to be divided.");
  self->pieces = g_new0(piece, n_sections);
  return add_pieces(self, SIDE_OWN, error) && add_pieces(self, SIDE_BASELINE, error) &&
         index_definitions(self, SIDE_OWN, error) &&
         index_definitions(self, SIDE_BASELINE, error) && pair_symbols(self, SIDE_OWN, error) &&
         pair_symbols(self, SIDE_BASELINE, error);
}

pairing *pairing_new(const char *own_path, const char *baseline_path, GError **error) {
  g_autoptr(pairing) self = g_new0(pairing, 1);
  const char *paths[N_SIDES] = {[SIDE_OWN] = own_path, [SIDE_BASELINE] = baseline_path};
  for (split_side side = 0; side < N_SIDES; side++) {
    self->objects[side] = relocatable_read(paths[side], error);
    if (!self->objects[side])
      return NULL;
    self->definitions[side] = g_hash_table_new(g_str_hash, g_str_equal);
  }
  return pair_objects(self, error) ? g_steal_pointer(&self) : NULL;
}

void pairing_free(pairing *self) {
  for (split_side side = 0; side < N_SIDES; side++) {
    g_clear_pointer(&self->definitions[side], g_hash_table_unref);
    g_clear_pointer(&self->objects[side], relocatable_free);
  }
  g_free(self->pieces);
  g_free(self);
}

piece *pairing_piece(const pairing *self, split_side side, const Elf64_Sym *symbol) {
  if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
    return NULL;
  size_t first = side == SIDE_OWN ? 0 : self->objects[SIDE_OWN]->n_sections;
  return &self->pieces[first + symbol->st_shndx];
}

const Elf64_Sym *pairing_namesake(const pairing *self, split_side side, const Elf64_Sym *symbol) {
  const char *name = pairing_name(self, side, symbol);
  if (g_hash_table_lookup(self->definitions[side], name) != symbol)
    return NULL;
  const Elf64_Sym *found = g_hash_table_lookup(self->definitions[pairing_other(side)], name);
  return found && relocatable_is_local(found) == relocatable_is_local(symbol) ? found : NULL;
}

piece *pairing_twin(const piece *one) {
  return one->partner && !one->irregular && !one->partner->irregular ? one->partner : NULL;
}

/* The tables of handlers have pointers that look like variables. */
bool pairing_is_lone_variable(const piece *one) {
  return one->kind == PIECE_VARIABLE && one->exported && !one->partner &&
         !g_str_has_prefix(one->name, "DW.ref.");
}

const Elf64_Sym *pairing_target(const pairing *self, const piece *from, size_t relocation) {
  uint64_t info = relocatable_relocation(from->section, relocation)->r_info;
  return relocatable_symbol(self->objects[from->side], ELF64_R_SYM(info));
}

bytes pairing_string(const piece *strings, uint64_t offset) {
  static const uint8_t zeros[8];
  const relocatable_section *section = strings->section;
  uint64_t width = CLAMP(section->header.sh_entsize, 1, sizeof zeros);
  uint64_t start = MIN(offset, section->header.sh_size);
  uint64_t end = start;
  for (bool ended = false; !ended && end + width <= section->header.sh_size; end += width)
    ended = memcmp(section->content + end, zeros, width) == 0;
  return (bytes){.len = end - start, .data = (uint8_t *)section->content + start};
}
