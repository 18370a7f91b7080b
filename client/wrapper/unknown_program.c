#include "client/wrapper/unknown_program.h"

#include "client/compiler/family.h"
#include "client/compiler/recognise.h"
#include "client/job/caught.h"
#include "client/job/producers.h"
#include "client/shared/link_objects.h"
#include "client/shared/static_programs.h"
#include "client/wrapper/compile.h"
#include "client/wrapper/shim.h"
#include "lib/common/variables.h"

typedef struct unknown_call {
  tool_call *call;
  bool is_static;
  /* The index of the argument that names a program to start, or 0. */
  size_t launched;
  /* The arguments from there on, read as a compiler's. */
  const command *compile;
} unknown_call;

/* Nothing runs a second time unless it has made an object, and standard input is then used up. */
static bool asks_for_code(const command *compile) {
  return (compile->kind == COMMAND_COMPILE || compile->kind == COMMAND_COMPOUND) &&
         !g_strv_contains((const char *const *)compile->arguments->pdata, "-");
}

/* What it does depends on its script, which is watched if it is started by its own path. */
static bool is_interpreter(const char *program) {
  return g_regex_match_simple("^((ba|da|k|z)?sh|perl|python|ruby|node|java)[0-9.]*$",
                              path_name(program), G_REGEX_RAW, 0);
}

/* What a dynamic program launches is caught in any case. */
static bool is_worth_watching(const unknown_call *self) {
  bool may_compile =
      !self->launched && !call_program_is_new(self->call) && !is_interpreter(self->call->program);
  bool may_need_shims = self->launched && self->is_static;
  return self->call->current.trial->census && (may_compile || may_need_shims) &&
         asks_for_code(self->compile);
}

static bool made_code(const unknown_call *self, const watched_run *ran) {
  const command *compile = self->compile;
  if (ran->status != 0 || !ran->wrote_output)
    return false;
  /* A checker is given the flags of a compile, which may be running at the same time. */
  g_autofree char *output = path_absolute(compile->output);
  g_autofree char *producer = producers_find(self->call->folder, bytes_of(output));
  return !producer && (compile->links ? file_is_elf(output) : link_objects_is_object(output));
}

/* A caught_run_fn, so that the shims have the watcher's variable. */
static int run_with_shims(const tool_call *call, G_GNUC_UNUSED char *const *argv) {
  g_autofree char *search = g_strdup(getenv("PATH"));
  g_autoptr(GPtrArray) arguments = shim_hand_out(call);
  int status = call_run_silently(call, (char **)arguments->pdata);
  if (search)
    setenv("PATH", search, 1);
  return status;
}

static bool is_caught_with_shims(const unknown_call *self) {
  watched_run ran =
      caught_watch(self->call, self->call->argv, self->compile->output, run_with_shims);
  return ran.status == 0 && ran.caught & CAUGHT_COMPILE;
}

/* Shims go only to a program that has made code unseen, so that no other can pass their paths on to
 * the build's files. */
static program_conduct find_conduct(const unknown_call *self, const watched_run *ran) {
  if (ran->caught & CAUGHT_COMPILE)
    return CONDUCT_LAUNCHES;
  if (!made_code(self, ran))
    return CONDUCT_UNKNOWN;
  if (self->is_static && is_caught_with_shims(self))
    return CONDUCT_NEEDS_SHIMS;
  return self->launched ? CONDUCT_LAUNCHES : CONDUCT_COMPILES;
}

static int watch(const unknown_call *self) {
  tool_call *call = self->call;
  watched_run ran = caught_watch(call, call->argv, self->compile->output, call_run);
  program_conduct seen = find_conduct(self, &ran);
  /* Another job may have been the first to see it. */
  program_conduct noted = seen ? recognise_note_conduct(call->program, call->folder, seen)
                               : recognise_conduct(call->program, call->folder);
  if (noted == CONDUCT_COMPILES) {
    family_set_tool(call, recognise_program(call->program, call->folder));
    return compile_intercept(call, NULL);
  }
  /* The shims were in vain, and that run may have spoilt the output. */
  if (seen == CONDUCT_LAUNCHES && !(ran.caught & CAUGHT_COMPILE))
    return call_run_silently(call, call->argv);
  return ran.status;
}

int unknown_program_run(tool_call *self) {
  if (getenv(ENV_JOB))
    call_pass_on(self, self->argv);
  unknown_call work = {self, tool_form(self->program) == FORM_STATIC,
                       shim_find_launched(self->argv), NULL};
  bool is_cc_like = tool_is_called_like_compiler(self->argv + work.launched);
  program_conduct conduct = recognise_conduct(self->program, self->folder);
  if ((is_cc_like && conduct == CONDUCT_NEEDS_SHIMS) ||
      (work.is_static && static_programs_get_shims(self->folder)))
    call_pass_on(self, (char **)shim_hand_out(self)->pdata);
  if (work.is_static && self->current.trial->census && !self->current.trial->testing)
    static_programs_note(self->folder, self->program);
  if (!is_cc_like || conduct != CONDUCT_UNKNOWN)
    call_pass_on(self, self->argv);
  g_autoptr(command) compile =
      family_read_command(family_of_tool(tool_named(ANY_CC)), self->argv + work.launched);
  work.compile = compile;
  if (!is_worth_watching(&work))
    call_pass_on(self, self->argv);
  return watch(&work);
}
