/* The wrapper on a distcc worker, where its administrator has linked it under compilers' names.
 *
 * A job that belongs to a trial has a ticket among its arguments. The worker searches its compiler
 * in the ticket's way, and reaches the daemon by its own client configuration. On standard error it
 * answers with the compiler that it ran, the files of its own that the compile read, and the marks
 * of the warnings that it gave. */
#ifndef CLIENT_WRAPPER_WORKER_H
#define CLIENT_WRAPPER_WORKER_H

#include "client/job/call.h"
#include "client/shared/command.h"

/* Begins the worker's answer, a line that goes on with such as "clang 19.1.7". */
#define WORKER_ANSWER "bisectd worker: "

/* Begins a line that says why the worker cannot take the ticket's way. The output is then empty. */
#define WORKER_DECLINES "bisectd worker declines: "

/* Returns whether a line of a compile's messages is the worker's own. A file that it read is added
 * to `files`, for g_free, unless that is NULL. Warnings are noted as if they had been given here.
 */
bool worker_take_report(const char *line, GPtrArray *files);

/* If the call has a ticket, this runs the compiler as that says, and does not return. */
void worker_take_ticket(const tool_call *self);

/* Returns the real compiler of that name or path, for g_free, or NULL. Links to caches, to distcc
 * and to the wrapper are passed over. */
char *worker_find_compiler(const char *name);

/* Runs the compiler that the wrapper was called as. */
_Noreturn void worker_main(char **argv);

#endif
