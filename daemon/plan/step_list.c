#include "daemon/plan/step_list.h"

#include "daemon/plan/step_rows.h"
#include "lib/support/message.h"

enum {
  ALL_FLAGS = PB_(STEP_BATCH__FLAG__FLAG_DOWNGRADABLE) | PB_(STEP_BATCH__FLAG__FLAG_KEPT) |
              PB_(STEP_BATCH__FLAG__FLAG_BACK_END)
};

/* A Sequence, whose names are indexes. */
typedef struct sequence_row {
  uint64_t step;
  uint64_t count;
  uint64_t before;
  uint64_t last_index;
  uint32_t name;
  uint32_t last_rule;
  PB(Sequence__Kind) kind;
} sequence_row;

step_list *step_list_new(void) {
  step_list *self = g_new0(step_list, 1);
  self->rows = g_array_new(FALSE, FALSE, sizeof(step_row));
  self->sequences = g_array_new(FALSE, FALSE, sizeof(sequence_row));
  self->priors = g_array_new(FALSE, FALSE, sizeof(double));
  self->priors_by_activity = g_array_new(FALSE, FALSE, sizeof(double));
  self->priors_passing = g_new0(uint32_t, 1);
  return self;
}

void step_list_free(step_list *self) {
  if (!self)
    return;
  g_array_unref(self->rows);
  g_array_unref(self->priors);
  g_array_unref(self->priors_by_activity);
  g_free(self->priors_passing);
  g_array_unref(self->sequences);
  names_clear(&self->names);
  g_free(self);
}

static bool column_valid(const uint32_t *values, size_t count, size_t steps, size_t bound) {
  for (size_t i = 0; i < count; i++)
    if (values[i] >= bound)
      return false;
  return count == steps;
}

static bool sequences_valid(const PB(StepBatch) *batch) {
  enum { MAX_OF_ONE_STEP = 512, MAX_NAME_BYTES = 200 };
  for (size_t i = 0; i < batch->n_sequences; i++) {
    const PB(Sequence) *next = batch->sequences[i];
    if (next->step < (i ? batch->sequences[i - 1]->step : batch->first_number) ||
        next->step - batch->first_number >= batch->n_pass || !next->count ||
        MAX(next->name.len, next->last_rule.len) > MAX_NAME_BYTES ||
        (i >= MAX_OF_ONE_STEP && batch->sequences[i - MAX_OF_ONE_STEP]->step == next->step))
      return false;
  }
  return true;
}

bool step_list_batch_valid(const PB(StepBatch) *batch) {
  for (size_t i = 0; i < batch->n_names; i++)
    if (batch->names[i].len && memchr(batch->names[i].data, 0, batch->names[i].len))
      return false;
  size_t steps = batch->n_pass;
  return batch->first_number > 0 && batch->n_line == steps && batch->n_occurrence == steps &&
         batch->n_stock_number == steps && sequences_valid(batch) &&
         column_valid(batch->pass, batch->n_pass, steps, batch->n_names) &&
         column_valid(batch->symbol, batch->n_symbol, steps, batch->n_names) &&
         column_valid(batch->file, batch->n_file, steps, batch->n_names) &&
         column_valid(batch->unit, batch->n_unit, steps, PB_(UNIT__UNIT_MACHINE_FUNCTION) + 1) &&
         column_valid(batch->change, batch->n_change, steps, PB_(CHANGE__CHANGE_YES) + 1) &&
         column_valid(batch->flags, batch->n_flags, steps, ALL_FLAGS + 1);
}

static uint32_t intern(step_list *self, bytes name) {
  int64_t index = names_intern(&self->names, name);
  if (index < 0)
    g_error("out of memory");
  return (uint32_t)index;
}

/* Returns the index of the first sequence of this step or a later one. */
static guint first_sequence(const step_list *self, uint64_t number) {
  guint low = 0;
  for (guint high = self->sequences->len; low < high;) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(self->sequences, sequence_row, middle).step < number)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void add_sequences(step_list *self, const PB(StepBatch) *batch) {
  g_array_set_size(self->sequences, first_sequence(self, batch->first_number));
  for (size_t i = 0; i < batch->n_sequences; i++) {
    const PB(Sequence) *next = batch->sequences[i];
    sequence_row added = {.step = next->step,
                          .count = next->count,
                          .before = next->before,
                          .last_index = next->last_index,
                          .name = intern(self, next->name),
                          .last_rule = intern(self, next->last_rule),
                          .kind = next->kind};
    g_array_append_val(self->sequences, added);
  }
}

