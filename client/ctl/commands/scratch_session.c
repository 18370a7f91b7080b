#include "client/ctl/commands/scratch_session.h"

#include "client/ctl/base/capture.h"
#include "client/ctl/commands/search_options.h"
#include "client/ctl/tree/environment.h"
#include "client/ctl/trial/job_plans.h"
#include "client/ctl/trial/trial_setup.h"
#include "client/shared/command.h"
#include "client/shared/notices.h"

/* A worker may have to build its adapter, which cannot be seen from here. */
enum { TIMEOUT_MS = 60000, WORKER_TIMEOUT_MS = 180000 };

static bool begin_trial(local_trial *trial, GError **error) {
  trial->tree = tree_open(trial->session, trial->daemon->address, error);
  if (!trial->tree)
    return false;
  PB(StartTrialRequest) request = PB_(START_TRIAL_REQUEST__INIT);
  AUTO_MESSAGE PB(StartTrialResponse) *reply = local_trial_start(trial, &request, error);
  if (!reply)
    return false;
  if (!trial->record)
    return error_set(error, "the daemon gave no trial for a new session");
  return trial_setup_begin(trial, error);
}

scratch_session *scratch_session_new(daemon_connection *daemon, GError **error) {
  g_autoptr(scratch_session) self = g_new0(scratch_session, 1);
  g_autofree char *name = g_strdup_printf("doctor-%08x", g_random_int());
  PB(Options) options = PB_(OPTIONS__INIT);
  process_catch_interrupts();
  self->session = search_options_create(daemon, name, &options, false, error);
  if (!self->session)
    return NULL;
  self->current = (local_trial){.daemon = daemon, .session = self->session};
  return begin_trial(&self->current, error) ? g_steal_pointer(&self) : NULL;
}

void scratch_session_free(scratch_session *self) {
  if (self->current.tree) {
    tree_remove(self->current.tree);
    tree_free(self->current.tree);
  }
  if (self->session) {
    PB(SessionRequest) request = PB_(SESSION_REQUEST__INIT);
    request.session = self->session->name;
    connection_send(self->current.daemon, "DeleteSession", &request, NULL);
  }
  local_trial_clear(&self->current);
  message_free(self->session);
  g_free(self);
}

static char **compile_environment(const local_trial *current, const char *host, GError **error) {
  char **environment = environment_for_build(current->tree, current->daemon->address, error);
  if (!environment || !host)
    return environment;
  /* With a folder of its own, distcc neither remembers a failure nor is held back by one. */
  g_autofree char *folder = tree_path(current->tree, "scratch");
  tree_empty(current->tree, "scratch");
  environment = g_environ_setenv(environment, "DISTCC_DIR", folder, TRUE);
  environment = g_environ_setenv(environment, "DISTCC_HOSTS", host, TRUE);
  return g_environ_setenv(environment, "DISTCC_FALLBACK", "0", TRUE);
}

static Tree__Compiler *identify_compiler(local_trial *current, const char *output,
                                         const process_result *ran, const char *log_path,
                                         GError **error) {
  g_autofree char *fault = trial_setup_take_fault(current);
  g_autoptr(GPtrArray) notices = notices_take(current->tree->folder);
  tree_empty(current->tree, NOTICES_FOLDER);
  tree_read_journal(current->tree);
  if (!job_plans_fetch(current, error))
    return NULL;
  const build_job *compile = jobs_find_writer(current->tree->jobs, output);
  g_autofree char *last = capture_last_lines(log_path);
  if (fault)
    error_set(error, "%s", fault);
  else if (notices->len)
    error_set(error, "%s", (const char *)notices->pdata[0]);
  else if (compile && compile->latest->why.len)
    error_set(error, "%.*s", BYTES_ARG(compile->latest->why));
  else if (process_failed(ran))
    error_set(error, "a small file does not compile:\n%s", last);
  else if (!compile || !compile->command)
    error_set(error, "it is not a compiler, or it starts one where bisectd cannot follow");
  else if (!compile->reported)
    error_set(error, "it compiles, but its steps do not reach the daemon");
  else
    return message_copy(compile->command->compiler);
  return NULL;
}

static char *spell_compile(const char *launcher, const installed_compiler *compiler,
                           const char *source, const char *output) {
  const char *words[] = {launcher, compiler->program, NULL};
  g_autoptr(GPtrArray) arguments = arguments_copy((char **)(launcher ? words : words + 1));
  g_auto(GStrv) flags = g_strsplit(compiler->sample->flags, " ", -1);
  g_ptr_array_extend_and_steal(arguments, arguments_copy(flags));
  arguments_add(arguments, source, NULL);
  arguments_add(arguments, "-o", output);
  return arguments_quote(arguments);
}

Tree__Compiler *scratch_session_compile(scratch_session *self, const char *launcher,
                                        const installed_compiler *compiler, const char *host,
                                        GError **error) {
  const char *text = compiler->sample->text;
  g_autofree char *name =
      g_strdup_printf("sample%u%s", ++self->compiles, compiler->sample->extension);
  g_autofree char *given = tree_path(self->current.tree, name);
  g_autofree char *source = path_absolute(given);
  g_autofree char *output = path_with_extension(source, ".o");
  g_autofree char *log_path = path_with_extension(source, ".log");
  g_autofree char *line = spell_compile(launcher, compiler, source, output);
  g_auto(GStrv) environment = compile_environment(&self->current, host, error);
  process_spec how = {.shell_command = line,
                      .environment = environment,
                      .log_path = log_path,
                      .timeout_ms = host ? WORKER_TIMEOUT_MS : TIMEOUT_MS};
  process_result ran;
  if (!environment || !file_publish(source, text, strlen(text), error) ||
      !process_run(&how, &ran, error))
    return NULL;
  return identify_compiler(&self->current, output, &ran, log_path, error);
}
