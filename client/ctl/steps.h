/* The steps of one pipeline, for `steps` and `dump`. */
#ifndef BISECT_STEPS_H
#define BISECT_STEPS_H

#include "ctl/subject.h"

/* Returns an array that owns them. If no trial has listed them, the compile is run once. */
GPtrArray *steps_fetch(const subject *on, const PB(Pipeline) *pipeline, GError **error);

#endif