bool step_list_add(step_list *self, const PB(StepBatch) *batch) {
  uint64_t before = batch->first_number - 1;
  if (before > step_list_count(self))
    return false;
  g_autofree uint32_t *indexes = g_new(uint32_t, batch->n_names + 1);
  for (size_t i = 0; i < batch->n_names; i++)
    indexes[i] = intern(self, batch->names[i]);
  add_sequences(self, batch);
  uint64_t sum = step_list_digest(self, before);
  g_array_set_size(self->priors, 0);
  g_array_set_size(self->priors_by_activity, 0);
  g_array_set_size(self->rows, (unsigned)(before + batch->n_pass));
  for (size_t i = 0; i < batch->n_pass; i++) {
    sum = digest_step(sum, batch->names[batch->pass[i]], batch->unit[i],
                      batch->names[batch->symbol[i]]);
    g_array_index(self->rows, step_row, before + i) =
        (step_row){.digest = sum,
                   .stock_number = batch->stock_number[i],
                   .pass = indexes[batch->pass[i]],
                   .symbol = indexes[batch->symbol[i]],
                   .file = indexes[batch->file[i]],
                   .line = batch->line[i],
                   .occurrence = batch->occurrence[i],
                   .unit = (uint8_t)batch->unit[i],
                   .change = (uint8_t)batch->change[i],
                   .flags = (uint8_t)batch->flags[i]};
  }
  return true;
}

uint64_t step_list_count(const step_list *self) { return self->rows->len; }

static bytes name_copy(const step_list *self, uint32_t index) {
  return bytes_copy(self->names.items[index]);
}

static void copy_sequences(const step_list *self, PB(Step) *step) {
  for (guint i = first_sequence(self, step->number); i < self->sequences->len; i++) {
    const sequence_row *from = &g_array_index(self->sequences, sequence_row, i);
    if (from->step != step->number)
      break;
    PB(Sequence) *copy = message_new(&bisect__v1__sequence__descriptor);
    copy->kind = from->kind;
    copy->name = name_copy(self, from->name);
    copy->count = from->count;
    copy->before = from->before;
    copy->step = from->step;
    copy->last_rule = name_copy(self, from->last_rule);
    copy->last_index = from->last_index;
    MESSAGE_APPEND(step, sequences, copy);
  }
}

PB(Step) *step_list_get(const step_list *self, uint64_t number) {
  const step_row *from = step_row_at(self, number);
  PB(Step) *step = message_new(&bisect__v1__step__descriptor);
  step->id = message_new(&bisect__v1__step_id__descriptor);
  step->id->pass = name_copy(self, from->pass);
  step->id->unit = from->unit;
  step->id->symbol = name_copy(self, from->symbol);
  step->id->occurrence = from->occurrence;
  step->number = number;
  step->stock_number = from->stock_number;
  step->change = from->change;
  step->downgradable = from->flags & PB_(STEP_BATCH__FLAG__FLAG_DOWNGRADABLE);
  step->kept = from->flags & PB_(STEP_BATCH__FLAG__FLAG_KEPT);
  step->back_end = (from->flags & PB_(STEP_BATCH__FLAG__FLAG_BACK_END)) != 0;
  step->file = name_copy(self, from->file);
  step->line = from->line;
  copy_sequences(self, step);
  return step;
}

bytes step_list_pass(const step_list *self, uint64_t number) {
  return self->names.items[step_row_at(self, number)->pass];
}

uint64_t step_list_find(const step_list *self, const PB(StepId) *id) {
  for (uint64_t number = 1; number <= step_list_count(self); number++) {
    const step_row *step = step_row_at(self, number);
    if (step->unit == id->unit && step->occurrence == id->occurrence &&
        bytes_equal(self->names.items[step->pass], id->pass) &&
        bytes_equal(self->names.items[step->symbol], id->symbol))
      return number;
  }
  return 0;
}

uint64_t step_list_next_on_symbol(const step_list *self, uint64_t number, bytes symbol) {
  while (++number <= step_list_count(self))
    if (bytes_equal(self->names.items[step_row_at(self, number)->symbol], symbol))
      return number;
  return 0;
}

uint64_t step_list_count_outside_back_end(const step_list *self, uint64_t count) {
  uint64_t outside = 0;
  for (uint64_t number = 1; number <= count; number++)
    outside += !step_row_is_in_back_end(step_row_at(self, number));
  return outside;
}

uint64_t step_list_digest(const step_list *self, uint64_t count) {
  return count ? step_row_at(self, count)->digest : 0;
}
