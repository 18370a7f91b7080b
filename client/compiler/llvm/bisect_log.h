/* Reads the lines that LLVM prints under -opt-bisect-limit, and names each step as the adapter
 * does.
 */
#ifndef CLIENT_COMPILER_LLVM_BISECT_LOG_H
#define CLIENT_COMPILER_LLVM_BISECT_LOG_H

#include "lib/bisect.h"
#include "lib/support/message.h"

/* What is lost if the stock limit skips a pass. */
typedef enum pass_need {
  PASS_OPTIONAL,
  /* Told to skip, it takes its -O0 form. */
  PASS_DOWNGRADABLE,
  /* An optimization, but without it ThinLTO may leave references to symbols that it has dropped. */
  PASS_NEEDED_TO_LINK,
  /* -O0 has it, and without it some code does not build. */
  PASS_NEEDED_TO_BUILD,
  /* -O0 has it, and without it the program may build and do something else. */
  PASS_INSTRUMENTS,
} pass_need;

typedef struct logged_step {
  /* The log owns these. `symbol` may be NULL. */
  const char *pass;
  const char *symbol;
  bisect_unit unit;
  pass_need need;
  /* The legacy pass manager has asked, as it does in code generation. */
  bool back_end;
  bool ran;
  /* It is stack coloring, and instruction selection has left lifetime markers for it. */
  bool drops_markers;
  PB(Change) change;
} logged_step;

typedef struct bisect_log bisect_log;

bisect_log *bisect_log_new(void);
void bisect_log_free(bisect_log *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bisect_log, bisect_log_free)

/* Returns whether the line is a step's, and adds the step if so. */
bool bisect_log_read(bisect_log *self, bytes line);

/* Takes any other line of a run with -print-changed, and sets `change` from those that tell it. */
void bisect_log_read_dump(bisect_log *self, bytes line);

guint bisect_log_count(const bisect_log *self);
/* By its stock number, from 1. The pointer is valid until the next line. A loop in the back end
 * gets its symbol only with a later line. */
logged_step *bisect_log_step(const bisect_log *self, guint number);

/* False if several processes or threads have written to it. */
bool bisect_log_is_in_order(const bisect_log *self);

#endif
