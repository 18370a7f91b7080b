#include "client/ctl/baseline/function_groups.h"

#include <dwarf.h>

#include "client/ctl/baseline/debug_info.h"
#include "client/ctl/baseline/layouts.h"
#include "client/split/both_ways.h"
#include "client/split/listed_groups.h"
#include "lib/support/text.h"

/* The list must fit into a report of the build. */
enum { MAX_LIST_BYTES = 1 << 20, MAX_SYMBOLS_IN_GROUP = 20 };

/* A both_ways_run_fn. */
static bool run_side(split_side side, const char *const *added, void *data) {
  command_pair *pair = data;
  g_autoptr(GPtrArray) words = arguments_copy((char **)added);
  g_autofree char *quoted = arguments_quote(words);
  g_autofree char *more = g_strdup_printf("%s %s", pair->input, quoted);
  g_autofree char *printed = pair_run(pair, side, more);
  return printed != NULL;
}

static bool check_abi(const PB(Difference) *difference, GError **error) {
  if (!difference->n_abi)
    return true;
  return error_set(error, "The functions of the two compiles may not work together. %.*s",
                   (int)difference->abi[0].len, difference->abi[0].data);
}

/* Types that no other file sees still pass between this one's functions. */
static bool check_own_types(command_pair *pair, char *const objects[N_SIDES], GError **error) {
  AUTO_MESSAGE PB(Difference) *found = message_new(&bisect__v1__difference__descriptor);
  g_auto(difference_notes) notes;
  notes_init(&notes, pair, found);
  layouts_compare_all(&notes, objects);
  return check_abi(found, error);
}

/* Returns a variable, other than a guard, that a function uses and the other compile lacks. */
static const char *find_lone_variable(const pairing *pairs, const piece *function) {
  for (guint i = 0; i < function->section->relocations->len; i++) {
    const piece *used = pairing_piece(pairs, function->side, pairing_target(pairs, function, i));
    if (used && pairing_is_lone_variable(used) && !g_str_has_prefix(used->name, "_ZGV"))
      return used->name;
  }
  return NULL;
}

/* GCC and clang differ on the name of an inline function's static string. This file then has one
 * copy of it in any mix, but a file from the other compiler has a second. */
static void note_renamed_variables(command_pair *pair, const pairing *pairs, PB(Difference) *into) {
  g_auto(difference_notes) notes;
  notes_init(&notes, pair, into);
  for (size_t i = 0; i < pairs->n_pieces; i++) {
    const piece *function = &pairs->pieces[i];
    if (function->side != SIDE_OWN || function->kind != PIECE_CODE || !function->partner)
      continue;
    const char *own = find_lone_variable(pairs, function);
    const char *good = find_lone_variable(pairs, function->partner);
    if (own && good)
      notes_add_abi(&notes, "A variable that files share is called %s with %s, and %s with %s.",
                    own, notes.own, good, notes.good);
  }
}

/* GCC's entry for a static function of C++ does not have its symbol, so there the first instruction
 * must do. dwarf_decl_file refuses file 0, which is the source itself. */
static PB(Place) *find_place(const command_pair *pair, const debug_info *info, const char *name,
                             GElf_Addr address) {
  g_autofree char *key = g_strconcat("symbol ", name, NULL);
  Dwarf_Die *entry = g_hash_table_lookup(info->shared, key);
  int line = 0;
  const char *file = NULL;
  if (entry && !dwarf_hasattr(entry, DW_AT_declaration) && dwarf_decl_line(entry, &line) == 0)
    file = dwarf_decl_file(entry) ?: pair->source;
  else
    file = dwfl_lineinfo(dwfl_module_getsrc(info->module, address), NULL, &line, NULL, NULL, NULL);
  return file && line > 0 ? pair_place(pair, file, (unsigned)line) : NULL;
}

static void add_places(const command_pair *pair, const char *object, PB(Difference) *into) {
  g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < into->n_groups; i++)
    g_hash_table_insert(groups, bytes_to_text(into->groups[i]->symbols[0]), into->groups[i]);
  g_auto(debug_info) info;
  debug_info_open(&info, object, NULL);
  for (int i = 1, count = dwfl_module_getsymtab(info.module); i < count; i++) {
    GElf_Sym symbol;
    GElf_Addr address;
    const char *name = dwfl_module_getsym_info(info.module, i, &symbol, &address, NULL, NULL, NULL);
    PB(Difference__Group) *group = name ? g_hash_table_lookup(groups, name) : NULL;
    if (group && !group->place)
      group->place = find_place(pair, &info, name, address);
  }
}

static bool add_groups(const grouping *groups, PB(Difference) *into, GError **error) {
  size_t size = 0;
  for (size_t i = 0; i < grouping_count(groups) && size <= MAX_LIST_BYTES; i++) {
    const GPtrArray *symbols = grouping_symbols(groups, i);
    PB(Difference__Group) *group = message_new(&bisect__v1__difference__group__descriptor);
    for (guint j = 0; j < MIN(symbols->len, MAX_SYMBOLS_IN_GROUP); j++)
      MESSAGE_APPEND(group, symbols, bytes_copy(bytes_of(symbols->pdata[j])));
    size += protobuf_c_message_get_packed_size(&group->base);
    MESSAGE_APPEND(into, groups, group);
  }
  return size <= MAX_LIST_BYTES || error_set(error, "The file has too many functions to list.");
}

static bool list_groups(command_pair *pair, const char *key, PB(Difference) *into, GError **error) {
  g_autofree char *folder = pair_scratch(pair);
  g_mkdir_with_parents(folder, 0700);
  g_autoptr(pairing) pairs = both_ways_compile(folder, run_side, pair, error);
  g_autofree char *own = both_ways_object(folder, SIDE_OWN);
  g_autofree char *baseline = both_ways_object(folder, SIDE_BASELINE);
  if (!pairs || !check_own_types(pair, (char *[]){own, baseline}, error))
    return false;
  note_renamed_variables(pair, pairs, into);
  g_autoptr(grouping) groups = grouping_new(pairs, error);
  listed_job job = {pair->tree->folder, pair->tree->state->census_began_ns, key};
  if (!groups || !add_groups(groups, into, error) || !listed_groups_keep(job, groups, error))
    return false;
  add_places(pair, own, into);
  return true;
}

void function_groups_add(command_pair *pair, const char *key, PB(Difference) *into) {
  g_autoptr(GError) why = NULL;
  if (check_abi(into, &why) && list_groups(pair, key, into, &why))
    return;
  while (into->n_groups)
    message_free(into->groups[--into->n_groups]);
  into->no_groups = bytes_of(text_printable(bytes_of(why->message)));
}
