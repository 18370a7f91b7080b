#include "client/ctl/tree/tree_baseline.h"

#include <errno.h>
#include <unistd.h>

#include "client/compiler/family.h"
#include "client/compiler/siblings.h"
#include "client/compiler/stock_flags.h"
#include "client/ctl/base/cli.h"
#include "client/ctl/tree/tainted.h"
#include "client/shared/held_notes.h"
#include "client/shared/install.h"

/* ---- The command line ---- */

static bool add_words(GPtrArray *words, const char *option, const char *text, const char *example,
                      GError **error) {
  char **split = NULL;
  if (cli_is_blank(text))
    return error_set(error, "%s is blank; give it a value, such as %s=%s", option, option, example);
  if (!g_shell_parse_argv(text, NULL, &split, NULL))
    return error_set(error, "%s is read as a shell would, and its quotes do not match: %s", option,
                     text);
  g_ptr_array_extend_and_steal(words, arguments_copy(split));
  g_strfreev(split);
  return true;
}

static bool spell_compiler(const char *text, PB(Options) *options, GError **error) {
  g_autoptr(GPtrArray) words = arguments_copy((char *[]){NULL});
  if (strchr(text, '/') && g_file_test(text, G_FILE_TEST_IS_REGULAR))
    arguments_add(words, text, NULL);
  else if (!add_words(words, "--good-compiler", text, "clang-16", error))
    return false;
  options->good_compiler = bytes_of(arguments_quote(words));
  return true;
}

static bool spell_flags(char **flags, PB(Options) *options, GError **error) {
  g_autoptr(GPtrArray) words = arguments_copy((char *[]){NULL});
  for (; *flags; flags++)
    if (!add_words(words, "--good-flags", *flags, "-fno-fast-math", error))
      return false;
  const char *first = words->pdata[0];
  if (!strchr("-@/", first[0]) || !first[0])
    return error_set(error, "--good-flags takes a compiler's options, and '%s' is none", first);
  options->good_flags = bytes_of(arguments_quote(words));
  return true;
}

bool tree_baseline_spell_options(char **compilers, char **flags, PB(Options) *options,
                                 GError **error) {
  if (compilers && compilers[1])
    return error_set(error, "give --good-compiler once; the drivers for other languages are found "
                            "from its name");
  return (!compilers || spell_compiler(compilers[0], options, error)) &&
         (!flags || spell_flags(flags, options, error));
}

/* ---- Finding the compiler ---- */

static GPtrArray *split(bytes line) {
  g_autofree char *text = bytes_to_text(line);
  g_auto(GStrv) words = flags_split(text);
  return arguments_copy(words);
}

/* A build may change its folder and its PATH. The last link stays, since a driver goes by the name
 * that it is called by. */
static bool make_absolute(GPtrArray *words, guint index, GError **error) {
  const char *word = words->pdata[index];
  /* A shell leaves it in --good-compiler=~/bin/cc. */
  g_autofree char *expanded = g_str_has_prefix(word, "~/")
                                  ? g_build_filename(g_get_home_dir(), word + 2, NULL)
                                  : g_strdup(word);
  g_autofree char *found = g_find_program_in_path(expanded);
  if (!found || !g_file_test(found, G_FILE_TEST_IS_REGULAR))
    return error_set(error, "--good-compiler: '%s' %s", word,
                     !strchr(word, '/')            ? "is not on PATH; install it, or give its path"
                     : access(expanded, F_OK) == 0 ? "is not a program that can be run"
                                                   : "does not exist");
  tool_identity tool = tool_at(found);
  if (tool.kind == TOOL_COMPILER && !family_tool_is_driver(tool))
    return error_set(error, "--good-compiler takes a compiler of C, C++ or Fortran, and not %s",
                     word);
  g_free(words->pdata[index]);
  words->pdata[index] = path_absolute(found);
  return true;
}

static bool find_programs(GPtrArray *words, GError **error) {
  guint index = siblings_find_driver(words);
  index -= siblings_is_subcommand(words, index);
  return !words->len ||
         (make_absolute(words, 0, error) && (!index || make_absolute(words, index, error)));
}

static Tree__Baseline *resolve(const PB(Options) *given, GError **error) {
  g_autoptr(GPtrArray) compiler = split(given->good_compiler);
  g_autoptr(GPtrArray) flags = split(given->good_flags);
  if (!find_programs(compiler, error))
    return NULL;
  Tree__Baseline *baseline = message_new(&tree__baseline__descriptor);
  for (guint i = 0; i < compiler->len; i++)
    MESSAGE_APPEND(baseline, compiler, bytes_copy(bytes_of(compiler->pdata[i])));
  for (guint i = 0; i < flags->len; i++)
    MESSAGE_APPEND(baseline, flags, bytes_copy(bytes_of(flags->pdata[i])));
  return baseline;
}

bool tree_baseline_check(const PB(Options) *given, GError **error) {
  AUTO_MESSAGE Tree__Baseline *baseline = resolve(given, error);
  return baseline != NULL;
}

