#include "lib/context.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/common/client_config.h"
#include "lib/common/variables.h"
#include "lib/lone_plan.h"
#include "lib/trial_file.h"

enum { MESSAGE_BYTES = 2048, ESCAPE_BYTES = sizeof "\\x00" - 1 };

static const char *setting(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

/* `text` may be NULL. This and the next four return false only when out of memory: settings that
 * cannot be used become the context's `problem`. */
static bool keep(char **copy, const char *text) { return !text || (*copy = strdup(text)); }

static __attribute__((format(printf, 2, 3))) bool note_problem(bisect_context *self,
                                                               const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&self->problem, format, arguments) < 0)
    self->problem = NULL;
  va_end(arguments);
  return self->problem != NULL;
}

static bool read_trial_file(bisect_context *self) {
  trial_file file;
  if (!trial_file_read(&file, self->trial_file))
    return note_problem(self,
                        "cannot use the trial file %s: %s; unset " ENV_TRIAL_FILE
                        " to work outside a session",
                        self->trial_file, file.problem);
  return keep(&self->trial, file.trial) && keep(&self->server, file.server);
}

/* A worker gets only the trial's id with its job, so its own configuration names the daemon. */
static bool find_server(bisect_context *self, const char *trial) {
  client_config config;
  bool enough_memory;
  if (!client_config_read(&config))
    enough_memory = note_problem(self, "%s", config.problem);
  else if (config.server)
    enough_memory = keep(&self->trial, trial) && keep(&self->server, config.server);
  else if (self->trial_file)
    enough_memory = read_trial_file(self);
  else
    enough_memory = note_problem(self, ENV_TRIAL " is set but no daemon is named; set " ENV_SERVER
                                                 ", or server in the client configuration");
  client_config_clear(&config);
  return enough_memory;
}

static bool find_trial(bisect_context *self) {
  const char *trial = setting(ENV_TRIAL);
  const char *server = setting(ENV_SERVER);
  if (trial && server)
    return keep(&self->trial, trial) && keep(&self->server, server);
  if (trial)
    return find_server(self, trial);
  return self->trial_file ? read_trial_file(self) : keep(&self->plan_file, setting(ENV_PLAN_FILE));
}

static bool copy_environment(bisect_context *self) {
  return keep(&self->trial_file, setting(ENV_TRIAL_FILE)) && keep(&self->job, setting(ENV_JOB)) &&
         keep(&self->source, setting(ENV_SOURCE)) && keep(&self->compiler, setting(ENV_COMPILER));
}

bisect_context *bisect_context_new(void) {
  bisect_context *self = calloc(1, sizeof *self);
  if (self && copy_environment(self) && find_trial(self))
    return self;
  bisect_context_free(self);
  return NULL;
}

void bisect_context_free(bisect_context *context) {
  if (!context)
    return;
  channel_free(context->spare);
  free(context->trial);
  free(context->server);
  free(context->trial_file);
  free(context->plan_file);
  free(context->problem);
  free(context->job);
  free(context->source);
  free(context->compiler);
  free(context);
}

void bisect_context_set_log(bisect_context *context, bisect_log_fn *log, void *data) {
  if (!context)
    return;
  context->log = log;
  context->log_data = data;
}

/* A refused trial file counts, so that the caller goes on to open a pipeline and hears of it. */
bool bisect_context_in_session(const bisect_context *context) {
  return context && (context->trial || context->plan_file || context->problem);
}

static bool is_c1_control(const unsigned char *text) {
  return text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0;
}

/* `line` has room for every byte of `text` to be escaped. */
static void escape_controls(const char *text, char *line) {
  bool in_c1_control = false;
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    if (*at < ' ' || *at == 0x7f || in_c1_control || is_c1_control(at))
      line += snprintf(line, ESCAPE_BYTES + 1, "\\x%02x", *at);
    else
      *line++ = (char)*at;
    in_c1_control = is_c1_control(at);
  }
  *line = '\0';
}

int context_fail(const bisect_context *self, bisect_error error, const char *format, ...) {
  char text[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  char line[MESSAGE_BYTES * ESCAPE_BYTES];
  escape_controls(text, line);
  /* A compiler's log callback may not return, so the driver is told first. */
  if (self->trial_file && bisect_context_in_session(self))
    trial_file_add_fault(self->trial_file, line);
  if (self->log)
    self->log(self->log_data, line);
  return error;
}

int context_out_of_memory(const bisect_context *self) {
  return context_fail(self, BISECT_ERROR_MEMORY, "%s", bisect_strerror(BISECT_ERROR_MEMORY));
}

int context_check(const bisect_context *self) {
  return self->problem ? context_fail(self, BISECT_ERROR_CONFIGURATION, "%s", self->problem) : 0;
}

bisect_error context_error_of(const channel *failed, rpc_code code) {
  if (channel_misconfigured(failed))
    return BISECT_ERROR_CONFIGURATION;
  return code == RPC_UNAVAILABLE ? BISECT_ERROR_UNREACHABLE : BISECT_ERROR_REFUSED;
}

int context_call(bisect_context *self, const char *subject, const char *method,
                 const ProtobufCMessage *request, ProtobufCMessage **response) {
  channel *to_daemon = atomic_exchange(&self->spare, NULL);
  if (!to_daemon)
    to_daemon = channel_new(self->server);
  if (!to_daemon)
    return context_out_of_memory(self);
  rpc_code code = channel_call(to_daemon, method, request, response);
  int error = 0;
  if (code != RPC_OK)
    error = context_fail(self, context_error_of(to_daemon, code), "%.*s: %s", SHOWN_KEY_BYTES,
                         subject, channel_error(to_daemon));
  channel_free(atomic_exchange(&self->spare, to_daemon));
  return error;
}

char *context_pipeline_key(const bisect_context *self, const char *key) {
  char *joined;
  if (!self->job || !key)
    return strdup(self->job ? self->job : key);
  return asprintf(&joined, "%s: %s", self->job, key) < 0 ? NULL : joined;
}

const char *bisect_strerror(int error) {
  switch (error) {
  case BISECT_ERROR_ARGUMENT:
    return "invalid argument";
  case BISECT_ERROR_MEMORY:
    return "out of memory";
  case BISECT_ERROR_CONFIGURATION:
    return "the session's settings cannot be used";
  case BISECT_ERROR_UNREACHABLE:
    return "the daemon cannot be reached";
  case BISECT_ERROR_REFUSED:
    return "the request was refused";
  default:
    return error < 0 ? "unknown error" : "no error";
  }
}
