#include "client/compiler/gcc/steps.h"

#include "lib/common/gate.h"

typedef struct uid_range {
  uint32_t first;
  uint32_t last;
} uid_range;

typedef struct uid_decision {
  uint32_t uid;
  bool runs;
} uid_decision;

static bool is_step(const gcc_planning *planning, const gcc_pass *pass) {
  /* In a link each function brings its own limits on inlining, and without ipa-modref the
   * partitions would get unfinished summaries. */
  if (pass->kind == GCC_PASS_INLINER || pass->kind == GCC_PASS_MODREF)
    return !planning->link_time;
  return !gcc_pass_is_required(pass) && pass->kind != GCC_PASS_IF_CONVERSION;
}

bisect_step gcc_step_describe(const gcc_planning *planning, const gcc_step *step) {
  const gcc_pass *pass = gcc_pass_at(planning->passes, step->pass);
  bisect_unit body =
      g_str_has_prefix(pass->name, "rtl-") ? BISECT_UNIT_MACHINE_FUNCTION : BISECT_UNIT_FUNCTION;
  bool inlines = pass->kind == GCC_PASS_INLINER || pass->kind == GCC_PASS_EARLY_INLINER;
  return (bisect_step){.size = sizeof(bisect_step),
                       .pass = pass->name,
                       .aliases = planning->aliases->pdata[step->pass],
                       .unit = step->function ? body : BISECT_UNIT_MODULE,
                       .symbol = step->function ? step->function->symbol : NULL,
                       .file = step->function ? step->function->file : NULL,
                       .flags = !is_step(planning, pass) ? BISECT_STEP_REQUIRED
                                : inlines                ? BISECT_STEP_DOWNGRADABLE
                                                         : 0};
}

/* ---- Deciding ---- */

typedef struct deciding {
  gcc_steps *steps;
  gate *gate;
  /* The number of the next step. It is beyond any limit once it is not known. */
  uint64_t number;
} deciding;

static gcc_step ask(const deciding *self, guint pass, const gcc_function *function) {
  enum { MAX_ALIASES = 8 };
  gcc_step step = {.pass = pass, .function = function};
  bisect_step described = gcc_step_describe(self->steps->planning, &step);
  bytes aliases[MAX_ALIASES];
  size_t count = 0;
  for (; count < MAX_ALIASES && described.aliases[count]; count++)
    aliases[count] = bytes_of(described.aliases[count]);
  PB(StepId) id = PB_(STEP_ID__INIT);
  id.pass = bytes_of(described.pass);
  id.unit = (PB(Unit))described.unit;
  id.symbol = bytes_of(described.symbol);
  PB(Step) message = PB_(STEP__INIT);
  message.id = &id;
  message.number = self->number;
  int runs = gate_decide(self->gate, &message, aliases, count);
  if (runs < 0)
    g_error("out of memory");
  step.runs = runs;
  step.kept = message.kept;
  return step;
}

static bool add_step(deciding *self, guint pass, const gcc_function *function) {
  gcc_step step = ask(self, pass, function);
  g_array_append_val(self->steps->list, step);
  self->steps->all_run &= step.runs;
  self->number += self->number != UINT64_MAX;
  return step.runs;
}

static void turn_off(GArray *ranges, uint32_t first, uint32_t last) {
  uid_range *latest = ranges->len ? &g_array_index(ranges, uid_range, ranges->len - 1) : NULL;
  if (latest && latest->last + 1 >= first)
    latest->last = last;
  else
    g_array_append_val(ranges, ((uid_range){first, last}));
}

static int compare_decisions(const void *a, const void *b) {
  uint32_t first = ((const uid_decision *)a)->uid;
  uint32_t second = ((const uid_decision *)b)->uid;
  return (first > second) - (first < second);
}

/* GCC goes through all of a pass's ranges for each function. So to keep them few, the numbers
 * between two functions that agree are treated as those are. `others_run` is for the rest. */
static void make_ranges(GArray *ranges, GArray *decisions, bool others_run) {
  g_array_sort(decisions, compare_decisions);
  uint32_t next = 0;
  for (guint i = 0; i < decisions->len; i++) {
    const uid_decision *each = &g_array_index(decisions, uid_decision, i);
    bool gap_runs = i > 0 && each[-1].runs == each->runs ? each->runs : others_run;
    if (!gap_runs && next < each->uid)
      turn_off(ranges, next, each->uid - 1);
    if (!each->runs)
      turn_off(ranges, each->uid, each->uid);
    next = each->uid + 1;
  }
  if (!others_run)
    turn_off(ranges, next, UINT32_MAX);
}

