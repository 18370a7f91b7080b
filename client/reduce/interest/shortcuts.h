/* Makes a recipe's builds cheaper, for the thousands of tries. The user's program is always tested
 * without these. */
#ifndef CLIENT_REDUCE_INTEREST_SHORTCUTS_H
#define CLIENT_REDUCE_INTEREST_SHORTCUTS_H

#include "client/reduce/interest/recipe.h"

/* Has each link start the quickest linker directly, and not through a driver that takes longer to
 * start than the link does. A link that optimizes stays as it is. `folder` is for scratch. */
void shortcuts_link_directly(interest_recipe *recipe, const char *folder);

/* Precompiles the C++ headers at the top of `text` for each check, unless `store` has them. */
void shortcuts_precompile(const interest_recipe *recipe, const char *text, const char *store);
/* Has the checks use those that `store` has for this text. */
void shortcuts_use_precompiled(interest_recipe *recipe, const char *text, const char *store);

#endif
