#include "client/ctl/baseline/code.h"

#include "client/ctl/baseline/assembly.h"

/* Returns a set that owns the first group of each match. */
static GHashTable *collect(const char *pattern, const char *text) {
  GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GRegex) compiled = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(compiled, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    g_hash_table_add(found, g_match_info_fetch(match, 1));
  return found;
}

/* Returns the first by name of the side's common symbols that the other side defines, or NULL. */
static char *find_common(assembly_listing *const listings[N_SIDES], int side) {
  static const char common[] = "^\\s*\\.comm\\s+([^,\\s]+)";
  g_autoptr(GHashTable) names = collect(common, listings[side]->text);
  g_autoptr(GHashTable) others = collect(common, listings[!side]->text);
  g_autoptr(GHashTable) exported = collect("^\\s*\\.globa?l\\s+(\\S+)", listings[!side]->text);
  g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
  for (const GList *name = sorted; name; name = name->next)
    if (g_hash_table_contains(exported, name->data) && !g_hash_table_contains(others, name->data))
      return g_strdup(name->data);
  return NULL;
}

static void compare_commons(difference_notes *notes, assembly_listing *const listings[N_SIDES]) {
  EACH_SIDE (side) {
    g_autofree char *name = find_common(listings, side);
    if (name)
      notes_add(notes, (note_head){.kind = FINDING(SETTING), .rank = RANK_LOW},
                "Only %s makes common symbols (-fcommon), so that other files may define %s too.",
                notes->pair->sides[side].label, name);
  }
}

/* The mnemonics of x86, Arm, RISC-V and POWER. */
static bool fuses(const char *code) {
  return g_regex_match_simple("^\\s+(v?fn?m(add|sub)|fn?ml[as]\\b|vfn?m[as]\\.|x[sv]n?m(add|sub))",
                              code, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static void compare_contraction(difference_notes *notes, const char *symbol, const char *own,
                                const char *good) {
  if (fuses(own) != fuses(good))
    notes_add(notes, (note_head){.kind = FINDING(SETTING), .rank = RANK_MIDDLE, .symbol = symbol},
              "Only %s fuses multiplications with additions here (-ffp-contract), which rounds "
              "differently.",
              fuses(own) ? notes->own : notes->good);
}

/* With two unrelated compilers all the code differs, which is no news. */
static void compare_functions(difference_notes *notes, assembly_listing *const listings[N_SIDES]) {
  const GPtrArray *symbols = listings[SIDE_OWN]->symbols;
  g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func(g_free);
  note_head head = {.kind = FINDING(CODE), .rank = RANK_LOW};
  for (guint i = 0; i < symbols->len; i++) {
    const char *own = g_hash_table_lookup(listings[SIDE_OWN]->code, symbols->pdata[i]);
    const char *good = g_hash_table_lookup(listings[SIDE_BASELINE]->code, symbols->pdata[i]);
    if (g_strcmp0(own, good) == 0)
      continue;
    g_ptr_array_add(changed, notes_demangle(symbols->pdata[i]));
    if (good)
      compare_contraction(notes, symbols->pdata[i], own, good);
  }
  guint same = symbols->len - changed->len;
  g_autofree char *list = notes_list(changed);
  if (same && changed->len)
    notes_add(notes, head, "The code of %s differs, and that of %u other function%s is the same.",
              list, same, same == 1 ? "" : "s");
  else if (same && same == listings[SIDE_BASELINE]->symbols->len)
    notes_add(notes, head, "Every function has the same code, so any difference is in the data.");
}

void code_compare(difference_notes *notes) {
  g_autoptr(assembly_listing) own = assembly_new(notes->pair, SIDE_OWN);
  g_autoptr(assembly_listing) good = own ? assembly_new(notes->pair, SIDE_BASELINE) : NULL;
  if (!good)
    return;
  assembly_listing *listings[] = {own, good};
  compare_functions(notes, listings);
  compare_commons(notes, listings);
}
