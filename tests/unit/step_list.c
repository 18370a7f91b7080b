#include "daemon/plan/step_list.h"

#include "daemon/plan/step_prior.h"
#include "lib/support/message.h"
#include "tests/unit/unit.h"

#define YES PB_(CHANGE__CHANGE_YES)
#define NO PB_(CHANGE__CHANGE_NO)

enum { STEPS = 4 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(step_list, step_list_free)

/* instcombine changes f twice and then does not, and the vectorizer changes it once. */
static PB(StepBatch) sample_batch(uint64_t first_number) {
  static bytes names[3];
  static uint32_t pass[STEPS] = {1, 1, 1, 2};
  static uint32_t occurrence[STEPS] = {1, 2, 3, 1};
  static uint32_t change[STEPS] = {YES, YES, NO, YES};
  static uint32_t zeros[STEPS];
  static uint64_t stock_number[STEPS] = {2, 3, 4, 5};
  names[0] = bytes_of("f");
  names[1] = bytes_of("instcombine");
  names[2] = bytes_of("vectorizer");
  PB(StepBatch) batch = PB_(STEP_BATCH__INIT);
  batch.first_number = first_number;
  batch.n_names = G_N_ELEMENTS(names);
  batch.names = names;
  batch.n_pass = batch.n_symbol = batch.n_file = batch.n_line = batch.n_unit = batch.n_occurrence =
      batch.n_change = batch.n_flags = batch.n_stock_number = STEPS;
  batch.pass = pass;
  batch.symbol = batch.file = batch.line = batch.unit = batch.flags = zeros;
  batch.occurrence = occurrence;
  batch.change = change;
  batch.stock_number = stock_number;
  return batch;
}

static bool add(step_list *steps, uint64_t first_number) {
  PB(StepBatch) batch = sample_batch(first_number);
  return step_list_add(steps, &batch);
}

static void malformed_batches_are_refused(void) {
  PB(StepBatch) batch = sample_batch(1);
  CU_ASSERT(step_list_batch_valid(&batch));
  batch.n_names--;
  CU_ASSERT_FALSE(step_list_batch_valid(&batch));
  batch = sample_batch(1);
  batch.n_change--;
  CU_ASSERT_FALSE(step_list_batch_valid(&batch));
  batch = sample_batch(0);
  CU_ASSERT_FALSE(step_list_batch_valid(&batch));
}

static void a_repeated_batch_counts_once_and_a_gap_is_refused(void) {
  g_autoptr(step_list) steps = step_list_new();
  CU_ASSERT(add(steps, 1) && add(steps, 5));
  uint64_t sum = step_list_digest(steps, 8);
  CU_ASSERT(add(steps, 5));
  CU_ASSERT_FALSE(add(steps, 10));
  CU_ASSERT(step_list_count(steps) == 8 && step_list_digest(steps, 8) == sum);
  CU_ASSERT(add(steps, 1) && step_list_count(steps) == STEPS);
}

static void sequences_stay_with_their_step_and_within_their_batch(void) {
  PB(Sequence) sequence = PB_(SEQUENCE__INIT);
  sequence.name = bytes_of("visit");
  sequence.count = 7;
  PB(StepBatch) batch = sample_batch(5);
  batch.sequences = (PB(Sequence) *[]){&sequence};
  batch.n_sequences = 1;
  for (sequence.step = 0; sequence.step < 10; sequence.step++)
    CU_ASSERT_EQUAL(step_list_batch_valid(&batch), sequence.step >= 5 && sequence.step < 5 + STEPS);
  sequence.step = 6;
  g_autoptr(step_list) steps = step_list_new();
  CU_ASSERT(add(steps, 1) && step_list_add(steps, &batch) && step_list_add(steps, &batch));
  for (uint64_t number = 1; number <= step_list_count(steps); number++) {
    AUTO_MESSAGE PB(Step) *step = step_list_get(steps, number);
    CU_ASSERT_EQUAL(step->n_sequences, number == 6);
    CU_ASSERT(!step->n_sequences || step->sequences[0]->count == 7);
  }
}

static void a_step_is_found_by_its_identity(void) {
  g_autoptr(step_list) steps = step_list_new();
  add(steps, 1);
  AUTO_MESSAGE PB(Step) *step = step_list_get(steps, 3);
  CU_ASSERT(bytes_equal(step->id->pass, bytes_of("instcombine")) && step->stock_number == 4);
  CU_ASSERT_EQUAL(step_list_find(steps, step->id), 3);
  step->id->occurrence++;
  CU_ASSERT_EQUAL(step_list_find(steps, step->id), 0);
}

static double share_of(const step_list *steps, uint64_t number) {
  return step_prior_upto(steps, number) - step_prior_upto(steps, number - 1);
}

static void rare_changes_are_most_suspect_and_no_step_is_ruled_out(void) {
  g_autoptr(step_list) steps = step_list_new();
  add(steps, 1);
  CU_ASSERT(share_of(steps, 4) > share_of(steps, 1));
  CU_ASSERT(share_of(steps, 1) > 100 * share_of(steps, 3));
  CU_ASSERT(share_of(steps, 3) > 0);
  CU_ASSERT_DOUBLE_EQUAL(step_prior_upto(steps, STEPS), 1, 1e-9);
}

UNIT_MAIN(UNIT_CASE(malformed_batches_are_refused),
          UNIT_CASE(a_repeated_batch_counts_once_and_a_gap_is_refused),
          UNIT_CASE(sequences_stay_with_their_step_and_within_their_batch),
          UNIT_CASE(a_step_is_found_by_its_identity),
          UNIT_CASE(rare_changes_are_most_suspect_and_no_step_is_ruled_out))
