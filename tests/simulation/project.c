#include "tests/simulation/project.h"

#include <math.h>
#include <stdio.h>

#include "daemon/plan/plan.h"
#include "lib/common/digest.h"
#include "lib/common/gate.h"
#include "lib/support/message.h"

enum { PASSES = 50, OTHER_INPUT_STEPS = 5, SYMBOL_BYTES = 32 };

static uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 31) * UINT64_C(0x9e3779b97f4a7c15);
  value = (value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15);
  return value ^ value >> 32;
}

static uint64_t hash_of(const fake_project *self, step_site at) {
  return scramble(self->salt + ((uint64_t)at.file << 32 | at.step));
}

static uint32_t pass_of(uint32_t step) { return (step - 1) % STEPS_PER_FUNCTION % PASSES; }

static bool *draw_changes(const fake_project *self, size_t index, uint32_t length) {
  bool *changes = g_new0(bool, length + 1);
  for (uint32_t step = 1; step <= length; step++) {
    double change_rate = (pass_of(step) * 31 % PASSES + 0.5) / PASSES;
    double drawn = (double)(hash_of(self, (step_site){index, step}) % 100000);
    changes[step] = step == 1 || step == length ||
                    drawn < 100000 * change_rate * change_rate * change_rate * change_rate;
  }
  return changes;
}

static void object_free(void *data) {
  fake_object *self = data;
  g_free(self->ran);
  message_free(self->report);
  step_list_free(self->steps);
  message_free(self->last);
  g_free(self);
}

void project_init(fake_project *self, uint32_t seed) {
  *self = (fake_project){.random = g_rand_new_with_seed(seed),
                         .salt = scramble(seed + 1),
                         .files = g_array_new(FALSE, FALSE, sizeof(fake_file))};
}

void project_clear(fake_project *self) {
  for (size_t i = 0; i < self->files->len; i++) {
    message_free(project_file(self, i)->pipeline);
    g_free(project_file(self, i)->changes);
    g_hash_table_unref(project_file(self, i)->saved);
  }
  g_array_unref(self->files);
  g_rand_free(self->random);
}

void project_add_file(fake_project *self, PB(Stage) stage, uint32_t length) {
  fake_file added = {.pipeline = message_new(&bisect__v1__pipeline__descriptor),
                     .length = length,
                     .changes = draw_changes(self, self->files->len, length),
                     .saved = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                    (GDestroyNotify)g_bytes_unref, object_free)};
  added.pipeline->key = bytes_printf("%06u.o", self->files->len);
  added.pipeline->stage = stage;
  if (stage == PB_(STAGE__STAGE_LINK))
    added.pipeline->job = bytes_printf("program");
  g_array_append_val(self->files, added);
}

void project_add_files(fake_project *self, size_t count, uint32_t steps) {
  g_autofree double *sizes = g_new(double, count);
  double total = 0;
  for (size_t i = 0; i < count; i++)
    total += sizes[i] = pow(40, g_rand_double(self->random));
  for (size_t i = 0; i < count; i++)
    project_add_file(self, PB_(STAGE__STAGE_COMPILE), 8 + (uint32_t)(sizes[i] / total * steps));
}

void project_set_compiler(fake_project *self, const char *compiler) {
  for (size_t i = 0; i < self->files->len; i++) {
    PB(Pipeline) *pipeline = project_file(self, i)->pipeline;
    if (pipeline->compiler.len)
      continue;
    pipeline->compiler = bytes_copy(bytes_of(compiler));
    pipeline->source = bytes_printf("%06zu.c", i);
  }
}

void project_take_adapter_away(fake_project *self, size_t index) {
  PB(Way) *way = project_file(self, index)->pipeline->way =
      message_new(&bisect__v1__way__descriptor);
  way->kind = WAY(FLAGS);
  way->limit_only = true;
}

void project_add_fault(fake_project *self, injected_fault added) {
  g_assert(self->n_faults < MAX_FAULTS);
  self->faults[self->n_faults++] = added;
}

fake_file *project_file(const fake_project *self, size_t index) {
  return &g_array_index(self->files, fake_file, index);
}

uint32_t project_draw(fake_project *self, uint32_t low, uint32_t high) {
  return (uint32_t)g_rand_int_range(self->random, (int32_t)low, (int32_t)high + 1);
}

bool project_chance(fake_project *self, double probability) {
  return g_rand_double(self->random) < probability;
}

bytes project_pass(uint32_t step) {
  static bytes names[PASSES];
  bytes *name = &names[pass_of(step)];
  if (!name->len)
    *name = bytes_printf("pass%u", pass_of(step));
  return *name;
}

