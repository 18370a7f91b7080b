/* A process that stands between bisectctl and a command, so that nothing the command starts
 * outlives it, or outlives bisectctl, even after kill -9. */
#ifndef CLIENT_CTL_BASE_SUPERVISOR_H
#define CLIENT_CTL_BASE_SUPERVISOR_H

/* Call it in a new child. It runs the command with `output` and `errors` as its standard streams,
 * and exits with its status, or 128 plus its signal, once all its descendants are gone. A byte on
 * `lifeline` is a signal to stop them with; its closing means SIGTERM. `folder` may be NULL. */
_Noreturn void supervisor_run(const char *program, char *const *argv, char *const *environment,
                              const char *folder, int output, int errors, int lifeline);

#endif
