/* Tries the stock options that a result would give, before it gives them.
 *
 * The stock compiler compiles the culprit's file aside with the options, and the adapter compiles
 * it under the plan that they stand for, which the search has tested. Equal objects share that
 * verdict. Only an object that differs is built into the program and tested.
 *
 * Where the search held other files and the whole build may fail for them, so do those trials.
 *
 * Where a diagnosis has left the compiler's fault without a cure, it also looks for one in the same
 * way, with at most one more trial. */
#ifndef CLIENT_CTL_DIAGNOSE_STOCK_CHECK_H
#define CLIENT_CTL_DIAGNOSE_STOCK_CHECK_H

#include "client/ctl/driver/driver.h"

/* Call it once the search has concluded. Afterwards the tree needs putting back, as after a search.
 * Options that cannot be checked stay untried, so it fails only if it is interrupted. */
bool stock_check_result(driver *work, GError **error);

#endif
