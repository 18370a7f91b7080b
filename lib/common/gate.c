#include "lib/common/gate.h"

#include <stdlib.h>

#include "lib/common/names.h"

/* The lists of a plan that name a step. */
enum { LISTED_SKIP = 1, LISTED_RUN = 2 };

struct gate {
  const PB(PipelinePlan) *plan;
  uint64_t steps;
  uint64_t skippable;
  uint64_t steps_digest;
  /* By site: the steps so far. */
  digest_map occurrences;
  /* By identity: a sum of LISTED_ values. */
  digest_map listed;
  names passes;
  /* For Pipeline.functions. The list has room for one too many, and the map has its members. */
  uint32_t *functions;
  size_t n_functions;
  digest_map known_functions;
  uint32_t latest_function;
};

/* A site is what all occurrences of a step have in common. */
static digest site_of(const PB(StepId) *id) {
  digest site = digest_of(id->pass.data, id->pass.len);
  digest_add_number(&site, id->unit);
  digest_add(&site, id->symbol.data, id->symbol.len);
  return site;
}

static digest identity_of(digest site, uint32_t occurrence) {
  digest_add_number(&site, occurrence);
  return site;
}

static bool list_steps(gate *self, PB(StepId) *const *ids, size_t count, uint32_t list) {
  for (size_t i = 0; i < count; i++) {
    uint32_t *lists =
        digest_map_slot(&self->listed, identity_of(site_of(ids[i]), ids[i]->occurrence));
    if (!lists)
      return false;
    *lists |= list;
  }
  return true;
}

bool gate_change_plan(gate *self, const PB(PipelinePlan) *plan) {
  self->plan = plan;
  digest_map_clear(&self->listed);
  return list_steps(self, plan->skip, plan->n_skip, LISTED_SKIP) &&
         list_steps(self, plan->run, plan->n_run, LISTED_RUN);
}

gate *gate_new(const PB(PipelinePlan) *plan) {
  gate *self = calloc(1, sizeof *self);
  if (!self)
    return NULL;
  if (plan->report_functions)
    self->functions = malloc((PIPELINE_MAX_FUNCTIONS + 1) * sizeof *self->functions);
  if ((self->functions || !plan->report_functions) && gate_change_plan(self, plan))
    return self;
  gate_free(self);
  return NULL;
}

void gate_free(gate *self) {
  if (!self)
    return;
  digest_map_clear(&self->occurrences);
  digest_map_clear(&self->listed);
  names_clear(&self->passes);
  free(self->functions);
  digest_map_clear(&self->known_functions);
  free(self);
}

