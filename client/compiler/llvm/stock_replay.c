#include "client/compiler/llvm/stock_replay.h"

#include <stdlib.h>

#include "client/compiler/stock_flags.h"
#include "lib/support/text.h"

enum { MAX_SPELLINGS = 6 };

/* ---- Comparing code ---- */

static bool gives_machine_code(const stock_dumped_step *step) {
  return g_str_has_suffix(step->output ?: step->input, ".mir");
}

/* Replaces a value's or a label's name by its place among the names in `numbers`. */
static gboolean number_value(const GMatchInfo *match, GString *result, void *numbers) {
  g_autofree char *value = g_match_info_fetch(match, 1);
  g_autofree char *label = g_match_info_fetch(match, 2);
  g_autofree char *name = g_strconcat(value, label, NULL);
  if (!g_hash_table_contains(numbers, name))
    g_hash_table_insert(numbers, g_strdup(name), GUINT_TO_POINTER(g_hash_table_size(numbers)));
  g_string_append_printf(result, "%%%u", GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name)));
  return FALSE;
}

/* An empty symbol stands for every function. */
static bool defines(const char *line, const char *symbol) {
  g_autofree char *bare = g_strdup_printf("@%s(", symbol);
  g_autofree char *quoted = g_strdup_printf("%s\"(", symbol);
  return g_str_has_prefix(line, "define ") &&
         (!*symbol || strstr(line, bare) || strstr(line, quoted));
}

/* Another process gives new values other names, and numbers attributes its own way. So this keeps
 * only the bodies of the step's functions, and numbers their values in order. */
static char *comparable_code(const stock_dumped_step *step, const char *path) {
  g_autofree char *code = NULL;
  if (!g_file_get_contents(path, &code, NULL, NULL))
    return g_strdup("");
  bool machine = gives_machine_code(step);
  bool many_functions =
      step->id->unit == PB_(UNIT__UNIT_MODULE) || step->id->unit == PB_(UNIT__UNIT_SCC);
  g_autofree char *symbol = many_functions ? g_strdup("") : bytes_to_text(step->id->symbol);
  g_autofree char *stripped = stock_strip_noise(&(const stock_noise)LLVM_NOISE, code);
  g_auto(GStrv) lines = g_strsplit(stripped, "\n", -1);
  g_autoptr(GRegex) remarks = g_regex_new("\\s*;.*| #\\d+|^successors:.*", G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) names = g_regex_new("%([-\\w.$]+)|^([-\\w.$]+):$", G_REGEX_RAW, 0, NULL);
  g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GString *text = g_string_new(NULL);
  bool in_body = false;
  for (char **line = lines; *line; line++) {
    g_strstrip(*line);
    if (machine ? g_str_has_prefix(*line, "body: ") : defines(*line, symbol)) {
      in_body = true;
      g_hash_table_remove_all(numbers);
    }
    if (!in_body)
      continue;
    g_autofree char *bare = g_regex_replace_literal(remarks, *line, -1, 0, "", 0, NULL);
    g_autofree char *numbered =
        g_regex_replace_eval(names, bare, -1, 0, 0, number_value, numbers, NULL);
    if (*numbered)
      g_string_append_printf(text, "%s\n", numbered);
    in_body = !g_str_equal(*line, machine ? "..." : "}");
  }
  return g_string_free(text, FALSE);
}

static bool changes_no_instruction(const stock_dumped_step *step) {
  if (!step->output)
    return false;
  g_autofree char *before = comparable_code(step, step->input);
  g_autofree char *after = comparable_code(step, step->output);
  return g_str_equal(before, after);
}

/* ---- Listing commands ---- */

/* LLVM tells a plugin the name of a pass but not its parameters. So this returns the pass as the
 * standard pipelines spell it, with theirs. */
static GPtrArray *list_spellings(const stock_dumped_step *step, const char *opt, const char *pass) {
  const char *pipelines = step->run_tool(opt,
                                         "-passes=default<O2>,default<O3>,default<O1> "
                                         "-print-pipeline-passes -disable-output /dev/null",
                                         step->run_tool_data);
  g_auto(GStrv) passes = g_strsplit_set(pipelines, ",()\n", -1);
  g_autofree char *prefix = g_strconcat(pass, "<", NULL);
  GPtrArray *spellings = g_ptr_array_new_with_free_func(g_free);
  for (char **next = passes; *next && spellings->len < MAX_SPELLINGS; next++)
    if (g_str_has_prefix(*next, prefix) &&
        !g_ptr_array_find_with_equal_func(spellings, *next, g_str_equal, NULL))
      g_ptr_array_add(spellings, g_strdup(*next));
  /* Without parameters a pass may check more and die of that, which would pass for the crash that
   * is being replayed. */
  if (!spellings->len || step->output)
    g_ptr_array_add(spellings, g_strdup(pass));
  return spellings;
}

