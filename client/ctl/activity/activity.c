#include "client/ctl/activity/activity.h"

#include <elf.h>
#include <sys/mman.h>

#include "client/ctl/activity/tracer.h"
#include "client/shared/install.h"

struct activity_trace {
  int64_t since_ns;
  /* Shims and adapters may be as new as the build's files. */
  char *own_folders[3];
  supervisor_observer observer;
  /* Shared with the supervisor, which writes it. NULL if nothing is traced. */
  trace_report *report;
  /* Only in the supervisor. */
  tracer *tracer;
};

static void on_start(void *context, pid_t command) {
  activity_trace *self = context;
  self->tracer =
      tracer_new(command, code_files_new(self->since_ns, self->own_folders), self->report);
}

static void on_change(void *context, pid_t child, int wait_status) {
  tracer_take_event(((activity_trace *)context)->tracer, child, wait_status);
}

static void on_stop(void *context) { tracer_note_hang(((activity_trace *)context)->tracer); }

static void on_end(void *context) { tracer_finish(((activity_trace *)context)->tracer); }

activity_trace *activity_trace_new(int64_t since_ns) {
  activity_trace *self = g_new(activity_trace, 1);
  *self = (activity_trace){.since_ns = since_ns,
                           .own_folders = {install_state("trees"), install_cache()},
                           .observer = {on_start, on_change, on_stop, on_end, self}};
  if (processor.machine == EM_NONE || g_strcmp0(g_getenv(ENV_TRACE), "0") == 0)
    return self;
  void *shared =
      mmap(NULL, sizeof *self->report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  self->report = shared == MAP_FAILED ? NULL : shared;
  return self;
}

void activity_trace_free(activity_trace *self) {
  if (self->report)
    munmap(self->report, sizeof *self->report);
  for (char **folder = self->own_folders; *folder; folder++)
    g_free(*folder);
  g_free(self);
}

const supervisor_observer *activity_trace_observer(const activity_trace *self) {
  return self->report ? &self->observer : NULL;
}

bool activity_trace_may_have_interfered(const activity_trace *self, const process_result *ended) {
  /* The status is that of timeout(1). */
  enum { STATUS_TIMED_OUT = 124, NOTICEABLE_SHARE = 10 };
  if (!self->report)
    return false;
  bool ran_out_of_time =
      ended->timed_out || ended->status == STATUS_TIMED_OUT || self->report->met_own_limit;
  bool was_slowed = self->report->cost_ms > ended->duration_ms / NOTICEABLE_SHARE;
  return self->report->interfered || (ran_out_of_time && was_slowed);
}

bool activity_trace_cut_short(const activity_trace *self) {
  return self->report && self->report->cut_short;
}

PB(Activity) *activity_trace_result(const activity_trace *self) {
  const trace_report *report = self->report;
  if (!report || !report->n_entered)
    return NULL;
  PB(Activity) activity = PB_(ACTIVITY__INIT);
  activity.n_entered = report->n_entered;
  activity.entered = self->report->entered;
  activity.n_stack = report->n_stack;
  activity.stack = self->report->stack;
  return message_copy(&activity);
}
