/* For LLVM: the reduced program as IR, with the command that shows the step at fault. */
#ifndef CLIENT_REDUCE_SHRINK_SHRINK_IR_H
#define CLIENT_REDUCE_SHRINK_SHRINK_IR_H

#include "client/ctl/report/reduction.h"
#include "client/reduce/base/subject.h"

/* Fills in the reduction's `ir` and `ir_command`, or fails with the reason. Does nothing for
 * another compiler. */
bool shrink_ir(const reduce_subject *subject, reduction *reduced, GError **error);

#endif
