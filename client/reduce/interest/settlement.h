/* A recipe while it is being settled: each check that might apply is made on the first candidate,
 * and kept if it holds. */
#ifndef CLIENT_REDUCE_INTEREST_SETTLEMENT_H
#define CLIENT_REDUCE_INTEREST_SETTLEMENT_H

#include "client/reduce/interest/attempt.h"
#include "client/reduce/interest/workbench.h"

typedef struct settlement {
  workbench *bench;
  interest_recipe *recipe;
  /* Of the draft's strings: a sentence for each check that is kept, or that cannot be made. */
  GPtrArray *sentences;
  /* Those that make it right. */
  const char *right_flags;
  /* The checks would see it if dropping a flag such as -fwrapv left the program undefined. */
  bool is_examined, is_sanitized;
  bool calls_cplusplus_library;
  /* Of the checks that are kept. */
  uint64_t slowest_compile_ms;
  check_attempt reference;
} settlement;

settlement *settlement_new(workbench *bench);
void settlement_free(settlement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(settlement, settlement_free)

/* Builds the candidate and runs it. Fails only if it may not be run. */
bool settlement_attempt(const settlement *self, const recipe_check *check, check_attempt *attempt,
                        GError **error);
/* Takes the check of an attempt that is as expected, with limits from what that has cost. */
void settlement_keep(settlement *self, recipe_check *check, const check_attempt *attempt);
/* Does both, if the check holds. Takes it either way. */
bool settlement_try(settlement *self, recipe_check *check, GError **error);

void settlement_say(settlement *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
