/* Defines the functions that a replayed call uses and the source lacks. They are weak, so that the
 * optimizer knows as little about them as it did in the real build. */
#ifndef CLIENT_REDUCE_REPLAY_OUTCALLS_H
#define CLIENT_REDUCE_REPLAY_OUTCALLS_H

#include "client/reduce/replay/observe.h"

/* They go before the writer's definitions, and after them. */
typedef struct outcall_texts {
  const char *declarations, *definitions;
} outcall_texts;

/* Defines each function that was called, to give its recorded results and make its recorded
 * changes in turn, and also the writer's made-up classes. The functions observe their arguments if
 * the call may go wrong there. */
outcall_texts outcalls_define(const call_observer *observer);

/* Returns definitions for an array of CXCursor with what the slice lacks, as far as the writer has
 * none yet. Those functions never ran, so they trap. */
const char *outcalls_complete(replay_writer *writer, const GArray *undefined);

/* Declares the stand-ins for the system's functions in a slice's text, before their first use. */
void outcalls_declare(replay_writer *writer, GString *slice);

#endif
