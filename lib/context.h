/* The members of a bisect_context. Nothing in it but the atomic `spare` changes once it is set up,
 * which is why threads share it without a lock. The exception is the trial of a process that
 * resumes from a checkpoint, which has one thread. */
#ifndef LIB_CONTEXT_H
#define LIB_CONTEXT_H

#include "lib/bisect.h"
#include "lib/channel/channel.h"

/* Each string is NULL where the environment gives none. */
struct bisect_context {
  char *trial;
  char *server;
  char *trial_file;
  /* Only outside any trial. */
  char *plan_file;
  /* Why the session that the environment names cannot be joined. */
  char *problem;
  char *job;
  char *source;
  char *compiler;
  bisect_log_fn *log;
  void *log_data;
  /* Kept between single calls, so that a tool that makes thousands connects once. */
  _Atomic(channel *) spare;
};

/* Tells the log callback and the driver, in one line with control characters escaped. Returns
 * `error`. */
int context_fail(const bisect_context *self, bisect_error error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
int context_out_of_memory(const bisect_context *self);

/* Returns 0, or tells of the context's `problem` and returns its error. */
int context_check(const bisect_context *self);

/* The error that a channel's failed call amounts to. */
bisect_error context_error_of(const channel *failed, rpc_code code);

/* Makes a call that belongs to no pipeline. Returns 0, or an error, told as being about `subject`.
 */
int context_call(bisect_context *self, const char *subject, const char *method,
                 const ProtobufCMessage *request, ProtobufCMessage **response);

/* Returns the key of the pipeline that a caller names `key`, for free, or NULL when out of memory.
 * `key` may be NULL if there is a job. */
char *context_pipeline_key(const bisect_context *self, const char *key);

/* A long key must not crowd the reason out of a message. */
enum { SHOWN_KEY_BYTES = 400 };

#endif
