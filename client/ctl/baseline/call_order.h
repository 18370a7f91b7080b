/* Finds the expressions whose side effects the two front ends put in different orders. */
#ifndef CLIENT_CTL_BASELINE_CALL_ORDER_H
#define CLIENT_CTL_BASELINE_CALL_ORDER_H

#include "client/ctl/baseline/front_ends.h"
#include "client/ctl/baseline/notes.h"

void call_order_compare(difference_notes *notes, const front_ends *code);

#endif
