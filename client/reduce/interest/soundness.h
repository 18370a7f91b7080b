/* The checks that keep a candidate defined: sanitizers, the diagnosis's checks of the program, and
 * a second compiler. Where the program is at fault, they keep its one fault and let in no other. */
#ifndef CLIENT_REDUCE_INTEREST_SOUNDNESS_H
#define CLIENT_REDUCE_INTEREST_SOUNDNESS_H

#include "client/reduce/interest/settlement.h"

/* Keeps each that can be made here, and says which cannot. Fails if the candidate fails one. */
bool soundness_settle(settlement *self, GError **error);

#endif
