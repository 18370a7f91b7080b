#include "client/ctl/baseline/pair.h"

#include "client/compiler/baseline.h"
#include "client/compiler/precompiled.h"
#include "client/compiler/stock_flags.h"
#include "client/ctl/base/secrets.h"
#include "client/ctl/trial/rerun.h"
#include "client/shared/inputs.h"
#include "lib/support/text.h"

/* ---- Running ---- */

char *pair_scratch(command_pair *self) {
  return g_strdup_printf("%s/%u", self->scratch, self->scratch_names++);
}

static char *run_words(command_pair *self, const GPtrArray *words) {
  g_autofree char *log_path = pair_scratch(self);
  process_spec how = self->limits;
  how.program = words->pdata[0];
  how.arguments = words;
  how.folder = self->folder;
  how.log_path = log_path;
  process_result ran;
  g_autofree char *log = NULL;
  if (self->stop || !process_run(&how, &ran, &self->stop) || process_failed(&ran) ||
      !g_file_get_contents(log_path, &log, NULL, NULL))
    return NULL;
  g_autofree char *title = arguments_quote(words);
  g_autofree char *heading = g_strdup_printf("$ %s\n", title);
  return g_strdup(g_str_has_prefix(log, heading) ? log + strlen(heading) : "");
}

static void add_line(GPtrArray *words, const char *line) {
  g_auto(GStrv) more = flags_split(line);
  g_ptr_array_extend_and_steal(words, arguments_copy(more));
}

char *pair_run(command_pair *self, int side, const char *more) {
  g_autoptr(GPtrArray) words = arguments_copy((char **)self->sides[side].words->pdata);
  add_line(words, more);
  return run_words(self, words);
}

char *pair_compile(command_pair *self, int side, const char *flags) {
  g_autofree char *output = pair_scratch(self);
  g_autofree char *quoted = flags_quote_word(output);
  g_autofree char *more = g_strdup_printf("%s %s -o %s", flags, self->input, quoted);
  g_autofree char *printed = pair_run(self, side, more);
  return printed ? g_steal_pointer(&output) : NULL;
}

char *pair_compile_to_text(command_pair *self, int side, const char *flags) {
  g_autofree char *output = pair_compile(self, side, flags);
  char *text = NULL;
  if (output)
    g_file_get_contents(output, &text, NULL, NULL);
  return text;
}

char *pair_resolve(const command_pair *self, const char *path) {
  return g_canonicalize_filename(path, self->folder);
}

PB(Place) *pair_place(const command_pair *self, const char *file, unsigned line) {
  g_autofree char *path = pair_resolve(self, file);
  PB(Place) *place = message_new(&bisect__v1__place__descriptor);
  place->file = bytes_of(tree_show(self->tree, path));
  place->line = line;
  return place;
}

const char *pair_last_flag(const command_pair *self, int side, const char *pattern) {
  const GPtrArray *words = self->sides[side].words;
  for (guint i = words->len; i-- > 1;)
    if (text_matches(pattern, words->pdata[i]))
      return words->pdata[i];
  return NULL;
}

/* ---- The two commands ---- */

/* As the wrapper names the build's own compilers. */
static char *name_compiler(command_pair *self, const GPtrArray *words) {
  g_autoptr(GPtrArray) asking = arguments_copy((char *[]){words->pdata[0], NULL});
  /* A launcher has its compiler after it, and zig a subcommand. */
  for (guint i = 1; i < words->len && ((char *)words->pdata[i])[0] != '-'; i++)
    arguments_add(asking, words->pdata[i], NULL);
  arguments_add(asking, "--version", NULL);
  g_autofree char *banner = run_words(self, asking);
  g_autofree char *llvm = text_first_match("\\b([cf]lang)(?:-new)? version ", banner);
  g_autofree char *version = text_first_match(
      llvm ? " version (\\d+(?:\\.\\d+)+)" : "\\A(?:.*\\))?.*?(\\d+(?:\\.\\d+)+)", banner);
  if (version && (llvm || strstr(banner, "Free Software Foundation")))
    return g_strdup_printf("%s %s", llvm ?: "gcc", version);
  return g_strdup_printf("cc (%s%s%s)", path_name(words->pdata[0]), version ? " " : "",
                         version ?: "");
}

/* Paths in debug info must be the real ones. */
static void drop_path_maps(GPtrArray *words) {
  for (guint i = words->len; i-- > 1;)
    if (text_matches("^-f(file|debug)-(prefix-map|compilation-dir)=", words->pdata[i]))
      g_ptr_array_remove_index(words, i);
}

static GPtrArray *select_flags(const command_pair *self, const compiler_family *family,
                               const GPtrArray *arguments) {
  g_autoptr(command) whole = family_read_command(family, (char **)arguments->pdata);
  g_autoptr(GPtrArray) flags = command_select(whole, ROLE_FLAG);
  g_autoptr(command) parsed = family_read_command(family, (char **)flags->pdata);
  g_autofree char *kept = flags_for_compiling_again(parsed);
  GPtrArray *words = arguments_copy((char *[]){arguments->pdata[0], NULL});
  add_line(words, kept);
  drop_path_maps(words);
  if (baseline_compiles_fortran(whole))
    baseline_divert_modules(words, self->scratch);
  return words;
}

