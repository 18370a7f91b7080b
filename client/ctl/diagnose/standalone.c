#include "client/ctl/diagnose/standalone.h"

#include "client/compiler/stock_flags.h"
#include "client/ctl/base/secrets.h"
#include "client/ctl/trial/rerun.h"
#include "client/shared/command.h"

/* Returns the driver's program and flags as one line, or NULL. */
static const char *driver_line(const standalone_compile *self, const command *parsed) {
  if (parsed->frontend) {
    g_autofree char *line = bytes_to_text(self->job->command->driver_flags);
    return draft_keep(self->draft, self->stock.driver_line(parsed, line));
  }
  g_autoptr(GPtrArray) words = command_select(parsed, ROLE_FLAG);
  return draft_keep(self->draft, arguments_quote(words));
}

/* Either may be NULL or empty. */
static const char *join_flags(bundle_draft *draft, const char *first, const char *second) {
  if (!first || !*first)
    return second ?: "";
  return second && *second ? draft_printf(draft, "%s %s", first, second) : first;
}

/* `words` are the driver's program and flags. `mode` may be NULL. Only the original source needs
 * it, since a preprocessed one tells its language by its extension. */
static void choose_flags(standalone_compile *self, char **words, const char *mode) {
  bundle_draft *draft = self->draft;
  g_autoptr(command) parsed = family_read_command(rerun_family(self->job), words);
  const char *kept = join_flags(draft, mode, draft_keep(draft, flags_for_compiling_again(parsed)));
  const char *quiet = join_flags(draft, "-w", self->stock.quiet_flags);
  self->flags = join_flags(draft, kept, quiet);
  self->flags_with_warnings = join_flags(draft, kept, self->stock.quiet_flags);
  self->preprocessed_flags =
      join_flags(draft, draft_keep(draft, flags_after_preprocessing(parsed)), quiet);
  self->assembly_flags = self->stock.assembly_flags(flags_optimize_at_link_time(self->flags));
}

static void describe_source(standalone_compile *self, const command *parsed, bool cplusplus) {
  bundle_draft *draft = self->draft;
  const char *language = flags_value_before_source(parsed, "-x");
  if (g_strcmp0(language, "none") == 0)
    language = NULL;
  self->input = draft_quote(draft, parsed->source);
  if (language)
    self->input = draft_printf(draft, "-x %s %s", draft_quote(draft, language), self->input);
  g_autofree char *path = bytes_to_text(self->job->census->source);
  self->source = draft_keep(draft, tree_show(draft->work->current.tree, path));
  flags_source_kind kind = flags_classify_source(parsed->source, language, cplusplus);
  self->preprocessed_extension = draft_keep(draft, kind.extension);
  self->needs_preprocessing = kind.needs_preprocessing;
}

static bool is_recorded_compile(const build_job *job) {
  return job && job->kind == TREE__RECORD__KIND__COMPILE && job->census && job->command &&
         job->command->n_arguments && job->command->compiler;
}

bool standalone_init(standalone_compile *self, bundle_draft *draft, const build_job *job) {
  if (!is_recorded_compile(job))
    return false;
  const Tree__Command *recorded = job->command;
  *self = (standalone_compile){.draft = draft,
                               .job = job,
                               .stock = stock_of_compiler(recorded->compiler->name),
                               .program = draft_keep(draft, bytes_to_text(recorded->program)),
                               .folder = draft_keep(draft, bytes_to_text(recorded->folder))};
  g_autofree char *compiler = bytes_to_text(recorded->compiler->name);
  self->major_version = self->stock.driver_version(compiler);
  if (!self->major_version)
    return false;
  g_autoptr(command) parsed = rerun_command(job);
  const char *line = driver_line(self, parsed);
  if (!line || parsed->kind != COMMAND_COMPILE || g_str_equal(parsed->source, "-"))
    return false;

  g_auto(GStrv) words = flags_split(line);
  bool cplusplus = strstr(path_name(words[0]), "++");
  secrets_add_macros(draft->secrets, words + 1);
  choose_flags(self, words, cplusplus && parsed->frontend ? self->stock.cplusplus_flags : NULL);
  describe_source(self, parsed, cplusplus);
  self->action = g_strv_contains((const char **)parsed->arguments->pdata, "-S") ? "-S" : "-c";
  return true;
}

