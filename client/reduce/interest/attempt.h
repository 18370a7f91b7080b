/* Builds a candidate in the way of one check, and runs it. */
#ifndef CLIENT_REDUCE_INTEREST_ATTEMPT_H
#define CLIENT_REDUCE_INTEREST_ATTEMPT_H

#include "client/reduce/interest/recipe.h"
#include "client/reduce/interest/sandbox.h"

typedef enum attempt_stage {
  ATTEMPT_COMPILE,
  ATTEMPT_LINK,
  ATTEMPT_BUILT,
  ATTEMPT_RAN
} attempt_stage;

typedef struct check_attempt {
  const recipe_check *check;
  const char *folder;
  /* The command that failed, or how far it has come. */
  attempt_stage stage;
  sandbox_result compiled, linked, ran;
  /* A bit for each Promise that the run was seen to break. */
  uint64_t promises;
} check_attempt;

/* The candidate is in `folder`. These return whether the stage succeeded. */
bool attempt_compile(check_attempt *self, const recipe_check *check, const char *folder);
bool attempt_link(check_attempt *self);
/* It may be called again. */
void attempt_run(check_attempt *self);
void attempt_clear(check_attempt *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(check_attempt, attempt_clear)

/* Returns the names of the compile's warnings that hint at undefined or mangled code, in an array
 * that owns them. */
GPtrArray *attempt_warnings(const check_attempt *self);

/* Whether both ran, and ended alike with the same observations. */
bool attempt_same_result(const check_attempt *a, const check_attempt *b);

/* Returns the run of the linker, or else of the compiler. */
const sandbox_result *attempt_last_tool(const check_attempt *self);
/* Says why it was not built, in words that follow "it", for g_free. */
char *attempt_describe_failure(const check_attempt *self);

#endif
