#include "context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/environment.h"
#include "trial_file.h"

enum { MESSAGE_BYTES = 2048, ESCAPE_BYTES = sizeof "\\x00" - 1 };

static const char *setting(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static bool keep(char **copy, const char *text) { return !text || (*copy = strdup(text)); }

static bool find_trial(bisect_context *self) {
  const char *trial = setting(ENV_TRIAL);
  const char *server = setting(ENV_SERVER);
  if (trial && server)
    return keep(&self->trial, trial) && keep(&self->server, server);
  if (!self->trial_file)
    return true;
  trial_file file;
  if (!trial_file_read(&file, self->trial_file))
    return keep(&self->problem, file.problem);
  return keep(&self->trial, file.trial) && keep(&self->server, file.server);
}

bisect_context *bisect_context_new(void) {
  bisect_context *self = calloc(1, sizeof *self);
  if (self && keep(&self->trial_file, setting(ENV_TRIAL_FILE)) &&
      keep(&self->job, setting(ENV_JOB)) && keep(&self->source, setting(ENV_SOURCE)) &&
      keep(&self->compiler, setting(ENV_COMPILER)) && find_trial(self))
    return self;
  bisect_context_free(self);
  return NULL;
}

void bisect_context_free(bisect_context *context) {
  if (!context)
    return;
  free(context->trial);
  free(context->server);
  free(context->trial_file);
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
  return context && (context->trial || context->problem);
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
  /* The driver comes first, because a compiler's log callback may not return. */
  if (self->trial_file && bisect_context_in_session(self))
    trial_file_add_fault(self->trial_file, line);
  if (self->log)
    self->log(self->log_data, line);
  return error;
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
