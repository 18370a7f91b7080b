/* bisectctl dump */
#include <inttypes.h>

#include "client/ctl/commands/commands.h"
#include "client/ctl/commands/steps.h"
#include "client/ctl/diagnose/output_folder.h"
#include "client/ctl/diagnose/step_dump.h"
#include "client/ctl/report/reopened_session.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/tree/census_sources.h"

typedef struct dump_request {
  reopened_session reopened;
  /* In the whole build. */
  uint64_t number;
  bool later_steps_run;
  const char *folder;
} dump_request;

static const PB(Pipeline) *find_pipeline(const GPtrArray *pipelines, uint64_t number) {
  for (guint i = 0; i < pipelines->len; i++) {
    const PB(Pipeline) *next = pipelines->pdata[i];
    if (number >= next->first_number && number - next->first_number < next->steps)
      return next;
  }
  return NULL;
}

static void print_result(const dump_request *self, const step_dump *step) {
  bundle_draft *draft = step->draft;
  g_autofree char *title = step->id ? culprit_title(step->id) : g_strdup("a step");
  cli_remark("step %" PRIu64 " is %s in %.*s; the files are in %s", self->number, title,
             BYTES_ARG(step->pipeline->key), self->folder);
  for (guint i = 0; i < draft->notes->len; i++)
    cli_remark("%s", draft_plain(draft, draft->notes->pdata[i]));
  const char *diff = self->later_steps_run ? step->assembly_diff : step->diff;
  if (diff && *diff)
    cli_print("%.*s", (int)strlen(diff) - 1, diff);
  else if (diff && step->assembly_diff && *step->assembly_diff)
    cli_remark("it changed no code itself, but assembly.diff shows its effect");
  else if (diff)
    cli_remark(self->later_steps_run ? "with all other steps running, it makes no difference"
                                     : "it changed nothing");
  else if (!step->after)
    cli_remark("it did not get to its end, so there is only its input");
}

/* The step's name is needed to skip it alone. Otherwise it is only shown, and may stay unknown. */
static bool name_step(const dump_request *self, step_dump *step, GPtrArray **steps,
                      GError **error) {
  bool needed = self->later_steps_run;
  *steps = steps_fetch(&self->reopened.named, step->pipeline, needed ? error : NULL);
  if (!*steps)
    return !needed;
  if (step->number <= (*steps)->len)
    step->id = ((PB(Step) *)(*steps)->pdata[step->number - 1])->id;
  if (needed && !step->id)
    return error_set(error, "the daemon did not name that step");
  return true;
}

/* With --later run, the assembly is what was asked for. Otherwise the dump can do without it. */
static bool add_assembly(const dump_request *self, step_dump *step, GError **error) {
  if (self->later_steps_run)
    return step_dump_assemble(step, true, error);
  g_autoptr(GError) trouble = NULL;
  if (!step_dump_assemble(step, false, &trouble))
    draft_note_error(step->draft, "There is no assembly", trouble);
  return true;
}

static bool dump_in_pipeline(dump_request *self, const PB(Pipeline) *pipeline, GError **error) {
  g_autoptr(bundle_draft) draft = draft_new(&self->reopened.work, error);
  if (!draft)
    return false;
  const build_job *job = jobs_find(self->reopened.named.tree->jobs, pipeline_job_key(pipeline));
  standalone_compile compile;
  bool alone = standalone_init(&compile, draft, job) && standalone_refresh_inputs(&compile);
  step_dump step;
  step_dump_init(&step, draft, pipeline, self->number - pipeline->first_number + 1, NULL,
                 alone ? &compile : NULL);
  /* It owns the step's name. */
  g_autoptr(GPtrArray) steps = NULL;
  if (!name_step(self, &step, &steps, error) || !step_dump_take(&step, NULL, error) ||
      !add_assembly(self, &step, error) || !draft_publish(draft, self->folder, error))
    return false;
  print_result(self, &step);
  return true;
}

static bool dump_step(dump_request *self, GError **error) {
  const named_session *named = &self->reopened.named;
  if (!reopened_session_begin(&self->reopened, error))
    return false;
  if (!named->tree)
    return error_set(error, "a dump needs the work tree that built session '%s'; run this there",
                     named->session->name);
  g_autoptr(GPtrArray) pipelines =
      connection_list_pipelines(named->daemon, named->session->name, error);
  if (!pipelines || !census_sources_check(named->tree, error))
    return false;
  const PB(Pipeline) *pipeline = find_pipeline(pipelines, self->number);
  return pipeline ? dump_in_pipeline(self, pipeline, error)
                  : error_set(error, "no pipeline has step %" PRIu64, self->number);
}

static bool parse_and_dump(dump_request *self, invocation *call, GError **error) {
  g_autofree char *later = NULL;
  g_autofree char *chosen = NULL;
  const GOptionEntry entries[] = {
      {"later", 0, 0, G_OPTION_ARG_FILENAME, &later,
       "skip: show the step's own diff (the default); run: its effect on the final assembly",
       "skip|run"},
      {"output", 0, 0, G_OPTION_ARG_FILENAME, &chosen, "Where the files go (NAME-step-N)", "DIR"},
      {"build", 0, 0, G_OPTION_ARG_FILENAME, &self->reopened.build,
       "The build, for a step in a link (as run was told in this tree)", "CMD"},
      G_OPTION_ENTRY_NULL,
  };
  if (!named_session_open(&self->reopened.named, call, entries, error))
    return false;
  const PB(Session) *session = self->reopened.named.session;
  self->later_steps_run = g_strcmp0(later, "run") == 0;
  if (later && !self->later_steps_run && !g_str_equal(later, "skip"))
    return error_set(error, "--later takes skip or run, not '%s'", later);
  if (!session->has_census || !session->steps)
    return error_set(error, "session '%s' has no numbered steps until a build has been judged",
                     session->name);
  if (!g_ascii_string_to_unsigned(call->operands[1], 10, 1, session->steps, &self->number, NULL))
    return error_set(error, "N is a step from 1 to %" PRIu64 ", not '%s'; see bisectctl steps %s",
                     session->steps, call->operands[1], session->name);
  if (!chosen)
    chosen = g_strdup_printf("%s-step-%" PRIu64, call->operands[0], self->number);
  g_autofree char *folder = g_canonicalize_filename(chosen, NULL);
  self->folder = folder;
  return output_folder_check(chosen, OUTPUT_BUNDLE, error) && dump_step(self, error);
}

int cmd_dump(invocation *call, GError **error) {
  dump_request self = {0};
  bool done = parse_and_dump(&self, call, error);
  reopened_session_clear(&self.reopened);
  return done ? EXIT_DONE : EXIT_ERROR;
}
