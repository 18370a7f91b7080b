/* The inside of a bisect_context. Nothing in it changes once it is set up, which is why threads
 * share it without a lock. */
#ifndef BISECT_CONTEXT_H
#define BISECT_CONTEXT_H

#include "bisect.h"

/* Each string is NULL where the environment gives none. */
struct bisect_context {
  char *trial;
  char *server;
  char *trial_file;
  /* Why the trial file was refused. */
  char *problem;
  char *job;
  char *source;
  char *compiler;
  bisect_log_fn *log;
  void *log_data;
};

/* Tells the log callback and the driver, in one line with control characters escaped. Returns
 * `error`. */
int context_fail(const bisect_context *self, bisect_error error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
