#include "search/census.h"

struct census {
  GPtrArray *pipelines;
  uint64_t steps;
  /* Indexes of the pipelines, in the order of their keys and of their jobs' keys. */
  size_t *by_key;
  size_t *by_job;
};

typedef bytes (*key_function)(const PB(Pipeline) *pipeline);

typedef struct ordering {
  const census *known;
  key_function key;
} ordering;

static bytes own_key(const PB(Pipeline) *pipeline) { return pipeline->key; }

bytes census_job_key(const PB(Pipeline) *pipeline) {
  return pipeline->job.len ? pipeline->job : pipeline->key;
}

static int compare_globally(const void *left, const void *right) {
  const PB(Pipeline) *a = *(PB(Pipeline) *const *)left;
  const PB(Pipeline) *b = *(PB(Pipeline) *const *)right;
  if (a->stage != b->stage)
    return a->stage < b->stage ? -1 : 1;
  return bytes_compare(a->key, b->key);
}

static int compare_indexes(const void *left, const void *right, void *data) {
  const ordering *by = data;
  return bytes_compare(by->key(census_at(by->known, *(const size_t *)left)),
                       by->key(census_at(by->known, *(const size_t *)right)));
}

/* The sort is stable, so a job's pipelines stay in their global order. */
static size_t *sorted_indexes(const census *self, key_function key) {
  size_t *indexes = g_new(size_t, census_size(self) + 1);
  for (size_t i = 0; i < census_size(self); i++)
    indexes[i] = i;
  ordering by = {self, key};
  g_qsort_with_data(indexes, (int)census_size(self), sizeof *indexes, compare_indexes, &by);
  return indexes;
}

census *census_new(GPtrArray *pipelines) {
  census *self = g_new0(census, 1);
  self->pipelines = pipelines;
  g_ptr_array_sort(pipelines, compare_globally);
  for (size_t i = 0; i < pipelines->len; i++) {
    PB(Pipeline) *pipeline = pipelines->pdata[i];
    pipeline->first_number = self->steps + 1;
    self->steps += pipeline->steps;
  }
  self->by_key = sorted_indexes(self, own_key);
  self->by_job = sorted_indexes(self, census_job_key);
  return self;
}

void census_free(census *self) {
  if (!self)
    return;
  g_ptr_array_unref(self->pipelines);
  g_free(self->by_key);
  g_free(self->by_job);
  g_free(self);
}

size_t census_size(const census *self) { return self->pipelines->len; }

uint64_t census_steps(const census *self) { return self->steps; }

const PB(Pipeline) *census_at(const census *self, size_t index) {
  return self->pipelines->pdata[index];
}

/* Counts the entries whose key comes before `wanted`, or is equal to it too. */
static size_t count_before(const census *self, const size_t *indexes, key_function key,
                           bytes wanted, bool or_equal) {
  size_t low = 0;
  size_t high = census_size(self);
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (bytes_compare(key(census_at(self, indexes[middle])), wanted) < (int)or_equal)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool census_find(const census *self, bytes key, size_t *index) {
  size_t at = count_before(self, self->by_key, own_key, key, false);
  if (at == census_size(self) || !bytes_equal(census_at(self, self->by_key[at])->key, key))
    return false;
  *index = self->by_key[at];
  return true;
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

const size_t *census_job(const census *self, bytes job, size_t *count) {
  size_t first = count_before(self, self->by_job, census_job_key, job, false);
  *count = count_before(self, self->by_job, census_job_key, job, true) - first;
  return self->by_job + first;
}