/* Not tolower, whose answer depends on the locale of the process that we run in. */
static int fold_case(uint8_t letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool same_spelling(bytes a, bytes b) {
  if (a.len != b.len)
    return false;
  for (size_t i = 0; i < a.len; i++)
    if (fold_case(a.data[i]) != fold_case(b.data[i]))
      return false;
  return true;
}

static bool names_pass(const bytes *list, size_t count, bytes pass, const bytes *aliases,
                       size_t n_aliases) {
  for (size_t i = 0; i < count; i++) {
    if (same_spelling(list[i], pass))
      return true;
    for (size_t j = 0; j < n_aliases; j++)
      if (same_spelling(list[i], aliases[j]))
        return true;
  }
  return false;
}

static bool is_kept(const PB(PipelinePlan) *plan, bytes pass, const bytes *aliases,
                    size_t n_aliases) {
  return names_pass(plan->keep, plan->n_keep, pass, aliases, n_aliases) ||
         (plan->n_only && !names_pass(plan->only, plan->n_only, pass, aliases, n_aliases));
}

static bool note_spellings(gate *self, bytes pass, const bytes *aliases, size_t n_aliases) {
  for (size_t i = 0; i < n_aliases; i++)
    if (names_intern(&self->passes, aliases[i]) < 0)
      return false;
  return names_intern(&self->passes, pass) >= 0;
}

static bool note_function(gate *self, bytes symbol) {
  if (!self->functions || !symbol.len || self->n_functions > PIPELINE_MAX_FUNCTIONS)
    return true;
  uint32_t hash = digest_function(symbol);
  if (self->n_functions && hash == self->latest_function)
    return true;
  self->latest_function = hash;
  uint32_t *steps = digest_map_slot(&self->known_functions, digest_of(&hash, sizeof hash));
  if (steps && ++*steps == 1)
    self->functions[self->n_functions++] = hash;
  return steps != NULL;
}

/* Counts the occurrence. Returns the lists that name the step, or -1 when out of memory. */
static int identify(gate *self, PB(StepId) *id) {
  const PB(PipelinePlan) *plan = self->plan;
  bool names_steps = plan->n_skip || plan->n_run;
  if (!names_steps && !plan->report_steps && !plan->ask && !plan->inside)
    return 0;
  digest site = site_of(id);
  if (id->occurrence == 0) {
    uint32_t *count = digest_map_slot(&self->occurrences, site);
    if (!count)
      return -1;
    id->occurrence = ++*count;
  }
  return names_steps ? (int)digest_map_get(&self->listed, identity_of(site, id->occurrence)) : 0;
}

int gate_decide(gate *self, PB(Step) *step, const bytes *aliases, size_t n_aliases) {
  const PB(PipelinePlan) *plan = self->plan;
  PB(StepId) *id = step->id;
  if (plan->report_passes && !note_spellings(self, id->pass, aliases, n_aliases))
    return -1;
  if (step->required)
    return 1;
  int lists = identify(self, id);
  if (lists < 0 || !note_function(self, id->symbol))
    return -1;

  if (step->number == 0)
    step->number = self->steps + 1;
  self->steps = step->number;
  bool within_limit = !plan->limited || step->number <= plan->limit;
  if (within_limit)
    self->steps_digest = digest_step(self->steps_digest, id->pass, id->unit, id->symbol);
  step->kept = is_kept(plan, id->pass, aliases, n_aliases);
  if (step->kept)
    return 1;
  self->skippable++;
  return !(lists & LISTED_SKIP) && (within_limit || (lists & LISTED_RUN));
}

void gate_summarize(const gate *self, PB(Pipeline) *pipeline) {
  pipeline->steps = self->steps;
  pipeline->skippable = self->skippable;
  pipeline->steps_digest = self->steps_digest;
}

static bool same_list(const bytes *a, size_t n_a, const bytes *b, size_t n_b) {
  for (size_t i = 0; i < n_a && n_a == n_b; i++)
    if (!bytes_equal(a[i], b[i]))
      return false;
  return n_a == n_b;
}

static bool has_come(const gate *self, const PB(StepId) *id) {
  return id && id->occurrence <= digest_map_get(&self->occurrences, site_of(id));
}

bool gate_is_untouched_by(const gate *self, const PB(PipelinePlan) *plan) {
  const PB(PipelinePlan) *own = self->plan;
  for (size_t i = 0; i < plan->n_skip; i++)
    if (has_come(self, plan->skip[i]))
      return false;
  return (!plan->limited || plan->limit >= self->steps) &&
         !(plan->inside && has_come(self, plan->inside->step)) &&
         same_list(plan->keep, plan->n_keep, own->keep, own->n_keep) &&
         same_list(plan->only, plan->n_only, own->only, own->n_only) &&
         same_list(plan->disabled_rules, plan->n_disabled_rules, own->disabled_rules,
                   own->n_disabled_rules);
}

uint32_t *gate_functions(const gate *self, size_t *count) {
  bool reports = self->plan->report_functions && self->n_functions <= PIPELINE_MAX_FUNCTIONS;
  *count = reports ? self->n_functions : 0;
  return self->functions;
}

const bytes *gate_passes(const gate *self, size_t *count) {
  *count = self->passes.count;
  return self->passes.items;
}
