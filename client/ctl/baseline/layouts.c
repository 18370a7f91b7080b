/* The two sides' types are walked together, from each entry that both have under one key. So their
 * names need not be spelled alike. Compilers leave out different things, and whatever only one of
 * them describes is passed over. */
#include "client/ctl/baseline/layouts.h"

#include <dwarf.h>
#include <inttypes.h>

#include "client/ctl/baseline/debug_info.h"

enum { MAX_DEPTH = 200 };

typedef enum type_form {
  FORM_OF_NO_CONCERN,
  FORM_INTEGER,
  FORM_REAL,
  FORM_COMPLEX,
  FORM_POINTER,
  FORM_RECORD,
  FORM_ARRAY,
  FORM_FUNCTION,
} type_form;

typedef struct layout_walk {
  difference_notes *notes;
  /* The named types that have been compared, by the address of the build's own. */
  GHashTable *seen;
  unsigned depth;
  /* How many differences have been met, whether or not they were new. */
  unsigned differences;
} layout_walk;

static void compare_types(layout_walk *self, Dwarf_Die types[N_SIDES], const char *user);

static type_form form_of_base(Dwarf_Die *type) {
  switch (debug_info_number(type, DW_AT_encoding)) {
  case DW_ATE_float:
    return FORM_REAL;
  case DW_ATE_complex_float:
    return FORM_COMPLEX;
  default:
    return FORM_INTEGER;
  }
}

static type_form form_of(Dwarf_Die *type) {
  switch (dwarf_tag(type)) {
  case DW_TAG_base_type:
    return form_of_base(type);
  case DW_TAG_enumeration_type:
    return FORM_INTEGER;
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    return FORM_POINTER;
  case DW_TAG_structure_type:
  case DW_TAG_class_type:
  case DW_TAG_union_type:
    return FORM_RECORD;
  case DW_TAG_array_type:
    return FORM_ARRAY;
  case DW_TAG_subroutine_type:
    return FORM_FUNCTION;
  default:
    return FORM_OF_NO_CONCERN;
  }
}

static bool is_number(type_form form) { return form >= FORM_INTEGER && form <= FORM_COMPLEX; }

/* ---- Sentences ---- */

/* Returns whether both are known and differ. */
static bool compare_numbers(layout_walk *self, const char *what, const char *of, int64_t own,
                            int64_t good, const char *unit) {
  if (own < 0 || good < 0 || own == good)
    return false;
  self->differences++;
  notes_add_abi(self->notes, "The %s of %s is %" PRId64 "%s with %s, and %" PRId64 " with %s.",
                what, of, own, own == 1 && g_str_equal(unit, " bytes") ? " byte" : unit,
                self->notes->own, good, self->notes->good);
  return true;
}

static int64_t size_of(Dwarf_Die *type) {
  Dwarf_Word size;
  return dwarf_aggregate_size(type, &size) == 0 && size ? (int64_t)size : -1;
}

static bool compare_sizes(layout_walk *self, Dwarf_Die types[N_SIDES], const char *name) {
  return compare_numbers(self, "size", name, size_of(&types[SIDE_OWN]),
                         size_of(&types[SIDE_BASELINE]), " bytes");
}

/* `spelled` is the type with its typedefs. One with no name at all goes by what uses it. */
static char *name_type(Dwarf_Die *type, Dwarf_Die *spelled, const char *user) {
  const char *name = dwarf_diename(type);
  if (!name)
    return g_strdup(dwarf_diename(spelled) ?: user);
  switch (dwarf_tag(type)) {
  case DW_TAG_structure_type:
    return g_strconcat("struct ", name, NULL);
  case DW_TAG_union_type:
    return g_strconcat("union ", name, NULL);
  case DW_TAG_enumeration_type:
    return g_strconcat("enum ", name, NULL);
  default:
    return g_strdup(name);
  }
}

/* ---- Parts ---- */

static void compare_types_of(layout_walk *self, Dwarf_Die entries[N_SIDES], const char *user) {
  Dwarf_Die types[N_SIDES];
  if (debug_info_type(&entries[SIDE_OWN], &types[SIDE_OWN]) &&
      debug_info_type(&entries[SIDE_BASELINE], &types[SIDE_BASELINE]))
    compare_types(self, types, user);
}

/* A static member has no place in its class. */
static GArray *list_children(Dwarf_Die *parent, int tag) {
  GArray *children = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  DEBUG_INFO_EACH_CHILD (parent, child)
    if (dwarf_tag(&child) == tag && !dwarf_hasattr(&child, DW_AT_external))
      g_array_append_val(children, child);
  return children;
}

