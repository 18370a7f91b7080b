/* Writes the statements that show what a replayed call has computed. None shows an address or
 * padding, since those may differ between two correct compiles. */
#ifndef CLIENT_REDUCE_REPLAY_OBSERVE_H
#define CLIENT_REDUCE_REPLAY_OBSERVE_H

#include "client/reduce/replay/setup.h"

typedef enum observe_reach {
  /* Only where the call was seen to go wrong. */
  OBSERVE_WRONG,
  /* Also what else it wrote. */
  OBSERVE_WRITTEN,
  /* Also what the result and the outcalls' arguments point to. */
  OBSERVE_POINTED,
} observe_reach;

typedef struct call_observer {
  replay_writer *writer;
  call_setup *setup;
  observe_reach reach;
  /* Of strings. */
  GPtrArray *statements;
} call_observer;

/* Returns whether the wrong output is among what it observes. */
bool observe_outputs(const call_observer *self);
/* Observes a value that was not recorded, such as the result, by its type alone. */
void observe_value(const call_observer *self, const shape *form, const char *path);

#endif
