/* The wrapper on a distcc worker, where its administrator has linked it under compilers' names.
 *
 * A job that belongs to a trial has a ticket among its arguments, with the trial's id and the job's
 * key and nothing else. The worker adds its own adapter, reaches the daemon by its own client
 * configuration, and answers on standard error with the compiler that it ran. */
#ifndef BISECT_WORKER_H
#define BISECT_WORKER_H

#include "shared/command.h"
#include "wrapper/call.h"

/* Begins the worker's answer, a line that goes on with such as "clang 19.1.7". */
#define WORKER_ANSWER "bisectd worker: "

/* Returns the argument, for g_free. A stock compiler accepts it. */
char *worker_ticket(const char *trial, bytes key);

/* Becomes the compiler with the adapter, if the call has a ticket. */
void worker_take_ticket(const call *self, const command *compile);

/* Runs the compiler that the wrapper was called as. */
_Noreturn void worker_main(char **argv);

#endif