static const char *pass_manager(PB(Unit) unit) {
  switch (unit) {
  case PB_(UNIT__UNIT_LOOP):
    return "loop-mssa";
  case PB_(UNIT__UNIT_SCC):
    return "cgscc";
  case PB_(UNIT__UNIT_MODULE):
    return "module";
  default:
    return "function";
  }
}

static void add_opt_command(GPtrArray *commands, const char *opt, const char *manager,
                            const char *spelling) {
  g_autofree char *passes = g_strdup_printf("-passes=%s(%s)", manager, spelling);
  g_autofree char *quoted = flags_quote_word(passes);
  stock_add_replay_command(commands, opt, g_strconcat("-S ", quoted, NULL));
}

static void add_opt_commands(GPtrArray *commands, const stock_dumped_step *step, const char *opt,
                             const char *pass) {
  g_autoptr(GPtrArray) spellings = list_spellings(step, opt, pass);
  for (guint i = 0; i < spellings->len; i++) {
    if (step->id->unit == PB_(UNIT__UNIT_LOOP) && step->output)
      add_opt_command(commands, opt, "loop", spellings->pdata[i]);
    add_opt_command(commands, opt, pass_manager(step->id->unit), spellings->pdata[i]);
  }
}

static void add_llc_command(GPtrArray *commands, const stock_dumped_step *step, const char *llc,
                            const char *pass) {
  g_autofree char *quoted = flags_quote_word(pass);
  char *options = g_str_has_suffix(step->input, ".mir")
                      ? g_strdup_printf("-run-pass=%s", quoted)
                      : g_strdup_printf("-start-before=%s -stop-after=%s", quoted, quoted);
  stock_add_replay_command(commands, llc, options);
  /* Machine code with debug info describes its calls, which llc reads only with this. */
  if (g_str_has_suffix(step->input, ".mir") && step->output)
    stock_add_replay_command(commands, llc, g_strconcat(options, " -emit-call-site-info", NULL));
}

/* Returns the tool beside the compiler, or else the one with Debian's name for that version. */
static char *find_tool(const char *compiler, unsigned major_version, const char *name) {
  g_autofree char *real = compiler ? realpath(compiler, NULL) : NULL;
  if (real) {
    g_autofree char *folder = g_path_get_dirname(real);
    g_autofree char *beside = g_strdup_printf("%s/%s", folder, name);
    if (g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE))
      return g_steal_pointer(&beside);
  }
  g_autofree char *versioned = g_strdup_printf("%s-%u", name, major_version);
  return g_find_program_in_path(versioned);
}

/* The pass file is one line: LLVM's major version, the pass manager that ran the step, and the
 * pass's name on a command line. The code generator is what uses the legacy manager. */
static char *list_commands(const stock_dumped_step *step, GPtrArray *commands) {
  g_autofree char *pass = text_first_match("^\\d+ \\w+ (\\w[\\w<>.-]*)$", step->pass_file);
  if (!pass)
    return g_strdup("opt and llc have no name for its pass");
  if (changes_no_instruction(step))
    return g_strdup("it changes no instruction");
  g_autofree char *legacy = text_first_match("^\\d+ (legacy)", step->pass_file);
  const char *tool_name = legacy ? "llc" : "opt";
  unsigned major_version = (unsigned)strtoul(step->pass_file, NULL, 10);
  g_autofree char *tool = find_tool(step->compiler, major_version, tool_name);
  if (!tool)
    return g_strdup_printf("this LLVM's %s is not installed", tool_name);
  if (legacy)
    add_llc_command(commands, step, tool, pass);
  /* opt also knows many of the code generator's passes over IR. */
  bool stays_ir = !g_str_has_suffix(step->input, ".mir") && !gives_machine_code(step);
  g_autofree char *opt =
      !legacy || stays_ir ? find_tool(step->compiler, major_version, "opt") : NULL;
  if (opt)
    add_opt_commands(commands, step, opt, pass);
  return NULL;
}

const stock_replay_operations llvm_replay = {
    .find_tool = find_tool,
    .list_commands = list_commands,
    .comparable_code = comparable_code,
    .tools = "opt or llc",
    .reducer = "llvm-reduce --test=",
    .reducer_files = "*.ll | *.bc | *.mir",
};
