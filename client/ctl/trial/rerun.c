#include "client/ctl/trial/rerun.h"

#include <signal.h>
#include <sysexits.h>
#include <unistd.h>

#include "client/ctl/base/capture.h"
#include "client/ctl/tree/environment.h"
#include "client/shared/inputs.h"
#include "client/shared/install.h"
#include "client/shared/preload_variables.h"
#include "lib/common/variables.h"

const compiler_family *rerun_family(const build_job *compile) {
  const Tree__Compiler *compiler = compile->command->compiler;
  return compiler ? family_of_compiler(compiler->name) : NULL;
}

command *rerun_command(const build_job *compile) {
  const Tree__Command *line = compile->command;
  g_auto(GStrv) argv = g_new0(char *, line->n_arguments + 1);
  for (size_t i = 0; i < line->n_arguments; i++)
    argv[i] = bytes_to_text(line->arguments[i]);
  return family_read_command(rerun_family(compile), argv);
}

bool rerun_has_input(const work_tree *tree, const build_job *compile) {
  /* A compile that was cut short has no list of inputs, and no later trial has changed them. */
  if (!compile->census->input_digest.len)
    return true;
  g_autoptr(command) parsed = rerun_command(compile);
  AUTO_MESSAGE Tree__Inputs *inputs = inputs_load(tree->folder, compile->key);
  if (!inputs)
    return false;
  digest input;
  inputs_digest(parsed, inputs, &input);
  return digest_equal(inputs_digest_for_record(parsed, inputs, input),
                      digest_from_bytes(compile->census->input_digest));
}

static bool can_follow_plan(const build_job *job) {
  bool has_command = job->kind == TREE__RECORD__KIND__COMPILE && job->census && job->command &&
                     job->command->n_arguments;
  const compiler_family *family = has_command ? rerun_family(job) : NULL;
  return family && (job->command->compiler->way || family->apply_plan);
}

const build_job *rerun_find(const local_trial *self) {
  const build_job *found = jobs_find(self->tree->jobs, self->record->only_job);
  if (!found || !can_follow_plan(found))
    return NULL;
  g_autoptr(command) compile = rerun_command(found);
  g_autofree char *source = bytes_to_text(found->census->source);
  /* Only the main output is set aside. Any other file that it wrote would land in the user's tree.
   */
  if (compile->kind != COMMAND_COMPILE || compile->unsavable || source[0] != '/' ||
      !g_file_test(source, G_FILE_TEST_IS_REGULAR))
    return NULL;
  return rerun_has_input(self->tree, found) ? found : NULL;
}

static char **set_bytes(char **environment, const char *name, bytes value) {
  g_autofree char *text = bytes_to_text(value);
  return g_environ_setenv(environment, name, text, TRUE);
}

char **rerun_stock_environment(const build_job *compile) {
  char **environment = environment_outside();
  for (size_t i = 0; i < compile->command->n_environment; i++) {
    g_autofree char *entry = bytes_to_text(compile->command->environment[i]);
    g_auto(GStrv) pair = g_strsplit(entry, "=", 2);
    if (pair[0] && pair[1])
      environment = g_environ_setenv(environment, pair[0], pair[1], TRUE);
  }
  return set_bytes(environment, "PWD", compile->command->folder);
}

char **rerun_environment(const local_trial *self, const build_job *compile) {
  char **environment = environment_add(rerun_stock_environment(compile), self->variables);
  g_autofree char *source = bytes_to_text(compile->census->source);
  g_autofree char *shown = tree_show(self->tree, source);
  environment = set_bytes(environment, ENV_TRIAL, bytes_of(self->record->id));
  environment = set_bytes(environment, ENV_SERVER, bytes_of(self->daemon->address));
  environment = set_bytes(environment, ENV_JOB, bytes_of(compile->key));
  environment = set_bytes(environment, ENV_SOURCE, bytes_of(shown));
  return set_bytes(environment, ENV_COMPILER, compile->command->compiler->name);
}

char *rerun_apply_plan(const local_trial *self, const build_job *compile, GPtrArray *arguments,
                       char ***environment) {
  const Tree__Compiler *compiler = compile->command->compiler;
  char *program = bytes_to_text(compile->command->program);
  if (compiler->adapter.len) {
    g_autoptr(command) parsed =
        family_read_command(rerun_family(compile), (char **)arguments->pdata);
    rerun_family(compile)->apply_plan(parsed, arguments, compiler);
    return program;
  }
  g_autoptr(GBytes) packed = message_pack(compiler);
  g_autofree char *text = g_base64_encode(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
  g_autofree char *request = g_strconcat(text, ":", self->tree->folder, NULL);
  *environment = g_environ_setenv(*environment, ENV_ALONE, request, TRUE);
  g_ptr_array_insert(arguments, 0, program);
  g_ptr_array_insert(arguments, 0, install_wrapper());
  return install_wrapper();
}

bool rerun_compile(const local_trial *self, const build_job *compile, process_spec how,
                   process_result *ran, GError **error) {
  g_autoptr(command) parsed = rerun_command(compile);
  g_autoptr(GPtrArray) arguments = command_select(parsed, ROLE_FLAG | ROLE_SOURCE | ROLE_LINK);
  g_autofree char *output =
      g_strdup_printf("%s/scratch/%d-%s", self->tree->folder, getpid(), path_name(parsed->output));
  g_ptr_array_add(arguments, g_strdup("-o"));
  g_ptr_array_add(arguments, g_strdup(output));

  g_autofree char *folder = bytes_to_text(compile->command->folder);
  g_autofree char *log_path = local_trial_log_path(self, "build");
  g_auto(GStrv) environment = rerun_environment(self, compile);
  g_autofree char *program = rerun_apply_plan(self, compile, arguments, &environment);
  how.program = program;
  how.arguments = arguments;
  how.folder = folder;
  how.environment = environment;
  how.log_path = log_path;
  /* The adapter answers this signal by naming the pass that is running. */
  how.timeout_signal = compile->command->compiler->adapter.len ? SIGABRT : SIGTERM;
  bool done = process_run(&how, ran, error);
  unlink(output);
  if (done && !ran->timed_out && ran->status == EX_TEMPFAIL) {
    done = error_set(error, "a compile could not take part in the trial, so there is no verdict");
    capture_quote(log_path, error);
  }
  return done;
}
