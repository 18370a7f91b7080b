#include "client/ctl/baseline/debug_info.h"

#include <dwarf.h>
#include <limits.h>
#include <string.h>

bool debug_info_type(Dwarf_Die *entry, Dwarf_Die *type) {
  Dwarf_Attribute found;
  return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &found), type) != NULL;
}

int64_t debug_info_number(Dwarf_Die *entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value;
  return dwarf_formudata(dwarf_attr(entry, attribute, &found), &value) == 0 ? (int64_t)value : -1;
}

int64_t debug_info_bit_offset(Dwarf_Die *member) {
  if (dwarf_hasattr(member, DW_AT_data_bit_offset))
    return debug_info_number(member, DW_AT_data_bit_offset);
  if (!dwarf_hasattr(member, DW_AT_data_member_location))
    return 0;
  int64_t unit = debug_info_number(member, DW_AT_data_member_location);
  if (unit < 0 || !dwarf_hasattr(member, DW_AT_bit_offset))
    return unit < 0 ? -1 : unit * CHAR_BIT;
  /* The older form counts from the highest bit of a unit of storage, and may be negative. */
  int64_t from_top = debug_info_number(member, DW_AT_bit_offset);
  Elf *file = dwarf_getelf(dwarf_cu_getdwarf(member->cu));
  if (elf_getident(file, NULL)[EI_DATA] == ELFDATA2MSB)
    return unit * CHAR_BIT + from_top;
  return (unit + dwarf_bytesize(member)) * CHAR_BIT - from_top - dwarf_bitsize(member);
}

/* ---- What is shared ---- */

typedef struct unit_walk {
  debug_info *into;
  const char *source;
  const char *folder;
  /* Keys of types that several entries have. */
  GHashTable *ambiguous;
} unit_walk;

static const char *text_of(Dwarf_Die *entry, unsigned attribute) {
  Dwarf_Attribute found;
  return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &found));
}

/* Takes `key`. Returns false if it is there already. */
static bool share(const unit_walk *self, char *key, Dwarf_Die *entry) {
  if (g_hash_table_contains(self->into->shared, key)) {
    g_free(key);
    return false;
  }
  g_ptr_array_add(self->into->keys, key);
  return g_hash_table_insert(self->into->shared, key, g_memdup2(entry, sizeof *entry));
}

/* dwarf_decl_file refuses file 0, which is the source itself. */
static bool is_from_header(const unit_walk *self, Dwarf_Die *entry) {
  const char *file = dwarf_decl_file(entry);
  g_autofree char *path = file ? g_canonicalize_filename(file, self->folder) : NULL;
  return !self->source || (path && !g_str_equal(path, self->source));
}

/* A copy of an inlined function may have lost parameters. */
static void add_external(const unit_walk *self, Dwarf_Die *entry) {
  const char *symbol = text_of(entry, DW_AT_linkage_name) ?: dwarf_diename(entry);
  if (symbol && (!self->source || dwarf_hasattr_integrate(entry, DW_AT_external)) &&
      !dwarf_hasattr(entry, DW_AT_abstract_origin))
    share(self, g_strconcat("symbol ", symbol, NULL), entry);
}

/* The layout of a lambda is each compiler's own affair, and its name does not tell it from others.
 */
static void add_type(const unit_walk *self, Dwarf_Die *entry, const char *name) {
  if (dwarf_hasattr(entry, DW_AT_declaration) || strstr(name, "lambda"))
    return;
  const char *kind = dwarf_tag(entry) == DW_TAG_typedef ? "typedef " : "type ";
  if (!share(self, g_strconcat(kind, name, NULL), entry))
    g_hash_table_add(self->ambiguous, g_strconcat(kind, name, NULL));
}

static void add_common_block(const unit_walk *self, Dwarf_Die *block) {
  DEBUG_INFO_EACH_CHILD (block, variable)
    if (dwarf_diename(block) && dwarf_diename(&variable))
      share(self, g_strconcat("common ", dwarf_diename(block), " ", dwarf_diename(&variable), NULL),
            &variable);
}

static void walk(const unit_walk *self, Dwarf_Die *scope, const char *prefix) {
  DEBUG_INFO_EACH_CHILD (scope, entry) {
    const char *own_name = dwarf_diename(&entry);
    g_autofree char *name = own_name && prefix ? g_strconcat(prefix, "::", own_name, NULL) : NULL;
    switch (dwarf_tag(&entry)) {
    case DW_TAG_namespace:
    case DW_TAG_module:
      if (name || !self->source)
        walk(self, &entry, name ?: prefix);
      break;
    case DW_TAG_subprogram:
      add_external(self, &entry);
      walk(self, &entry, NULL);
      break;
    case DW_TAG_variable:
      if (prefix)
        add_external(self, &entry);
      break;
    case DW_TAG_common_block:
      add_common_block(self, &entry);
      break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_typedef:
      if (name && (dwarf_tag(scope) == DW_TAG_module || is_from_header(self, &entry)))
        add_type(self, &entry, name);
      break;
    default:
      break;
    }
  }
}

static void add_units(debug_info *self, Dwfl_Module *module, const char *source) {
  g_autoptr(GHashTable) ambiguous = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Dwarf_Addr bias;
  for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
    const char *folder = text_of(unit, DW_AT_comp_dir);
    unit_walk walked = {self, source, folder && folder[0] == '/' ? folder : "/", ambiguous};
    walk(&walked, unit, "");
  }
  for (guint i = 0; i < self->keys->len; i++)
    if (g_hash_table_contains(ambiguous, self->keys->pdata[i]))
      g_hash_table_remove(self->shared, self->keys->pdata[i]);
}

/* libdw's own callback would ask a server for an object that has no debug info. */
static int find_no_other_file(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                              G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                              G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                              G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found) {
  return -1;
}

void debug_info_open(debug_info *self, const char *object, const char *source) {
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_other_file,
                                           .section_address = dwfl_offline_section_address};
  *self = (debug_info){dwfl_begin(&callbacks), NULL,
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                       g_ptr_array_new_with_free_func(g_free)};
  Dwfl_Module *module = dwfl_report_offline(self->session, "", object, -1);
  if (!module || dwfl_report_end(self->session, NULL, NULL) != 0)
    return;
  self->module = module;
  add_units(self, module, source);
}

void debug_info_close(debug_info *self) {
  g_hash_table_unref(self->shared);
  g_ptr_array_unref(self->keys);
  dwfl_end(self->session);
}
