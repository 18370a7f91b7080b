/* Holds a candidate against a recipe. Each error says why it is of no interest, in words that begin
 * with "it". */
#ifndef CLIENT_REDUCE_INTEREST_VERDICT_H
#define CLIENT_REDUCE_INTEREST_VERDICT_H

#include "client/reduce/interest/attempt.h"

/* Makes every check on the recipe's file in `folder`, and stops at the first that fails. */
bool verdict_reach(const interest_recipe *recipe, const char *folder, GError **error);

/* The parts of that, for settling a recipe. */

/* What can be told of a program that is to be run, without a compiler. */
bool verdict_on_text(const char *text, GError **error);
/* Whether the attempt's program may be run. */
bool verdict_on_imports(const check_attempt *attempt, GError **error);
/* Whether a finished attempt is as its check expects. `reference` is needed for a result that is to
 * be right or wrong. A wrong program is run again, since it must fail every time. */
bool verdict_on_attempt(check_attempt *attempt, const check_attempt *reference, GError **error);

#endif
