/* The arguments by which a distcc job tells a worker that it belongs to a trial. distcc does not
 * send -D or -I to a worker, but it sends -frandom-seed, which a stock compiler accepts.
 *
 *   -frandom-seed=bisectd:TRIAL:KEY:                                        with an adapter
 *   -frandom-seed=bisectd-way:TRIAL:KEY:WAY:FEATURES:LIMIT:WARNINGS:WHY     in any other way
 *   -frandom-seed=bisectd-warnings:MARKS                                    besides, under a plan
 *
 * KEY and WHY are in base 64. Release 0.1.0 knows only the first form. Its worker ignores the last
 * colon, and its driver leaves that out. */
#ifndef CLIENT_WRAPPER_TICKET_H
#define CLIENT_WRAPPER_TICKET_H

#include "client/job/call.h"

typedef struct ticket {
  char *trial;
  char *key;
  /* How the driver's machine searches this compiler: only `way`, `features`, `limit_only` and
   * `why_not` are set. A worker must do the same, or its steps would have other numbers. */
  Tree__Compiler *compiler;
  /* As in Tree__Orders. */
  bool link_failure_may_be_bug;
  /* The marks of the warnings that the job may give, or NULL if it may give any. */
  char *known_warnings;
  /* If the worker declines the job, the driver compiles it. */
  bool may_decline;
} ticket;

/* Inserts a ticket at the front of a compile's arguments, so that the build's own seed prevails. It
 * has the warnings that this process's environment allows. */
void ticket_add(GPtrArray *arguments, const Tree__Orders *trial, bytes key,
                const Tree__Compiler *compiler);

/* Takes the ticket out of the arguments. Returns NULL if there is none that can be read. */
ticket *ticket_take(GPtrArray *arguments);
void ticket_free(ticket *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ticket, ticket_free)

#endif