step_site project_site_in(fake_project *self, size_t index, uint32_t low, uint32_t high) {
  for (;;) {
    step_site at = {index, project_draw(self, low, MIN(high, project_file(self, index)->length))};
    if (project_file(self, index)->changes[at.step])
      return at;
  }
}

step_site project_site_by_file(fake_project *self) {
  return project_site_in(self, project_draw(self, 0, self->files->len - 1), 1, UINT32_MAX);
}

step_site project_site_by_step(fake_project *self) {
  uint32_t left =
      project_draw(self, 1, (uint32_t)project_number(self, (step_site){self->files->len, 0}));
  size_t index = 0;
  for (; left > project_file(self, index)->length; index++)
    left -= project_file(self, index)->length;
  return project_site_in(self, index, 1, UINT32_MAX);
}

uint64_t project_number(const fake_project *self, step_site at) {
  uint64_t number = at.step;
  for (size_t i = 0; i < at.file; i++)
    number += project_file(self, i)->length;
  return number;
}

static uint32_t number_in(bytes name) {
  g_autofree char *text = bytes_to_text(name);
  return (uint32_t)strtoul(text + strcspn(text, "0123456789"), NULL, 10);
}

step_site project_identify(const fake_project *self, const PB(Culprit) *culprit) {
  const PB(StepId) *id = culprit->step->id;
  step_site at = {number_in(culprit->pipeline->key), 0};
  if (at.file < self->files->len && id->unit == PB_(UNIT__UNIT_FUNCTION))
    at.step = number_in(id->symbol) * STEPS_PER_FUNCTION + (id->occurrence - 1) * PASSES +
              number_in(id->pass) + 1;
  return at;
}

static bool ran(const fake_project *self, step_site at) {
  const fake_object *built = project_file(self, at.file)->current;
  return built && built->ran[at.step];
}

static bool is_held(const fake_project *self, step_site at) {
  const fake_file *source = project_file(self, at.file);
  return source->own_groups < at.step || source->held_group == at.step;
}

static bool is_triggered(const fake_project *self, const injected_fault *which) {
  if (which->origin == ORIGIN_LINKS)
    return !self->links_held;
  if (which->origin == ORIGIN_ABI)
    return !is_held(self, which->needs[0]) && is_held(self, which->needs[1]);
  if (which->origin == ORIGIN_RUNTIME)
    return is_held(self, which->needs[0]) && !self->links_held;
  for (const step_site *at = which->needs; at < which->needs + MAX_NEEDS; at++)
    if (at->step && (which->origin == ORIGIN_STEPS ? !ran(self, *at) : is_held(self, *at)))
      return false;
  return !which->unless.step || !(ran(self, which->unless) || is_held(self, which->unless));
}

/* One compile in progress. */
typedef struct fake_compile {
  fake_project *project;
  size_t index;
  gate *decider;
  fake_object *result;
  const bool *changes;
  /* Whether some fault may end this compile. */
  bool may_die;
  char symbol[SYMBOL_BYTES];
  const PB(PipelinePlan) *part;
  /* Holds `symbol`, and is filled in for each step. */
  PB(StepId) id;
} fake_compile;

static void report_step(step_list *steps, const PB(Step) *step) {
  PB(StepBatch) batch = PB_(STEP_BATCH__INIT);
  uint32_t row[] = {0, 1, step->id->unit, step->change,
                    step->kept ? PB_(STEP_BATCH__FLAG__FLAG_KEPT) : 0};
  bytes names[] = {step->id->pass, step->id->symbol};
  uint64_t stock_number = step->number;
  batch.first_number = step->number;
  batch.n_names = 2;
  batch.names = names;
  batch.n_pass = 1;
  batch.pass = batch.line = &row[0];
  batch.symbol = batch.file = &row[1];
  batch.unit = &row[2];
  batch.change = &row[3];
  batch.flags = &row[4];
  batch.occurrence = &step->id->occurrence;
  batch.stock_number = &stock_number;
  batch.sequences = step->sequences;
  batch.n_sequences = step->n_sequences;
  for (size_t i = 0; i < step->n_sequences; i++)
    step->sequences[i]->step = step->number;
  step_list_add(steps, &batch);
}

