/* A session of one trial that is never judged, in which `doctor` tries compiles just as a build
 * would run them. */
#ifndef CLIENT_CTL_COMMANDS_SCRATCH_SESSION_H
#define CLIENT_CTL_COMMANDS_SCRATCH_SESSION_H

#include "client/ctl/base/installed_compilers.h"
#include "client/ctl/base/process.h"
#include "client/ctl/trial/local_trial.h"

typedef struct scratch_session {
  PB(Session) *session;
  local_trial current;
  unsigned compiles;
} scratch_session;

scratch_session *scratch_session_new(daemon_connection *daemon, GError **error);
/* Deletes the session and its files. */
void scratch_session_free(scratch_session *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch_session, scratch_session_free)

/* Compiles a small file, behind `launcher` and on the distcc worker `host` if those are not NULL.
 * If it took part in the trial, this returns what the wrapper knows of the compiler, as a message
 * to free. */
Tree__Compiler *scratch_session_compile(scratch_session *self, const char *launcher,
                                        const installed_compiler *compiler, const char *host,
                                        GError **error);

#endif
