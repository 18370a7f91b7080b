#include "client/ctl/compare/output_reader.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* A run is stopped once it has printed this much more than twice what the baseline did. */
enum { RUNAWAY_BYTES = 16 << 20 };

/* The status of a run that was stopped for printing too much, as if by ulimit -f. */
enum { STATUS_CUT_OFF = 128 + SIGXFSZ };

void output_reader_clear(output_reader *self) {
  g_clear_pointer(&self->drift, message_free);
  g_clear_pointer(&self->comparison, comparison_free);
  g_clear_pointer(&self->kept, kept_output_free);
}

static bool begin(void *context, GError **error) {
  output_reader *self = context;
  output_reader_clear(self);
  self->size = 0;
  self->cut_off = false;
  self->kept = self->keep_as ? kept_output_create(self->tree, self->keep_as, error)
                             : kept_output_open(self->tree, KEPT_REFERENCE, error);
  if (self->kept && !self->keep_as)
    self->comparison = comparison_new(self->kept->file, self->tolerance);
  return self->kept != NULL;
}

static process_flow add(void *context, const char *data, size_t size, GError **error) {
  output_reader *self = context;
  uint64_t limit = self->keep_as ? self->kept->limit : 2 * self->kept->size + RUNAWAY_BYTES;
  size_t taken = MIN(size, limit - self->size);
  self->size += taken;
  self->cut_off = taken < size;
  bool done = self->keep_as ? kept_output_add(self->kept, data, taken, error)
                            : comparison_add(self->comparison, data, taken, error);
  if (!done)
    return FLOW_FAILED;
  return self->cut_off ? FLOW_ENOUGH : FLOW_GO_ON;
}

static bool end(void *context, process_result *ended, GError **error) {
  output_reader *self = context;
  if (self->cut_off) {
    ended->status = STATUS_CUT_OFF;
    ended->timed_out = false;
  }
  ended->compared = ended->differs = true;
  /* Each plan drifts by another amount, and all of that is one failure. */
  ended->output = digest_of("", 0);
  if (self->keep_as)
    return kept_output_finish(self->kept, error);
  if (ended->timed_out)
    return true;
  self->drift = comparison_end(self->comparison, error);
  if (!self->drift)
    return false;
  comparison_add_statuses(self->drift, self->tree->state->reference_status, ended->status);
  ended->differs = self->drift->count > 0;
  return true;
}

process_reader output_reader_hooks(output_reader *self) {
  return (process_reader){begin, add, end, self};
}

static bool add_file(output_reader *self, const kept_output *source, GError **error) {
  char buffer[1 << 16];
  while (!self->cut_off && self->size < source->size) {
    ssize_t size = pread(source->file, buffer, sizeof buffer, (off_t)self->size);
    if (size <= 0)
      return error_set(error, "cannot read %s: %s", source->path, g_strerror(size ? errno : EIO));
    if (add(self, buffer, (size_t)size, error) == FLOW_FAILED || !process_check(error))
      return false;
  }
  return true;
}

bool output_reader_replay_census(output_reader *self, process_result *ended, GError **error) {
  g_autoptr(kept_output) census = kept_output_open(self->tree, KEPT_CENSUS, error);
  return census && begin(self, error) && add_file(self, census, error) && end(self, ended, error);
}