static inline bool decide(fake_compile *self, PB(Step) *step, bytes pass, PB(Unit) unit,
                          bool changed) {
  self->id.pass = pass;
  self->id.unit = unit;
  self->id.occurrence = 0;
  step->id = &self->id;
  bool runs = gate_decide(self->decider, step, NULL, 0) > 0;
  if (!self->project->hides_all_changes)
    step->change = runs && changed ? PB_(CHANGE__CHANGE_YES) : PB_(CHANGE__CHANGE_NO);
  if (self->result->steps && !step->required)
    report_step(self->result->steps, step);
  return runs;
}

static bytes spell_function(const fake_project *self, step_site at, char symbol[SYMBOL_BYTES]) {
  uint32_t index = (at.step - 1) / STEPS_PER_FUNCTION;
  if (self->distinct_functions)
    g_snprintf(symbol, SYMBOL_BYTES, "fn%u_%zu", index, at.file);
  else
    g_snprintf(symbol, SYMBOL_BYTES, "fn%u", index);
  return bytes_of(symbol);
}

uint32_t project_function_at(const fake_project *self, step_site at) {
  char symbol[SYMBOL_BYTES];
  return digest_function(spell_function(self, at, symbol));
}

/* A step that the census did not have. */
static void run_extra_step(fake_compile *self) {
  PB(Step) step = PB_(STEP__INIT);
  decide(self, &step, bytes_of("leftover"), PB_(UNIT__UNIT_LOOP), false);
}

static void die_if_due(fake_compile *self, step_site at, const PB(Step) *step) {
  const fake_project *project = self->project;
  for (size_t i = 0; i < project->n_faults && !self->result->death; i++) {
    const injected_fault *next = &project->faults[i];
    if (next->dies_at.step != at.step || next->dies_at.file != at.file ||
        !is_triggered(project, next) || (next->dies_in == PLACE_STEP && !ran(project, at)))
      continue;
    PB(StepId) id = PB_(STEP_ID__INIT);
    id.pass = bytes_of("required");
    id.unit = PB_(UNIT__UNIT_MODULE);
    id.symbol = self->id.symbol;
    PB(Step) required = PB_(STEP__INIT);
    required.id = &id;
    required.required = true;
    self->result->death = next;
    if (next->dies_in != PLACE_FRONT_END)
      self->result->last = message_copy(next->dies_in == PLACE_REQUIRED ? &required : step);
  }
}

static void run_step(fake_compile *self, uint32_t number) {
  const fake_project *project = self->project;
  step_site at = {self->index, number};
  if (number % STEPS_PER_FUNCTION == 1)
    self->id.symbol = spell_function(project, at, self->symbol);
  PB(Step) step = PB_(STEP__INIT);
  bool changed = self->changes[number];
  bool hides_change =
      project->hides_its_change.file == at.file && project->hides_its_change.step == at.step;
  bool with_sequences =
      project->with_sequences.file == at.file && project->with_sequences.step == at.step;
  AUTO_MESSAGE PB(Step) *sequences =
      with_sequences ? message_new(&bisect__v1__step__descriptor) : NULL;
  if (with_sequences) {
    sequences_describe(&project->sequences, sequences);
    step.sequences = sequences->sequences;
    step.n_sequences = sequences->n_sequences;
  }
  bool runs = self->result->ran[number] =
      decide(self, &step, project_pass(number), PB_(UNIT__UNIT_FUNCTION), changed && !hides_change);
  if (runs && with_sequences) {
    self->result->inside = sequences_run(&project->sequences, self->part, &self->id);
    self->result->ran[number] = self->result->inside.harmful;
    self->result->code += scramble(self->result->inside.code);
  }
  if (runs && changed)
    self->result->code += hash_of(project, at);
  if (self->may_die)
    die_if_due(self, at, &step);
  if (!runs && changed && number % 2)
    run_extra_step(self);
}

static void compile(fake_project *self, size_t index, const PB(PipelinePlan) *part,
                    unsigned extra_steps, fake_object *result) {
  fake_file *source = project_file(self, index);
  fake_compile state = {.project = self,
                        .index = index,
                        .decider = gate_new(part),
                        .result = result,
                        .changes = source->changes,
                        .part = part,
                        .symbol = "start",
                        .id = PB_(STEP_ID__INIT)};
  state.id.symbol = bytes_of(state.symbol);
  for (size_t i = 0; i < self->n_faults; i++)
    state.may_die |= self->faults[i].dies_at.step && self->faults[i].dies_at.file == index;
  self->compiles++;
  result->ran = g_new0(bool, source->length + 1);
  result->steps = part->report_steps ? step_list_new() : NULL;
  result->code = extra_steps;
  source->current = result;
  for (unsigned i = 0; i < extra_steps; i++)
    run_extra_step(&state);
  for (uint32_t number = 1; number <= source->length && !result->death; number++)
    run_step(&state, number);
  result->report = message_copy(source->pipeline);
  result->report->limited = g_steal_pointer(&result->inside.limited);
  gate_summarize(state.decider, result->report);
  size_t n_functions;
  const uint32_t *functions = gate_functions(state.decider, &n_functions);
  for (size_t i = 0; i < n_functions; i++)
    MESSAGE_APPEND(result->report, functions, functions[i]);
  gate_free(state.decider);
}