typedef void part_comparer(layout_walk *self, Dwarf_Die parts[N_SIDES], guint index,
                           const char *whole);

/* Members and enumerators are paired by name. The rest go by position, if there are as many. */
static Dwarf_Die *find_counterpart(const GArray *own, guint index, const GArray *good) {
  Dwarf_Die *part = &g_array_index(own, Dwarf_Die, index);
  const char *name = dwarf_tag(part) == DW_TAG_formal_parameter ? NULL : dwarf_diename(part);
  if (!name)
    return own->len == good->len ? &g_array_index(good, Dwarf_Die, index) : NULL;
  for (guint i = 0; i < good->len; i++) {
    Dwarf_Die *other = &g_array_index(good, Dwarf_Die, (index + i) % good->len);
    if (g_strcmp0(dwarf_diename(other), name) == 0)
      return other;
  }
  return NULL;
}

/* One difference explains those after it, so this stops there. */
static void compare_parts(layout_walk *self, Dwarf_Die wholes[N_SIDES], int tag,
                          part_comparer *compare, const char *name) {
  g_autoptr(GArray) own = list_children(&wholes[SIDE_OWN], tag);
  g_autoptr(GArray) good = list_children(&wholes[SIDE_BASELINE], tag);
  unsigned before = self->differences;
  for (guint i = 0; i < own->len && self->differences == before; i++) {
    const Dwarf_Die *other = find_counterpart(own, i, good);
    if (other)
      compare(self, (Dwarf_Die[]){g_array_index(own, Dwarf_Die, i), *other}, i, name);
  }
}

static void compare_members(layout_walk *self, Dwarf_Die members[N_SIDES], guint index,
                            const char *whole) {
  const char *own_name = dwarf_diename(&members[SIDE_OWN]);
  bool is_base = dwarf_tag(&members[SIDE_OWN]) == DW_TAG_inheritance;
  g_autofree char *name =
      own_name ? g_strdup_printf("%s in %s", own_name, whole)
               : g_strdup_printf("%s %u of %s", is_base ? "base" : "member", index + 1, whole);
  int64_t own = debug_info_bit_offset(&members[SIDE_OWN]);
  int64_t good = debug_info_bit_offset(&members[SIDE_BASELINE]);
  int64_t unit = own % CHAR_BIT || good % CHAR_BIT ? 1 : CHAR_BIT;
  if (!compare_numbers(self, "offset", name, own / unit, good / unit,
                       unit == 1 ? " bits" : " bytes") &&
      !compare_numbers(self, "width", name, dwarf_bitsize(&members[SIDE_OWN]),
                       dwarf_bitsize(&members[SIDE_BASELINE]), " bits"))
    compare_types_of(self, members, name);
}

/* Compilers write negative and large values in different forms, so those are passed over. */
static void compare_enumerators(layout_walk *self, Dwarf_Die values[N_SIDES],
                                G_GNUC_UNUSED guint index, const char *whole) {
  g_autofree char *name = g_strdup_printf("%s in %s", dwarf_diename(&values[SIDE_OWN]), whole);
  int64_t own = debug_info_number(&values[SIDE_OWN], DW_AT_const_value);
  int64_t good = debug_info_number(&values[SIDE_BASELINE], DW_AT_const_value);
  if (own <= INT32_MAX && good <= INT32_MAX)
    compare_numbers(self, "value", name, own, good, "");
}

static void compare_parameters(layout_walk *self, Dwarf_Die parameters[N_SIDES], guint index,
                               const char *function) {
  g_autofree char *name = g_strdup_printf("parameter %u of %s", index + 1, function);
  compare_types_of(self, parameters, name);
}

/* ---- Types ---- */

static void compare_functions(layout_walk *self, Dwarf_Die functions[N_SIDES], const char *name) {
  g_autofree char *result = g_strconcat("the result of ", name, NULL);
  compare_types_of(self, functions, result);
  compare_parts(self, functions, DW_TAG_formal_parameter, compare_parameters, name);
}

static void compare_passing(layout_walk *self, Dwarf_Die records[N_SIDES], const char *name) {
  int64_t own = debug_info_number(&records[SIDE_OWN], DW_AT_calling_convention);
  int64_t good = debug_info_number(&records[SIDE_BASELINE], DW_AT_calling_convention);
  if (own < 0 || good < 0 || own == good)
    return;
  bool by_value = own == DW_CC_pass_by_value;
  notes_add_abi(self->notes, "%s passes %s by %s, and %s by %s.", self->notes->own, name,
                by_value ? "value" : "reference", self->notes->good,
                by_value ? "reference" : "value");
}