static bool are_equal(const Tree__Baseline *a, const Tree__Baseline *b) {
  g_autoptr(GBytes) first = a ? message_pack(a) : NULL;
  g_autoptr(GBytes) second = b ? message_pack(b) : NULL;
  return a && b ? g_bytes_equal(first, second) : a == b;
}

/* Takes `baseline`, which may be NULL. A held output's plan does not say which baseline made it. */
static bool adopt(work_tree *tree, Tree__Baseline *baseline, GError **error) {
  if (tree->state->baseline && !are_equal(tree->state->baseline, baseline)) {
    bool is_in_trial = tree->state->dirty;
    tainted_backdate(tree);
    tree->state->dirty = is_in_trial;
    held_notes_clear(tree->folder, HELD_NOTE_UNMIXABLE);
  }
  message_free(tree->state->baseline);
  tree->state->baseline = baseline;
  return tree_save(tree, error);
}

bool tree_baseline_set(work_tree *tree, const PB(Options) *given, GError **error) {
  if (!options_have_baseline(given))
    return adopt(tree, NULL, error);
  Tree__Baseline *baseline = resolve(given, error);
  return baseline && adopt(tree, baseline, error);
}

/* ---- Sessions by hand ---- */

static char *remembered_path(const PB(Session) *session) {
  g_autofree char *folder = install_state("baselines");
  return g_build_filename(folder, digest_to_hex(digest_of(session->id, strlen(session->id))).text,
                          NULL);
}

bool tree_baseline_remember(const PB(Session) *session, const PB(Options) *given, GError **error) {
  if (!options_have_baseline(given))
    return true;
  g_autofree char *path = remembered_path(session);
  g_autofree char *folder = g_path_get_dirname(path);
  if (g_mkdir_with_parents(folder, 0700) != 0)
    return error_set(error, "cannot create %s: %s; set XDG_STATE_HOME", folder, g_strerror(errno));
  AUTO_MESSAGE Tree__Baseline *baseline = resolve(given, error);
  return baseline && file_publish_message(path, baseline, error);
}

void tree_baseline_forget(const PB(Session) *session) {
  g_autofree char *path = remembered_path(session);
  unlink(path);
}

/* A program's path has been made absolute, so only its last part is compared. */
static bool are_same_words(const bytes *words, size_t count, bytes line, bool has_programs) {
  g_autoptr(GPtrArray) spelled = split(line);
  bool same = spelled->len == count;
  for (size_t i = 0; same && i < count; i++) {
    g_autofree char *word = bytes_to_text(words[i]);
    same = has_programs && word[0] == '/'
               ? g_str_equal(path_name(word), path_name(spelled->pdata[i]))
               : g_str_equal(word, spelled->pdata[i]);
  }
  return same;
}

static bool is_of_session(const Tree__Baseline *baseline, const PB(Options) *options) {
  return baseline &&
         are_same_words(baseline->compiler, baseline->n_compiler, options->good_compiler, true) &&
         are_same_words(baseline->flags, baseline->n_flags, options->good_flags, false);
}

static void append_option(GString *line, const char *option, bytes value) {
  g_autofree char *text = bytes_to_text(value);
  g_autofree char *quoted = flags_quote_word(text);
  if (value.len)
    g_string_append_printf(line, " %s=%s", option, quoted);
}

static bool ask_for_options(const PB(Session) *session, const char *problem, GError **error) {
  g_autoptr(GString) line = g_string_new(session->name);
  append_option(line, "--good-compiler", session->options->good_compiler);
  append_option(line, "--good-flags", session->options->good_flags);
  return error_set(error, "session '%s' %s. If you trust this, run: bisectctl session env %s",
                   session->name, problem, line->str);
}

bool tree_baseline_attach(work_tree *tree, const PB(Session) *session, const PB(Options) *given,
                          GError **error) {
  const PB(Options) *options = session->options;
  if (given && options_have_baseline(given)) {
    if (!options_have_baseline(options))
      return error_set(error, "session '%s' has no baseline; give these options to session create",
                       session->name);
    if (!bytes_equal(given->good_compiler, options->good_compiler) ||
        !bytes_equal(given->good_flags, options->good_flags))
      return ask_for_options(session, "has another baseline", error);
    return tree_baseline_set(tree, given, error);
  }
  if (is_of_session(tree->state->baseline, options))
    return true;
  if (!options_have_baseline(options))
    return adopt(tree, NULL, error);
  g_autofree char *path = remembered_path(session);
  AUTO_MESSAGE Tree__Baseline *remembered = file_read_message(path, &tree__baseline__descriptor);
  if (!is_of_session(remembered, options))
    return ask_for_options(session,
                           "has a baseline that you have not given on this machine, and nothing "
                           "is run on a daemon's word",
                           error);
  return adopt(tree, g_steal_pointer(&remembered), error);
}
