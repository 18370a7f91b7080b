/* Writes one candidate that makes a recorded call. */
#ifndef CLIENT_REDUCE_REPLAY_PROGRAM_H
#define CLIENT_REDUCE_REPLAY_PROGRAM_H

#include "client/reduce/replay/observe.h"

typedef enum call_style {
  CALL_PLAINLY,
  /* The optimizer cannot see which function is called, so it is compiled as for any caller. */
  CALL_BY_POINTER,
  /* It is not inlined, but may be specialized: for all its arguments, or for none of the numbers.
   */
  CALL_WITH_CONSTANTS,
  CALL_WITH_VARIABLES,
} call_style;

typedef struct program_manner {
  call_style style;
  observe_reach reach;
  /* Functions that never ran keep their bodies. */
  bool keeps_all;
  /* As for cut_new. */
  uint64_t limit;
} program_manner;

/* `reserved` is from writer_reserved_names. Returns the text, for g_free. */
char *program_write(const call_scene *scene, const object_set *objects, GHashTable *reserved,
                    program_manner manner);

#endif