/* The stage has the passes from `first` to just before `end`. */
static void decide_stage(deciding *self, guint first, guint end, const GArray *functions) {
  const gcc_planning *planning = self->steps->planning;
  g_autoptr(GPtrArray) decisions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint pass = first; pass < end; pass++)
    g_ptr_array_add(decisions, g_array_new(FALSE, FALSE, sizeof(uid_decision)));
  if (!functions) {
    self->number = UINT64_MAX;
    self->steps->all_run = false;
  }
  for (guint i = 0; functions && i < functions->len; i++) {
    const gcc_function *function = &g_array_index(functions, gcc_function, i);
    for (guint pass = first; pass < end; pass++) {
      if (!is_step(planning, gcc_pass_at(planning->passes, pass)))
        continue;
      uid_decision decision = {function->uid, add_step(self, pass, function)};
      g_array_append_val(decisions->pdata[pass - first], decision);
    }
  }
  /* A function that is not expected is treated as if it came last. */
  const gcc_function unexpected = {.symbol = ""};
  for (guint pass = first; pass < end; pass++)
    if (is_step(planning, gcc_pass_at(planning->passes, pass)))
      make_ranges(self->steps->ranges->pdata[pass], decisions->pdata[pass - first],
                  ask(self, pass, &unexpected).runs);
}

gcc_steps *gcc_steps_decide(const gcc_planning *planning, const gcc_functions *functions) {
  const GArray *passes = planning->passes;
  gcc_steps *steps = g_new(gcc_steps, 1);
  *steps = (gcc_steps){planning, g_array_new(FALSE, FALSE, sizeof(gcc_step)),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref), true};
  for (guint pass = 0; pass < passes->len; pass++)
    g_ptr_array_add(steps->ranges, g_array_new(FALSE, FALSE, sizeof(uid_range)));
  deciding work = {steps, gate_new(planning->plan), 1};
  if (!work.gate)
    g_error("out of memory");
  for (guint pass = 0, end; pass < passes->len; pass = end) {
    int stage = gcc_pass_at(passes, pass)->stage;
    end = pass + 1;
    while (stage != GCC_NO_STAGE && end < passes->len && gcc_pass_at(passes, end)->stage == stage)
      end++;
    if (stage != GCC_NO_STAGE)
      decide_stage(&work, pass, end, functions->of_stage[stage]);
    else if (is_step(planning, gcc_pass_at(passes, pass)) && !add_step(&work, pass, NULL))
      turn_off(steps->ranges->pdata[pass], 0, UINT32_MAX);
  }
  gate_free(work.gate);
  for (guint pass = 0; steps->all_run && pass < passes->len; pass++)
    g_array_set_size(steps->ranges->pdata[pass], 0);
  return steps;
}

void gcc_steps_free(gcc_steps *self) {
  g_array_unref(self->list);
  g_ptr_array_unref(self->ranges);
  g_free(self);
}

/* ---- Spelling ---- */

/* Without ipa-inline nothing would redirect calls to clones, and -fno-inline would change the
 * earlier steps too. These leave it only the calls whose inlining does not make the file grow. */
#define LEAST_INLINING                                                                             \
  " -fno-inline-functions-called-once --param large-unit-insns=0 --param inline-unit-growth=0"

static void spell_ranges(const gcc_pass *pass, const uid_range *ranges, guint count,
                         GString *options) {
  if (count && pass->kind == GCC_PASS_INLINER) {
    g_string_append(options, LEAST_INLINING);
    return;
  }
  for (guint i = 0; i < count; i++) {
    if (i == 0)
      g_string_append_printf(options, " '-fdisable-%s'", pass->name);
    g_string_append_printf(options, "%c%u:%u", i ? ',' : '=', ranges[i].first, ranges[i].last);
  }
}

void gcc_steps_spell_pass(const gcc_pass *pass, GString *options) {
  spell_ranges(pass, &(uid_range){0, UINT32_MAX}, 1, options);
}

/* If-conversion leaves two versions of a loop, and only the vectorizer can choose between them. */
static guint deciding_pass(const GArray *passes, guint pass) {
  if (gcc_pass_at(passes, pass)->kind == GCC_PASS_IF_CONVERSION)
    for (guint later = pass; later < passes->len; later++)
      if (gcc_pass_at(passes, later)->kind == GCC_PASS_VECTORIZER)
        return later;
  return pass;
}

void gcc_steps_spell(const gcc_steps *self, GString *options) {
  const GArray *passes = self->planning->passes;
  for (guint pass = 0; pass < passes->len; pass++) {
    const GArray *ranges = self->ranges->pdata[deciding_pass(passes, pass)];
    spell_ranges(gcc_pass_at(passes, pass), (const uid_range *)(void *)ranges->data, ranges->len,
                 options);
  }
}

/* ---- Comparing ---- */

static int compare_with_range(const void *uid, const void *range) {
  uint32_t wanted = *(const uint32_t *)uid;
  return (wanted > ((const uid_range *)range)->last) - (wanted < ((const uid_range *)range)->first);
}

const gcc_step *gcc_steps_first_difference(const gcc_steps *self, const gcc_steps *spelled) {
  for (guint i = 0; i < self->list->len; i++) {
    const gcc_step *step = &g_array_index(self->list, gcc_step, i);
    const GArray *ranges = spelled->ranges->pdata[step->pass];
    uint32_t uid = step->function ? step->function->uid : 0;
    bool is_off = ranges->len &&
                  bsearch(&uid, ranges->data, ranges->len, sizeof(uid_range), compare_with_range);
    if (is_off == step->runs)
      return step;
  }
  return NULL;
}