static void describe_side(command_pair *self, pair_side *side, const GPtrArray *arguments) {
  side->compiler = name_compiler(self, arguments);
  const compiler_family *family = family_of_compiler(bytes_of(side->compiler));
  side->stock = stock_with_defaults(family ? family->stock : NULL);
  side->words = self->source ? select_flags(self, family, arguments)
                             : arguments_copy((char **)arguments->pdata);
  secrets_add_macros(self->secrets, (char **)side->words->pdata);
  arguments_add(side->words, "-w", NULL);
  add_line(side->words, side->stock.quiet_flags ?: "");
}

static void describe_source(command_pair *self, const command *compile) {
  const char *language = flags_value_before_source(compile, "-x");
  g_autoptr(GPtrArray) words = arguments_copy((char *[]){NULL});
  if (language)
    arguments_add(words, "-x", language);
  arguments_add(words, compile->source, NULL);
  self->input = arguments_quote(words);
  self->source = pair_resolve(self, compile->source);
}

/* The modules of C++ are written where no flag can move them from. */
static bool can_run_aside(const command *compile) {
  return compile->kind == COMMAND_COMPILE && !compile->frontend && !compile->msvc_style &&
         !g_str_equal(compile->source, "-") &&
         !arguments_match(compile->arguments, "^-fmodule(s(-ts)?$|-mapper=)");
}

static bool describe_sides(command_pair *self, const build_job *job, GPtrArray *arguments) {
  g_autofree char *program = bytes_to_text(job->command->program);
  g_autoptr(GPtrArray) good = baseline_spell(self->tree->state->baseline, program, arguments, NULL);
  if (!good)
    return false;
  g_free(arguments->pdata[0]);
  arguments->pdata[0] = g_steal_pointer(&program);
  pair_side *sides = self->sides;
  describe_side(self, &sides[SIDE_OWN], arguments);
  describe_side(self, &sides[SIDE_BASELINE], good);
  bool is_same = g_str_equal(sides[SIDE_OWN].compiler, sides[SIDE_BASELINE].compiler);
  sides[SIDE_OWN].label = is_same ? "the build" : sides[SIDE_OWN].compiler;
  sides[SIDE_BASELINE].label = is_same ? "the baseline" : sides[SIDE_BASELINE].compiler;
  return true;
}

static GPtrArray *without_precompiled(const command_pair *self, const build_job *job,
                                      const command *compile) {
  g_autofree char *program = bytes_to_text(job->command->program);
  AUTO_MESSAGE Tree__Inputs *inputs = inputs_load(self->tree->folder, job->key);
  return precompiled_avoid(program, self->folder, compile, inputs);
}

static command_pair *new_pair(const work_tree *tree, const build_job *job, process_spec limits) {
  if (!tree->state->baseline || !job->command || !job->command->n_arguments)
    return NULL;
  g_autoptr(command) given = rerun_command(job);
  bool is_link = job->kind == TREE__RECORD__KIND__LINK;
  g_autofree char *scratch =
      is_link || can_run_aside(given) ? g_dir_make_tmp("bisect-pair.XXXXXX", NULL) : NULL;
  if (!scratch)
    return NULL;
  g_autoptr(command_pair) self = g_new(command_pair, 1);
  *self = (command_pair){.tree = tree,
                         .folder = bytes_to_text(job->command->folder),
                         .secrets = secrets_new(),
                         .limits = limits,
                         .scratch = path_absolute(scratch)};
  /* What a driver prints is read here, so it must not be translated. */
  self->limits.environment = g_environ_setenv(rerun_stock_environment(job), "LANGUAGE", "C", TRUE);
  if (!is_link)
    describe_source(self, given);
  g_autoptr(GPtrArray) arguments =
      is_link ? g_ptr_array_ref(given->arguments) : without_precompiled(self, job, given);
  return describe_sides(self, job, arguments) ? g_steal_pointer(&self) : NULL;
}

command_pair *pair_of_compile(const work_tree *tree, const build_job *job, process_spec limits) {
  return job && job->kind == TREE__RECORD__KIND__COMPILE ? new_pair(tree, job, limits) : NULL;
}

command_pair *pair_of_link(const work_tree *tree, const Tree__Command *link, process_spec limits) {
  build_job job = {.kind = TREE__RECORD__KIND__LINK, .command = (Tree__Command *)link};
  return new_pair(tree, &job, limits);
}

void pair_free(command_pair *self) {
  folder_remove(self->scratch);
  EACH_SIDE (side) {
    g_clear_pointer(&self->sides[side].words, g_ptr_array_unref);
    g_free(self->sides[side].compiler);
  }
  g_free(self->folder);
  g_free(self->source);
  g_free(self->input);
  g_ptr_array_unref(self->secrets);
  g_clear_error(&self->stop);
  g_strfreev(self->limits.environment);
  g_free(self->scratch);
  g_free(self);
}
