/* Infers a cause from stock flags alone, for code that no adapter can check. */
#ifndef DAEMON_DIAGNOSIS_CURES_H
#define DAEMON_DIAGNOSIS_CURES_H

#include "daemon/diagnosis/inquiry.h"

/* For a program whose promises only the sanitizers have checked. */
stage_end cures_examine_program(inquiry *self);

/* For a culprit whose pipeline has no adapter, once the program has given no cause. */
stage_end cures_examine_compiler(inquiry *self);

#endif
