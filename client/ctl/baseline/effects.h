/* What calling each of a file's functions may read and change, with all that it calls in turn. */
#ifndef CLIENT_CTL_BASELINE_EFFECTS_H
#define CLIENT_CTL_BASELINE_EFFECTS_H

#include "client/compiler/evaluation.h"

/* Whether it matters which of two things happens first. */
typedef enum order_conflict {
  CONFLICT_NONE,
  /* By code or through a pointer that is not known. */
  CONFLICT_POSSIBLE,
  /* One changes a variable that the other uses. */
  CONFLICT_CERTAIN,
} order_conflict;

typedef struct effect_table effect_table;

/* It borrows `code`. */
effect_table *effects_new(const evaluation *code);
void effects_free(effect_table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(effect_table, effects_free)

/* Names are as in that code's operations. A function's is NULL if it is called through a pointer.
 */
order_conflict effects_between_calls(effect_table *self, const char *first, const char *second);
/* `is_changed` says that the reader also changes what it reads, as ++ does. */
order_conflict effects_on_read(effect_table *self, const evaluation_operation *call,
                               const evaluation_operation *read, bool is_changed);

#endif
