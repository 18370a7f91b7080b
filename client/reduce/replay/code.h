/* The part of the source that a replay needs, changed so that its objects can be made. */
#ifndef CLIENT_REDUCE_REPLAY_CODE_H
#define CLIENT_REDUCE_REPLAY_CODE_H

#include "client/reduce/replay/writer.h"
#include "client/reduce/source/slice.h"

/* What the source's own `main` is called. */
#define CODE_OLD_MAIN "program_main"

typedef struct code_manner {
  /* Functions and constructors that never ran stay whole. */
  bool keeps_all;
  bool forbids_inlining;
  /* As for slice_make. */
  bool marks_shared;
} code_manner;

/* Says in the shapes of the writer's classes how their objects can be made. */
void code_classify(const replay_writer *writer, code_manner manner);

source_slice code_slice(replay_writer *writer, code_manner manner);

/* The system's functions cannot be defined again, so the slice calls others in the place of those
 * that are outcalls. Returns the other's name, or NULL. */
const char *code_stand_in(replay_writer *writer, CXCursor callee);

#endif