bool standalone_refresh_inputs(const standalone_compile *self) {
  driver *work = self->draft->work;
  if (rerun_has_input(work->current.tree, self->job))
    return true;
  PB(Plan) everything = PB_(PLAN__INIT);
  if (work->build && driver_begin_aside(work, &everything, NULL)) {
    self->draft->trials++;
    driver_try(work, 0, NULL);
  }
  driver_end_aside(work);
  return rerun_has_input(work->current.tree, self->job);
}

static bool run_in(const standalone_compile *self, const char *folder, const char *line,
                   program_run *result) {
  const local_trial *current = &self->draft->work->current;
  g_auto(GStrv) words = flags_split(line);
  g_autoptr(GPtrArray) arguments = arguments_copy(words);
  g_ptr_array_insert(arguments, 0, g_strdup(self->program));
  g_auto(GStrv) environment =
      current->record ? rerun_environment(current, self->job) : rerun_stock_environment(self->job);
  if (current->record)
    g_free(rerun_apply_plan(current, self->job, arguments, &environment));
  return draft_run(self->draft, arguments, folder, environment, result);
}

bool standalone_compile_source(const standalone_compile *self, const char *extra,
                               const char *output, program_run *result) {
  const char *line = draft_printf(self->draft, "%s %s %s -o %s", self->flags, extra, self->input,
                                  draft_quote(self->draft, output));
  self->draft->compiles++;
  return run_in(self, self->folder, line, result);
}

bool standalone_run_compiler(const standalone_compile *self, const char *arguments,
                             program_run *result) {
  self->draft->compiles++;
  return run_in(self, self->draft->folder, arguments, result);
}

const char *standalone_ask(const standalone_compile *self, const char *option) {
  program_run result;
  run_in(self, self->draft->folder, option, &result);
  return result.output;
}

const char *standalone_exact_command(const standalone_compile *self) {
  g_autoptr(command) parsed = rerun_command(self->job);
  return draft_keep(self->draft, arguments_quote(parsed->arguments));
}

static void write_command(const standalone_compile *self) {
  bundle_draft *draft = self->draft;
  bytes driver_flags = self->job->command->driver_flags;
  g_autoptr(GString) text = g_string_new(NULL);
  if (driver_flags.len)
    g_string_printf(text, "One command of the build had several jobs, and these flags:\n%.*s\n\n",
                    BYTES_ARG(driver_flags));
  g_string_append_printf(text, "The compile of %s:\n%s\n\n%s --version\n%s", self->source,
                         standalone_exact_command(self), self->program,
                         standalone_ask(self, "--version"));
  draft_write(draft, "command.txt", text->str);
}

/* Returns the path of the preprocessed source, or NULL. */
static const char *preprocess(const standalone_compile *self) {
  if (!self->needs_preprocessing)
    return draft_keep(self->draft, bytes_to_text(self->job->census->source));
  const char *path = draft_scratch(self->draft, ".i");
  program_run result;
  return standalone_compile_source(self, "-E", path, &result) ? path : NULL;
}

bool standalone_preprocess_as(standalone_compile *self, const char *stem) {
  const char *name = draft_printf(self->draft, "%s.%s", stem, self->preprocessed_extension);
  const char *path = preprocess(self);
  if (path && draft_copy_in(self->draft, name, path))
    self->preprocessed = name;
  return self->preprocessed != NULL;
}

void standalone_preprocess(standalone_compile *self) {
  bundle_draft *draft = self->draft;
  write_command(self);
  if (!standalone_preprocess_as(self, "source"))
    draft_note(draft, "The compiler could not preprocess %s, so there is no source or script.",
               draft_code(draft, self->source));
}
