/* A fake project with a fake compiler, whose faults are known. Steps pass through the real gate.
 *
 * As in LLVM, a fifth of the steps change the code, some passes far more often than others, and
 * skipping a step shifts the numbers of those after it. */
#ifndef TESTS_SIMULATION_PROJECT_H
#define TESTS_SIMULATION_PROJECT_H

#include "daemon/plan/census.h"
#include "daemon/plan/step_list.h"
#include "tests/simulation/sequences.h"

/* A step by its number in the census. Step 0 means none. */
typedef struct step_site {
  size_t file;
  uint32_t step;
} step_site;

typedef enum fault_effect {
  /* The test fails, and is right to. */
  EFFECT_BUG,
  /* The test fails because the program needs optimizing. */
  EFFECT_UNOPTIMIZED,
  /* The test exits with 125. */
  EFFECT_SKIP,
  EFFECT_LINK_ERROR,
  /* The test times out. */
  EFFECT_TIMEOUT,
  /* These end the compile at `dies_at`. */
  EFFECT_CRASH,
  EFFECT_HANG,
  EFFECT_FATAL_ERROR,
} fault_effect;

typedef enum death_place {
  PLACE_STEP,
  /* A required pass after the step, which asks before it runs or does not. */
  PLACE_REQUIRED,
  PLACE_SILENT,
  PLACE_FRONT_END,
} death_place;

/* What a fault's `needs` stand for. */
typedef enum fault_origin {
  ORIGIN_STEPS,
  /* The build's own compile of these groups of functions, which are numbered like steps. */
  ORIGIN_FRONT_END,
  /* The build's own links. */
  ORIGIN_LINKS,
  /* The first one's file is the build's own, and the second's is held. */
  ORIGIN_ABI,
  /* The file is held, and the links are not. */
  ORIGIN_RUNTIME,
} fault_origin;

enum { MAX_NEEDS = 4, MAX_FAULTS = 48, STEPS_PER_FUNCTION = 120 };

/* It is triggered if all of `needs` ran and `unless` did not. Of several, the test shows the
 * first. */
typedef struct injected_fault {
  fault_effect effect;
  step_site needs[MAX_NEEDS];
  step_site unless;
  /* The exit status less 1, and a stand-in for the output. */
  uint32_t status;
  uint32_t output;
  step_site dies_at;
  death_place dies_in;
  fault_origin origin;
  /* With `compare`: the relative error that it causes. */
  double drift;
} injected_fault;

/* What one compile did. */
typedef struct fake_object {
  /* By step: whether it ran. */
  bool *ran;
  uint64_t code;
  PB(Pipeline) *report;
  step_list *steps;
  sequences_result inside;
  /* If it died: how, and the last pass that asked. */
  const injected_fault *death;
  PB(Step) *last;
} fake_object;

typedef struct fake_file {
  PB(Pipeline) *pipeline;
  uint32_t length;
  /* By step: whether it changes the code. */
  bool *changes;
  /* The step that generates its input. Without it the file has other steps, or with `vanishes`
   * is not compiled at all. */
  step_site generator;
  bool vanishes;
  bool unrepeatable;
  /* Its groups of functions, and how many of them the latest build did not take from the baseline.
   * That is UINT64_MAX unless the file was held or split. */
  uint32_t groups;
  uint64_t own_groups;
  uint32_t held_group;
  /* Saved outputs, and the one in the latest build or NULL. */
  GHashTable *saved;
  const fake_object *current;
} fake_file;

typedef struct fake_project {
  GRand *random;
  uint64_t salt;
  GArray *files;
  injected_fault faults[MAX_FAULTS];
  size_t n_faults;
  /* Its compiler does not say which steps changed the code. */
  bool hides_all_changes;
  /* A step that changes the code and says that it did not. */
  step_site hides_its_change;
  /* The one step that has transformations. */
  step_site with_sequences;
  fake_sequences sequences;
  /* No two files have a function of the same name, and the census reports them. */
  bool distinct_functions;
  bool links_held;
  unsigned compiles;
} fake_project;

void project_init(fake_project *self, uint32_t seed);
void project_clear(fake_project *self);

/* Files are added in their global order. */
void project_add_file(fake_project *self, PB(Stage) stage, uint32_t length);
/* Adds files of very unequal sizes with about so many steps in all. */
void project_add_files(fake_project *self, size_t count, uint32_t steps);
/* Gives each file this compiler, and a source. */
void project_set_compiler(fake_project *self, const char *compiler);
/* Has the file searched with stock flags that can only set a limit. */
void project_take_adapter_away(fake_project *self, size_t index);
void project_add_fault(fake_project *self, injected_fault added);
fake_file *project_file(const fake_project *self, size_t index);

/* Returns a random number from `low` to `high`. */
uint32_t project_draw(fake_project *self, uint32_t low, uint32_t high);
bool project_chance(fake_project *self, double probability);
/* These return a random step that changes the code, as the first and last of each file do. */
step_site project_site_in(fake_project *self, size_t index, uint32_t low, uint32_t high);
step_site project_site_by_file(fake_project *self);
step_site project_site_by_step(fake_project *self);

bytes project_pass(uint32_t step);
/* Returns the hash of the step's function. */
uint32_t project_function_at(const fake_project *self, step_site at);
uint64_t project_number(const fake_project *self, step_site at);
/* Returns the step that a culprit names by identity. */
step_site project_identify(const fake_project *self, const PB(Culprit) *culprit);

/* Sets each file's `current`. */
void project_build(fake_project *self, const PB(Plan) *plan, const PB(Options) *options,
                   const census *known, bytes only_job);
/* Whether the latest build generated another input for the file than the census did. */
bool project_regenerated(const fake_project *self, size_t index);
/* Returns the fault that shows when the latest build is linked and tested, or NULL. */
const injected_fault *project_test(const fake_project *self);
/* Returns the sum of the drifts of all the faults that it has. */
double project_drift(const fake_project *self);
/* Returns what a driver would say of the job, for message_free. */
PB(Difference) *project_compare(const fake_project *self, bytes job);

#endif