bool project_regenerated(const fake_project *self, size_t index) {
  step_site generator = project_file(self, index)->generator;
  return generator.step && !ran(self, generator);
}

static void build_file(fake_project *self, size_t index, const PB(Plan) *plan,
                       const PB(Options) *options, const census *known) {
  fake_file *source = project_file(self, index);
  unsigned extra_steps = project_regenerated(self, index) ? OTHER_INPUT_STEPS : 0;
  source->current = NULL;
  source->own_groups = UINT64_MAX;
  source->held_group = 0;
  AUTO_MESSAGE PB(Job) *job =
      plan->mix ? plan_for_job(plan, known, pipeline_job_key(source->pipeline)) : NULL;
  if (job && (job->held || job->split)) {
    source->own_groups = job->own_groups;
    source->held_group = job->held_group;
    return;
  }
  if (extra_steps && source->vanishes)
    return;
  AUTO_MESSAGE PB(PipelinePlan) *part = plan_for_pipeline(plan, options, known, source->pipeline);
  g_assert(!pipeline_is_limit_only(source->pipeline) || part->n_skip + part->n_run == 0);
  GByteArray *name = g_bytes_unref_to_array(message_pack(part));
  g_autoptr(GBytes) key = g_byte_array_free_to_bytes(
      g_byte_array_append(name, (const uint8_t *)&extra_steps, sizeof extra_steps));
  part->report_functions = !known && self->distinct_functions;
  source->current = g_hash_table_lookup(source->saved, key);
  if (source->current) {
    self->compiles += part->ask || part->report_steps;
    return;
  }
  fake_object *result = g_new0(fake_object, 1);
  extra_steps += source->unrepeatable ? g_hash_table_size(source->saved) : 0;
  g_hash_table_insert(source->saved, g_bytes_ref(key), result);
  compile(self, index, part, extra_steps, result);
}

void project_build(fake_project *self, const PB(Plan) *plan, const PB(Options) *options,
                   const census *known, bytes only_job) {
  self->links_held = plan->mix && plan->mix->links;
  for (int generated = 0; generated < 2; generated++)
    for (size_t i = 0; i < self->files->len; i++) {
      const fake_file *source = project_file(self, i);
      if ((source->generator.step > 0) == generated &&
          (!only_job.len || bytes_equal(only_job, pipeline_job_key(source->pipeline))))
        build_file(self, i, plan, options, known);
    }
}

const injected_fault *project_test(const fake_project *self) {
  static const injected_fault unjudged = {.effect = EFFECT_SKIP};
  const fake_object *with_sequences =
      self->with_sequences.step ? project_file(self, self->with_sequences.file)->current : NULL;
  if (with_sequences && with_sequences->inside.unjudged)
    return &unjudged;
  const injected_fault *shown = NULL;
  for (size_t i = 0; i < self->n_faults; i++) {
    const injected_fault *next = &self->faults[i];
    if (!next->dies_at.step && (!shown || next->effect == EFFECT_LINK_ERROR) &&
        is_triggered(self, next))
      shown = next;
  }
  return shown;
}

double project_drift(const fake_project *self) {
  double sum = 0;
  for (size_t i = 0; i < self->n_faults; i++)
    sum += is_triggered(self, &self->faults[i]) ? self->faults[i].drift : 0;
  return sum;
}

PB(Difference) *project_compare(const fake_project *self, bytes job) {
  PB(Difference) *difference = message_new(&bisect__v1__difference__descriptor);
  for (uint32_t i = 1; job.len && i <= project_file(self, number_in(job))->groups; i++) {
    PB(Difference__Group) *group = message_new(&bisect__v1__difference__group__descriptor);
    MESSAGE_APPEND(group, symbols, bytes_printf("group%u", i));
    MESSAGE_APPEND(difference, groups, group);
  }
  for (size_t i = 0; i < self->n_faults; i++)
    if (self->faults[i].origin == ORIGIN_ABI && self->faults[i].effect == EFFECT_BUG)
      MESSAGE_APPEND(difference, abi, bytes_printf("A type has another size."));
  return difference;
}
