/* A process that stands between bisectctl and a command, so that nothing the command starts
 * outlives it, or outlives bisectctl, even after kill -9. Checkpoints alone are left to bisectctl.
 */
#ifndef CLIENT_CTL_BASE_SUPERVISOR_H
#define CLIENT_CTL_BASE_SUPERVISOR_H

#include <sys/types.h>

/* Follows a command from within its supervisor. Raising SIGTERM there stops the command. */
typedef struct supervisor_observer {
  /* The command's process waits for this to return before it executes anything. */
  void (*started)(void *context, pid_t command);
  /* Gets every result of waitpid. */
  void (*changed)(void *context, pid_t child, int wait_status);
  /* The command has not ended, and is about to be stopped. */
  void (*stopping)(void *context);
  /* All its descendants are gone. */
  void (*ended)(void *context);
  void *context;
} supervisor_observer;

/* Call it in a new child. It runs the command with `output` and `errors` as its standard streams,
 * and exits with its status, or 128 plus its signal, once all its descendants are gone. A byte on
 * `lifeline` is a signal to stop them with; its closing means SIGTERM. `folder` and `observer` may
 * be NULL. */
_Noreturn void supervisor_run(const char *program, char *const *argv, char *const *environment,
                              const char *folder, int output, int errors, int lifeline,
                              const supervisor_observer *observer);

#endif