static void compare_records(layout_walk *self, Dwarf_Die records[N_SIDES], const char *name) {
  compare_sizes(self, records, name);
  compare_passing(self, records, name);
  compare_parts(self, records, DW_TAG_inheritance, compare_members, name);
  compare_parts(self, records, DW_TAG_member, compare_members, name);
}

static void compare_scalars(layout_walk *self, Dwarf_Die types[N_SIDES], const char *name,
                            const char *user) {
  const char *own = dwarf_diename(&types[SIDE_OWN]), *good = dwarf_diename(&types[SIDE_BASELINE]);
  bool is_alike = form_of(&types[SIDE_OWN]) == form_of(&types[SIDE_BASELINE]);
  if (own && good && !g_str_equal(own, good) &&
      (!is_alike || size_of(&types[SIDE_OWN]) != size_of(&types[SIDE_BASELINE]))) {
    self->differences++;
    notes_add_abi(self->notes, "The type of %s is %s with %s, and %s with %s.", user, own,
                  self->notes->own, good, self->notes->good);
  } else if (!compare_sizes(self, types, name)) {
    compare_parts(self, types, DW_TAG_enumerator, compare_enumerators, name);
  }
}

static void compare_arrays(layout_walk *self, Dwarf_Die arrays[N_SIDES], const char *user) {
  unsigned before = self->differences;
  compare_types_of(self, arrays, user);
  if (self->differences == before)
    compare_sizes(self, arrays, user);
}

static void compare_by_form(layout_walk *self, Dwarf_Die types[N_SIDES], const char *name,
                            const char *user) {
  type_form own = form_of(&types[SIDE_OWN]), good = form_of(&types[SIDE_BASELINE]);
  if (is_number(own) && is_number(good))
    compare_scalars(self, types, name, user);
  else if (own != good)
    return;
  else if (own == FORM_POINTER)
    compare_types_of(self, types, user);
  else if (own == FORM_ARRAY)
    compare_arrays(self, types, user);
  else if (own == FORM_FUNCTION)
    compare_functions(self, types, user);
  else if (own == FORM_RECORD && g_hash_table_add(self->seen, types[SIDE_OWN].addr))
    compare_records(self, types, name);
}

/* `user` says what has the type, such as "parameter 1 of f". */
static void compare_types(layout_walk *self, Dwarf_Die types[N_SIDES], const char *user) {
  Dwarf_Die bare[N_SIDES];
  EACH_SIDE (side)
    if (dwarf_peel_type(&types[side], &bare[side]) != 0 ||
        dwarf_hasattr(&bare[side], DW_AT_declaration))
      return;
  if (self->depth == MAX_DEPTH)
    return;
  g_autofree char *name = name_type(&bare[SIDE_OWN], &types[SIDE_OWN], user);
  bool is_typedef = dwarf_tag(&types[SIDE_OWN]) == DW_TAG_typedef;
  self->depth++;
  compare_by_form(self, bare, name, is_typedef ? dwarf_diename(&types[SIDE_OWN]) ?: user : user);
  self->depth--;
}

static void compare_shared(layout_walk *self, Dwarf_Die entries[N_SIDES]) {
  const char *name = dwarf_diename(&entries[SIDE_OWN]) ?: "a function";
  int tag = dwarf_tag(&entries[SIDE_OWN]);
  bool is_symbol = tag == DW_TAG_subprogram || tag == DW_TAG_variable;
  if (!is_symbol)
    compare_types(self, entries, name);
  else if (tag != dwarf_tag(&entries[SIDE_BASELINE]))
    return;
  else if (tag == DW_TAG_subprogram)
    compare_functions(self, entries, name);
  else
    compare_types_of(self, entries, name);
}

static void compare_objects(difference_notes *notes, char *const objects[N_SIDES],
                            const char *source) {
  g_auto(debug_info) own;
  debug_info_open(&own, objects[SIDE_OWN], source);
  g_auto(debug_info) good;
  debug_info_open(&good, objects[SIDE_BASELINE], source);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  layout_walk walk = {.notes = notes, .seen = seen};
  for (guint i = 0; i < own.keys->len; i++) {
    const Dwarf_Die *first = g_hash_table_lookup(own.shared, own.keys->pdata[i]);
    const Dwarf_Die *second = g_hash_table_lookup(good.shared, own.keys->pdata[i]);
    if (first && second)
      compare_shared(&walk, (Dwarf_Die[]){*first, *second});
  }
}

void layouts_compare(difference_notes *notes, char *const objects[N_SIDES]) {
  compare_objects(notes, objects, notes->pair->source);
}

void layouts_compare_all(difference_notes *notes, char *const objects[N_SIDES]) {
  compare_objects(notes, objects, NULL);
}
