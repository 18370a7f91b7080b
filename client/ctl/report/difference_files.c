#include "client/ctl/report/difference_files.h"

#include "client/ctl/base/secrets.h"
#include "client/ctl/baseline/assembly.h"
#include "client/ctl/baseline/preprocessed.h"
#include "client/ctl/diagnose/code_diff.h"
#include "client/shared/arguments.h"

static const char *write_diff(bundle_draft *draft, const char *name, const char *heading,
                              GString *const texts[N_SIDES]) {
  if (g_string_equal(texts[SIDE_OWN], texts[SIDE_BASELINE]))
    return NULL;
  return code_diff_write_texts(draft, heading,
                               (code_diff_text){"baseline", texts[SIDE_BASELINE]->str},
                               (code_diff_text){"build", texts[SIDE_OWN]->str}, name);
}

/* ---- The source ---- */

/* Preprocessors put spaces in different places, so lines that differ only so are made the same. */
static void add_file(preprocessed_source *const sources[N_SIDES], const work_tree *tree,
                     const char *file, GString *const texts[N_SIDES]) {
  g_autofree char *shown = tree_show(tree, file);
  unsigned last = MAX(preprocessed_last_line(sources[SIDE_OWN], file),
                      preprocessed_last_line(sources[SIDE_BASELINE], file));
  for (unsigned line = 1; line <= last; line++) {
    const char *own = preprocessed_line(sources[SIDE_OWN], file, line);
    EACH_SIDE (side) {
      const char *text = preprocessed_line(sources[side], file, line);
      if (text && !g_str_equal(text, "#"))
        g_string_append_printf(texts[side], "%s:%u: %s\n", shown, line,
                               preprocessed_texts_differ(own, text) ? text : own);
    }
  }
}

static const char *diff_sources(bundle_draft *draft, command_pair *pair) {
  g_autoptr(preprocessed_source) own = preprocessed_new(pair, SIDE_OWN);
  g_autoptr(preprocessed_source) good = own ? preprocessed_new(pair, SIDE_BASELINE) : NULL;
  if (!good)
    return NULL;
  preprocessed_source *sources[] = {own, good};
  g_autoptr(GString) own_text = g_string_new(NULL);
  g_autoptr(GString) good_text = g_string_new(NULL);
  GString *texts[] = {own_text, good_text};
  EACH_SIDE (side)
    for (guint i = 0; i < sources[side]->files->len; i++) {
      const char *file = sources[side]->files->pdata[i];
      if (side == SIDE_OWN || !preprocessed_last_line(own, file))
        add_file(sources, pair->tree, file, texts);
    }
  draft->compiles += N_SIDES;
  return write_diff(draft, DIFFERENCE_SOURCE_DIFF, NULL, texts);
}

/* ---- The assembly ---- */

/* An optimizer may make parts or copies of a function, such as "f.cold". */
static bool is_among(const PB(Difference__Group) *functions, const char *symbol) {
  bytes stem = {strcspn(symbol, "."), (uint8_t *)symbol};
  for (size_t i = 0; i < functions->n_symbols; i++)
    if (bytes_equal(functions->symbols[i], stem))
      return true;
  return false;
}

/* Compilers write functions in different orders. */
static GString *join_functions(const assembly_listing *listing,
                               const PB(Difference__Group) *functions) {
  GString *text = g_string_new(NULL);
  g_autoptr(GList) symbols =
      g_list_sort(g_hash_table_get_keys(listing->code), (GCompareFunc)strcmp);
  for (const GList *symbol = symbols; symbol; symbol = symbol->next)
    if (!functions || is_among(functions, symbol->data))
      g_string_append(text, g_hash_table_lookup(listing->code, symbol->data));
  return text;
}

/* Returns NULL if either side lacks those functions, as it may once they are inlined. */
static const char *diff_functions(bundle_draft *draft, const assembly_listing *own,
                                  const assembly_listing *good,
                                  const PB(Difference__Group) *functions) {
  g_autoptr(GString) own_text = join_functions(own, functions);
  g_autoptr(GString) good_text = join_functions(good, functions);
  if (!own_text->len || !good_text->len)
    return NULL;
  return write_diff(draft, DIFFERENCE_ASSEMBLY_DIFF,
                    "^[A-Za-z_].*:", (GString *[]){own_text, good_text});
}

static void write_assembly(bundle_draft *draft, const char *name, const assembly_listing *listing,
                           const PB(Difference__Group) *functions) {
  g_autoptr(GString) part = functions ? join_functions(listing, functions) : NULL;
  draft_write(draft, name, part ? part->str : listing->text);
}

static void diff_assembly(difference_files *into, bundle_draft *draft, command_pair *pair,
                          const PB(Difference__Group) *functions) {
  g_autoptr(assembly_listing) own = assembly_new(pair, SIDE_OWN);
  g_autoptr(assembly_listing) good = own ? assembly_new(pair, SIDE_BASELINE) : NULL;
  if (!good) {
    draft_note(draft, "There is no assembly: one of the two compilers did not write any.");
    return;
  }
  draft->compiles += N_SIDES;
  const char *narrow = functions ? diff_functions(draft, own, good, functions) : NULL;
  into->is_narrowed = narrow != NULL;
  into->assembly_diff = narrow ?: diff_functions(draft, own, good, NULL);
  bool is_cut = narrow && assembly_is_long(own);
  write_assembly(draft, DIFFERENCE_OWN_ASSEMBLY, own, is_cut ? functions : NULL);
  write_assembly(draft, DIFFERENCE_GOOD_ASSEMBLY, good, is_cut ? functions : NULL);
}

/* ---- The command ---- */

/* It goes after the build's own, if the bundle has that. */
static void add_command(bundle_draft *draft, command_pair *pair) {
  const pair_side *good = &pair->sides[SIDE_BASELINE];
  const char *own = draft_read(draft, draft_path(draft, "command.txt"));
  g_autofree char *words = arguments_quote(good->words);
  draft_write(draft, "command.txt",
              draft_printf(draft, "%s%sThe baseline's compile, with %s:\n%s -c %s\n", own ?: "",
                           own ? "\n" : "", good->compiler, words, pair->input));
}

difference_files difference_files_write(bundle_draft *draft, const build_job *compile,
                                        const PB(Difference__Group) *functions) {
  difference_files written = {0};
  g_autoptr(command_pair) pair =
      pair_of_compile(draft->work->current.tree, compile, driver_limits(draft->work));
  if (!pair) {
    draft_note(draft, "There are no diffs: the file cannot be compiled aside in both ways.");
    return written;
  }
  EACH_SIDE (side)
    secrets_add_macros(draft->secrets, (char **)pair->sides[side].words->pdata);
  add_command(draft, pair);
  written.source_diff = diff_sources(draft, pair);
  diff_assembly(&written, draft, pair, functions);
  return written;
}
