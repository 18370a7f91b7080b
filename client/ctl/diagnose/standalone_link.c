#include "client/ctl/diagnose/standalone_link.h"

#include <stdio.h>

#include "client/compiler/stock_flags.h"
#include "client/ctl/base/secrets.h"
#include "client/ctl/tree/link_source.h"
#include "client/ctl/trial/rerun.h"
#include "client/shared/link_commands.h"

#define STEM "link-"

/* No tracker takes more. */
enum { MAX_SOURCES = 300 };

/* The linker's options that bear on the code. Others may name the project's files, or write. */
#define CODE_OPTION                                                                                \
  "(-O\\d|-E|--?export-dynamic|--?gc-sections|--?icf=\\w+|-Bsymbolic[\\w-]*|--?wrap[=,]\\w+|"      \
  "--?(lto-|plugin-opt[=,]|mllvm[=,])(?!.*(/|save-temps|cache))[^,]+)"

static bool bears_on_code(const char *word) {
  return g_regex_match_simple("^(-(f|-ld-path=|shared|static|pie$|no-pie$|rdynamic$|pthread$|"
                              "nostd|nodefault|nostart|stdlib=|-?rtlib=)|-Wl(," CODE_OPTION ")+$)",
                              word, G_REGEX_RAW, 0);
}

static bool is_installed(const standalone_compile *driver_of, const char *library) {
  static const char *const extensions[] = {"so", "a"};
  for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
    bundle_draft *draft = driver_of->draft;
    const char *option = draft_printf(draft, "-print-file-name=lib%s.%s", library, extensions[i]);
    if (*standalone_ask(driver_of, draft_quote(draft, option)) == '/')
      return true;
  }
  return false;
}

static void take_command(standalone_link *self, const Tree__Command *recorded) {
  const standalone_compile *first = standalone_link_compile(self, 0);
  bundle_draft *draft = first->draft;
  g_auto(GStrv) words = g_new0(char *, recorded->n_arguments + 1);
  for (size_t i = 0; i < recorded->n_arguments; i++)
    words[i] = bytes_to_text(recorded->arguments[i]);
  secrets_add_macros(draft->secrets, words + 1);
  g_autoptr(command) parsed = family_read_command(rerun_family(first->job), words);
  g_autoptr(GPtrArray) flags = command_select(parsed, ROLE_FLAG);
  g_autoptr(command) only_flags =
      family_read_command(rerun_family(first->job), (char **)flags->pdata);
  self->program = draft_keep(draft, bytes_to_text(recorded->program));
  self->flags = draft_keep(draft, flags_after_preprocessing(only_flags));
  for (guint i = 1; i < parsed->arguments->len; i++) {
    const char *word = parsed->arguments->pdata[i];
    if (parsed->roles[i] != ROLE_LINK || !parsed->options[i])
      continue;
    if (bears_on_code(word))
      self->flags = draft_printf(draft, "%s %s", self->flags, draft_quote(draft, word));
    else if (g_str_has_prefix(word, "-l") && is_installed(first, word + 2))
      self->libraries = draft_printf(draft, "%s %s", self->libraries, draft_quote(draft, word));
  }
}

/* A build may run the linker itself, and a session from 0.1.0 has kept no driver's command. */
static void choose_command(standalone_link *self) {
  const standalone_compile *first = standalone_link_compile(self, 0);
  const Tree__Record *record = self->job->census ?: self->job->latest;
  AUTO_MESSAGE Tree__Command *recorded =
      link_commands_load(first->draft->work->current.tree->folder, record->output);
  self->program = first->program;
  self->flags = first->preprocessed_flags;
  self->libraries = "";
  if (recorded && recorded->n_arguments)
    take_command(self, recorded);
}

static bool add_compile(standalone_link *self, bundle_draft *draft, const build_job *job,
                        GError **error) {
  standalone_compile compile;
  if (!standalone_init(&compile, draft, job) || !standalone_refresh_inputs(&compile) ||
      !standalone_preprocess_as(&compile, draft_printf(draft, STEM "%u", self->compiles->len + 1)))
    return error_set(error, "%s cannot be compiled again as it was in the search", job->key);
  g_array_append_val(self->compiles, compile);
  return true;
}

bool standalone_link_init(standalone_link *self, bundle_draft *draft, const PB(Pipeline) *pipeline,
                          const standalone_compile *blamed, GError **error) {
  const work_tree *tree = draft->work->current.tree;
  *self = (standalone_link){.job = jobs_find(tree->jobs, pipeline_job_key(pipeline)),
                            .compiles = g_array_new(FALSE, FALSE, sizeof(standalone_compile))};
  g_autoptr(GPtrArray) jobs = link_source_all(tree, pipeline);
  if (!jobs || !jobs->len)
    return error_set(error, "the link optimizes code that this build did not compile");
  if (jobs->len > MAX_SOURCES)
    return error_set(error, "the link has %u sources, and a bundle takes %d", jobs->len,
                     MAX_SOURCES);
  for (guint i = 0; i < jobs->len; i++) {
    if (blamed && blamed->job == jobs->pdata[i] && blamed->preprocessed)
      g_array_append_vals(self->compiles, blamed, 1);
    else if (!add_compile(self, draft, jobs->pdata[i], error))
      return false;
  }
  choose_command(self);
  return true;
}

void standalone_link_withdraw(const standalone_link *self) {
  for (guint i = 0; i < self->compiles->len; i++) {
    const standalone_compile *compile = standalone_link_compile(self, i);
    if (g_str_has_prefix(compile->preprocessed, STEM))
      remove(draft_path(compile->draft, compile->preprocessed));
  }
}

void standalone_link_clear(standalone_link *self) {
  g_clear_pointer(&self->compiles, g_array_unref);
}
