/* Learning which of the build's functions one run of a test enters. The daemon uses that only to
 * choose where to probe, so it may be incomplete. It must never change how the test ends. */
#ifndef CLIENT_CTL_ACTIVITY_ACTIVITY_H
#define CLIENT_CTL_ACTIVITY_ACTIVITY_H

#include "client/ctl/base/process.h"

/* If it is 0, no test is traced. */
#define ENV_TRACE "BISECT_TRACE"

typedef struct activity_trace activity_trace;

/* The build's files are those written since `since_ns`. */
activity_trace *activity_trace_new(int64_t since_ns);
void activity_trace_free(activity_trace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(activity_trace, activity_trace_free)

/* For the process_spec of one run. It is NULL if tracing is switched off, or is not for this
 * processor. */
const supervisor_observer *activity_trace_observer(const activity_trace *self);

/* Whether the run might have ended otherwise without tracing. */
bool activity_trace_may_have_interfered(const activity_trace *self, const process_result *ended);
/* Whether it was stopped because one of its programs could not work while traced. */
bool activity_trace_cut_short(const activity_trace *self);
/* Returns a message to free, or NULL if nothing was learnt. */
PB(Activity) *activity_trace_result(const activity_trace *self);

#endif
