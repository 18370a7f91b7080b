#include "daemon/plan/census.h"

#include "daemon/plan/plan.h"
#include "lib/support/message.h"
#include "tests/unit/unit.h"

static void add(GPtrArray *pipelines, const char *key, const char *link, uint64_t steps) {
  PB(Pipeline) *pipeline = message_new(&bisect__v1__pipeline__descriptor);
  pipeline->key = bytes_copy(bytes_of(key));
  pipeline->job = bytes_copy(bytes_of(link));
  pipeline->stage = link ? PB_(STAGE__STAGE_LINK) : PB_(STAGE__STAGE_COMPILE);
  pipeline->steps = pipeline->skippable = steps;
  g_ptr_array_add(pipelines, pipeline);
}

/* In order: b.o has steps 1 to 3, c.o none, d.o 4 and 5, a.lto 6 to 9 and z.lto 10. */
static census *new_census(void) {
  GPtrArray *pipelines = g_ptr_array_new_with_free_func(message_free);
  add(pipelines, "z.lto", "program", 1);
  add(pipelines, "d.o", NULL, 2);
  add(pipelines, "a.lto", "program", 4);
  add(pipelines, "c.o", NULL, 0);
  add(pipelines, "b.o", NULL, 3);
  return census_new(pipelines, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(census, census_free)

static uint64_t steps_run(const census *known, const PB(Plan) *plan, const PB(Pipeline) *pipeline) {
  PB(Options) options = PB_(OPTIONS__INIT);
  AUTO_MESSAGE PB(PipelinePlan) *part = plan_for_pipeline(plan, &options, known, pipeline);
  return part->limited ? MIN(part->limit, pipeline->steps) : pipeline->steps;
}

static void steps_are_numbered_by_stage_and_key(void) {
  g_autoptr(census) known = new_census();
  static const size_t holders[] = {0, 0, 0, 2, 2, 3, 3, 3, 3, 4};
  CU_ASSERT_EQUAL(census_steps(known), G_N_ELEMENTS(holders));
  for (size_t i = 0; i < G_N_ELEMENTS(holders); i++)
    CU_ASSERT_EQUAL(census_locate(known, i + 1), holders[i]);
  size_t index;
  CU_ASSERT(census_find(known, bytes_of("a.lto"), &index) && index == 3);
  CU_ASSERT_FALSE(census_find(known, bytes_of("a"), &index));
  size_t count;
  const size_t *linked = census_job(known, bytes_of("program"), &count);
  CU_ASSERT(count == 2 && linked[0] == 3 && linked[1] == 4);
}

static void a_limit_runs_just_the_steps_up_to_it(void) {
  g_autoptr(census) known = new_census();
  for (uint64_t limit = 0; limit <= census_steps(known) + 1; limit++) {
    AUTO_MESSAGE PB(Plan) *plan = plan_at_limit(known, limit);
    for (size_t i = 0; i < census_size(known); i++) {
      const PB(Pipeline) *pipeline = census_at(known, i);
      uint64_t before = MIN(limit, pipeline->first_number - 1);
      CU_ASSERT_EQUAL(steps_run(known, plan, pipeline), MIN(limit - before, pipeline->steps));
    }
  }
}

static void a_pipeline_outside_the_census_is_off_only_in_a_later_stage(void) {
  g_autoptr(census) known = new_census();
  PB(Pipeline) outside = PB_(PIPELINE__INIT);
  outside.key = bytes_of("new.lto");
  outside.job = bytes_of("program");
  outside.stage = PB_(STAGE__STAGE_LINK);
  outside.steps = 7;
  AUTO_MESSAGE PB(Plan) *in_compile = plan_at_limit(known, 4);
  AUTO_MESSAGE PB(Plan) *in_link = plan_at_limit(known, 6);
  CU_ASSERT_EQUAL(steps_run(known, in_compile, &outside), 0);
  CU_ASSERT_EQUAL(steps_run(known, in_link, &outside), 7);
}

static void a_new_partition_is_off_while_its_link_is_limited(void) {
  GPtrArray *pipelines = g_ptr_array_new_with_free_func(message_free);
  add(pipelines, "program", "program", 3);
  add(pipelines, "program: 0", "program", 4);
  g_autoptr(census) known = census_new(pipelines, NULL);
  PB(Pipeline) outside = PB_(PIPELINE__INIT);
  outside.key = bytes_of("program: 1");
  outside.job = bytes_of("program");
  outside.stage = PB_(STAGE__STAGE_LINK);
  outside.steps = 7;
  for (uint64_t limit = 0; limit < 3; limit++) {
    AUTO_MESSAGE PB(Plan) *plan = plan_at_limit(known, limit);
    CU_ASSERT_EQUAL(steps_run(known, plan, &outside), 0);
  }
}

static bool job_differs(const census *known, const char *job, uint64_t limit, uint64_t other) {
  AUTO_MESSAGE PB(Plan) *first_plan = plan_at_limit(known, limit);
  AUTO_MESSAGE PB(Plan) *second_plan = plan_at_limit(known, other);
  AUTO_MESSAGE PB(Job) *first = plan_for_job(first_plan, known, bytes_of(job));
  AUTO_MESSAGE PB(Job) *second = plan_for_job(second_plan, known, bytes_of(job));
  return !bytes_equal(first->plan_digest, second->plan_digest);
}

static void a_job_is_redone_only_when_its_part_changes(void) {
  g_autoptr(census) known = new_census();
  CU_ASSERT(job_differs(known, "b.o", 1, 2));
  CU_ASSERT(job_differs(known, "program", 9, 10));
  CU_ASSERT_FALSE(job_differs(known, "b.o", 3, 10));
  CU_ASSERT_FALSE(job_differs(known, "c.o", 0, 10));
  CU_ASSERT_FALSE(job_differs(known, "d.o", 0, 3));
  CU_ASSERT_FALSE(job_differs(known, "program", 1, 4));
}

UNIT_MAIN(UNIT_CASE(steps_are_numbered_by_stage_and_key),
          UNIT_CASE(a_limit_runs_just_the_steps_up_to_it),
          UNIT_CASE(a_new_partition_is_off_while_its_link_is_limited),
          UNIT_CASE(a_pipeline_outside_the_census_is_off_only_in_a_later_stage),
          UNIT_CASE(a_job_is_redone_only_when_its_part_changes))
