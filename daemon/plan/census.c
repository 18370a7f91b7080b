#include "daemon/plan/census.h"

struct census {
  GPtrArray *pipelines;
  uint64_t steps;
  /* Indexes of the pipelines, in the order of their jobs' keys. */
  size_t *by_job;
  activity *activity;
};

static int compare_globally(const void *left, const void *right) {
  const PB(Pipeline) *a = *(PB(Pipeline) *const *)left;
  const PB(Pipeline) *b = *(PB(Pipeline) *const *)right;
  if (a->stage != b->stage)
    return a->stage < b->stage ? -1 : 1;
  return bytes_compare(a->key, b->key);
}

static bytes job_at(const census *self, size_t index) {
  return pipeline_job_key(census_at(self, index));
}

static int compare_jobs(const void *left, const void *right, void *self) {
  return bytes_compare(job_at(self, *(const size_t *)left), job_at(self, *(const size_t *)right));
}

census *census_new(GPtrArray *pipelines, const PB(Trial) *trial) {
  census *self = g_new(census, 1);
  *self = (census){pipelines, .by_job = g_new(size_t, pipelines->len + 1)};
  g_ptr_array_sort(pipelines, compare_globally);
  self->activity = activity_new(pipelines, trial);
  for (size_t i = 0; i < pipelines->len; i++) {
    PB(Pipeline) *pipeline = pipelines->pdata[i];
    activity_drop_functions(pipeline);
    pipeline->first_number = self->steps + 1;
    self->steps += pipeline->steps;
    self->by_job[i] = i;
  }
  /* The sort is stable, so a job's pipelines stay in their global order. */
  g_qsort_with_data(self->by_job, (int)pipelines->len, sizeof(size_t), compare_jobs, self);
  return self;
}

void census_free(census *self) {
  if (!self)
    return;
  g_ptr_array_unref(self->pipelines);
  g_free(self->by_job);
  activity_free(self->activity);
  g_free(self);
}

size_t census_size(const census *self) { return self->pipelines->len; }

uint64_t census_steps(const census *self) { return self->steps; }

const PB(Pipeline) *census_at(const census *self, size_t index) {
  return self->pipelines->pdata[index];
}

const activity *census_activity(const census *self) { return self->activity; }

bool census_find(const census *self, bytes key, size_t *index) {
  const GPtrArray *all = self->pipelines;
  PB(Pipeline) wanted = {.key = key, .stage = PB_(STAGE__STAGE_COMPILE)};
  for (; all->len && wanted.stage <= PB_(STAGE__STAGE_LINK); wanted.stage++) {
    void **found =
        bsearch(&(void *){&wanted}, all->pdata, all->len, sizeof(void *), compare_globally);
    if (found && index)
      *index = (size_t)(found - all->pdata);
    if (found)
      return true;
  }
  return false;
}

size_t census_locate(const census *self, uint64_t number) {
  size_t low = 0;
  size_t high = census_size(self);
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    if (census_at(self, middle)->first_number <= number)
      low = middle;
    else
      high = middle;
  }
  return low;
}

/* Counts the pipelines whose job sorts before this one. With `or_equal`, the job's own count
 * too. */
static size_t count_before(const census *self, bytes job, bool or_equal) {
  size_t low = 0;
  size_t high = census_size(self);
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    int order = bytes_compare(job_at(self, self->by_job[middle]), job);
    if (order < 0 || (or_equal && order == 0))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const size_t *census_job(const census *self, bytes job, size_t *count) {
  size_t first = count_before(self, job, false);
  *count = count_before(self, job, true) - first;
  return self->by_job + first;
}

bool census_is_compile(const census *self, size_t index) {
  const PB(Pipeline) *pipeline = census_at(self, index);
  size_t count;
  return pipeline->stage == PB_(STAGE__STAGE_COMPILE) &&
         *census_job(self, pipeline_job_key(pipeline), &count) == index;
}
