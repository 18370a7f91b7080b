#include "client/ctl/report/pass_replay.h"

#include "client/compiler/stock_flags.h"

enum { STATUS_SIGNAL = 128 };

typedef struct replay_search {
  const step_dump *dump;
  const PB(Culprit) *culprit;
  const stock_replay_operations *family;
  stock_dumped_step step;
  /* How a command in the draft's folder names the step's input. */
  const char *input_argument;
  /* Comparable code. `output` is NULL if the step never ended. */
  const char *input, *output;
} replay_search;

static program_run run_tool(bundle_draft *draft, const char *program, const char *arguments) {
  g_auto(GStrv) words =
      flags_split(draft_printf(draft, "%s %s", draft_quote(draft, program), arguments));
  g_autoptr(GPtrArray) argv = arguments_copy(words);
  program_run result;
  draft_run(draft, argv, NULL, NULL, &result);
  return result;
}

static const char *run_tool_for_family(const char *program, const char *arguments, void *draft) {
  return run_tool(draft, program, arguments).output;
}

static const char *read_code(const replay_search *self, const char *path) {
  return draft_keep(self->dump->draft, self->family->comparable_code(&self->step, path));
}

static bool fails_like_the_compiler(const PB(Culprit) *culprit, const process_result *ran) {
  if (ran->timed_out)
    return culprit->kind == PB_(CULPRIT__KIND__KIND_HANG);
  return culprit->kind == PB_(CULPRIT__KIND__KIND_CRASH) && ran->status > STATUS_SIGNAL;
}

static replay_result judge(const replay_search *self, const process_result *ran,
                           const char *output_path) {
  if (fails_like_the_compiler(self->culprit, ran))
    return REPLAY_MATCHES;
  if (process_failed(ran))
    return REPLAY_FAILS;
  const char *code = read_code(self, output_path);
  if (g_strcmp0(code, self->output) == 0)
    return REPLAY_MATCHES;
  return g_str_equal(code, self->input) ? REPLAY_CHANGES_NOTHING : REPLAY_DIFFERS;
}

static pass_replay try_command(const replay_search *self, const stock_replay_command *candidate) {
  bundle_draft *draft = self->dump->draft;
  const char *output_path = draft_scratch(draft, "");
  program_run run = run_tool(draft, candidate->program,
                             draft_printf(draft, "%s %s -o %s", candidate->options,
                                          self->input_argument, draft_quote(draft, output_path)));
  return (pass_replay){.program = draft_keep(draft, g_strdup(candidate->program)),
                       .options = draft_keep(draft, g_strdup(candidate->options)),
                       .result = judge(self, &run.ran, output_path),
                       .output = run.output};
}

static void write_script(const pass_replay *self, const step_dump *dump) {
  bundle_draft *draft = dump->draft;
  draft_write(draft, "replay.sh",
              draft_printf(draft,
                           "#!/bin/sh\n"
                           "# Runs the culprit's pass alone, and prints the result. TOOL names "
                           "another %s.\n"
                           "tool=%s\n"
                           "exec \"${TOOL:-$tool}\" %s \"$(dirname -- \"$0\")/%s\" -o - \"$@\"\n",
                           dump->stock.replay->tools, draft_quote(draft, self->program),
                           self->options, dump->input));
}

/* Returns the best attempt. */
static pass_replay try_commands(replay_search *self, const GPtrArray *commands) {
  self->input = read_code(self, self->step.input);
  self->output = self->step.output ? read_code(self, self->step.output) : NULL;
  pass_replay best = {0};
  for (guint i = 0; i < commands->len && best.result != REPLAY_MATCHES; i++) {
    pass_replay tried = try_command(self, commands->pdata[i]);
    if (!best.program || tried.result > best.result)
      best = tried;
  }
  return best;
}

static pass_replay try_whole_module(replay_search *self, const GPtrArray *commands) {
  self->step.input = self->dump->whole_input_path;
  self->step.output = self->dump->whole_output_path;
  self->input_argument = draft_quote(self->dump->draft, self->step.input);
  return try_commands(self, commands);
}

void pass_replay_find(pass_replay *self, step_dump *dump, const PB(Culprit) *culprit) {
  bundle_draft *draft = dump->draft;
  if (!dump->stock.replay || !dump->input)
    return;
  replay_search search = {.dump = dump,
                          .culprit = culprit,
                          .family = dump->stock.replay,
                          .input_argument = dump->input,
                          .step = {.id = culprit->step->id,
                                   .pass_file = dump->pass_file,
                                   .input = draft_path(draft, dump->input),
                                   .output = dump->output_path,
                                   .compiler = dump->compile ? dump->compile->program : NULL,
                                   .run_tool = run_tool_for_family,
                                   .run_tool_data = draft}};
  g_autoptr(GPtrArray) commands = stock_replay_commands_new();
  g_autofree char *why_not = search.family->list_commands(&search.step, commands);
  if (why_not) {
    draft_note(draft, "The step is not replayed: %s.", why_not);
    return;
  }
  *self = try_commands(&search, commands);
  if (self->result != REPLAY_MATCHES && dump->whole_input_path) {
    pass_replay whole = try_whole_module(&search, commands);
    if (whole.result == REPLAY_MATCHES) {
      *self = whole;
      step_dump_widen_input(dump);
    }
  }
  if (self->result == REPLAY_MATCHES)
    write_script(self, dump);
}
