#include "client/ctl/trial/trial_experiment.h"

#include "client/checks/log_path.h"
#include "client/compiler/stock.h"
#include "client/shared/install.h"
#include "client/shared/preload_variables.h"
#include "client/shared/ways.h"

const PB(Experiment) *trial_experiment(const local_trial *trial) {
  return trial->record && trial->record->plan ? trial->record->plan->experiment : NULL;
}

bool trial_experiment_has_sanitizers(const local_trial *trial) {
  const PB(Experiment) *experiment = trial_experiment(trial);
  return experiment && experiment->flags == PB_(SWITCH__SWITCH_SANITIZERS);
}

static bool asks_for(const local_trial *trial, PB(Examination__Check) check) {
  const PB(Experiment) *experiment = trial_experiment(trial);
  return experiment && experiment->examination && experiment->examination->check == check;
}

bool trial_experiment_checks_program(const local_trial *trial) {
  return trial_experiment_has_sanitizers(trial) ||
         asks_for(trial, PB_(EXAMINATION__CHECK__CHECK_PROGRAM));
}

bool trial_experiment_has_checks(const local_trial *trial) {
  return trial_experiment_checks_program(trial) ||
         asks_for(trial, PB_(EXAMINATION__CHECK__CHECK_OPTIMIZED));
}

/* A sanitized object needs the sanitizer's library. Other flags can choose start-up files, as
 * -ffast-math does, but those serve the whole program and not just one of its files. */
PB(Switch) trial_experiment_link_switch(const local_trial *trial) {
  const PB(Experiment) *experiment = trial_experiment(trial);
  bool reaches_links =
      experiment && (trial_experiment_has_sanitizers(trial) || !experiment->n_pipelines);
  return reaches_links ? experiment->flags : PB_(SWITCH__SWITCH_NONE);
}

/* These prevail over the options in the checks. Meson, for one, asks the sanitizers to abort unless
 * the variables are set. */
char **trial_experiment_environment(const local_trial *trial, char **environment) {
  if (!environment || !trial_experiment_has_sanitizers(trial))
    return environment;
  environment = g_environ_unsetenv(environment, "LSAN_OPTIONS");
  environment = g_environ_setenv(environment, "UBSAN_OPTIONS", "halt_on_error=0", TRUE);
  return g_environ_setenv(environment, "ASAN_OPTIONS",
                          "halt_on_error=0:detect_leaks=0:" ASAN_LINK_OPTION, TRUE);
}

/* ---- Link-time optimization ---- */

static bool holds_bitcode(const build_job *link) {
  for (size_t i = 0; link->object_list && i < link->object_list->n_ingredients; i++)
    if (link->object_list->ingredients[i]->bitcode)
      return true;
  return false;
}

/* A function keeps the flags that it was compiled with, and bitcode has lines only if its compile
 * was asked for them. Nothing else of the experiment changes such a compile, so its output serves
 * for every trial with the same switch. */
void trial_experiment_add_linked_jobs(const local_trial *trial) {
  const PB(Experiment) *experiment = trial_experiment(trial);
  if (!experiment)
    return;
  JOBS_EACH (trial->tree->jobs, link) {
    if (!link->in_experiment || !(experiment->flags || holds_bitcode(link)))
      continue;
    JOB_OBJECTS_EACH (link, object) {
      build_job *compile = object->owner;
      if (!compile->searched || compile->in_experiment || compile->held)
        continue;
      compile->in_experiment = true;
      digest_add_number(&compile->wanted, experiment->flags);
      digest_add_number(&compile->wanted, experiment->examination != NULL);
    }
  }
}

/* ---- The wrapper's part ---- */

GBytes *trial_experiment_checks_object(const char *log_path, GError **error) {
  g_autofree char *installed = install_checks();
  g_autofree char *object = NULL;
  gsize size = 0;
  char *marker = g_file_get_contents(installed, &object, &size, NULL)
                     ? memmem(object, size, CHECK_LOG_PATH_MARKER, sizeof CHECK_LOG_PATH_MARKER)
                     : NULL;
  if (!marker || object + size - marker < CHECK_LOG_PATH_SIZE)
    error_set(error, "%s is missing or damaged; build or install bisectd again", installed);
  else if (g_strlcpy(marker, log_path, CHECK_LOG_PATH_SIZE) >= CHECK_LOG_PATH_SIZE)
    error_set(error, "the path %s is too long; set XDG_STATE_HOME", log_path);
  else
    return g_bytes_new_take(g_steal_pointer(&object), size);
  return NULL;
}

static GBytes *checks_for_tree(const work_tree *tree, GError **error) {
  g_autofree char *log_path = tree_path(tree, TREE_SIGHTINGS_FOLDER "/" CHECK_LOG_NAME);
  return trial_experiment_checks_object(log_path, error);
}

static bool is_covered(const PB(Experiment) *experiment, const build_job *job) {
  for (size_t i = 0; i < experiment->n_pipelines; i++)
    if (bytes_equal(experiment->pipelines[i], bytes_of(job->key)))
      return true;
  return !experiment->n_pipelines;
}

/* A compiler that is searched by file may be any at all, and have few of the switches. Returns one
 * such if the switch would change no compile, or else NULL. */
static const Tree__Compiler *find_compiler_without_switch(const local_trial *trial) {
  const PB(Experiment) *experiment = trial_experiment(trial);
  const Tree__Compiler *compiler = NULL;
  JOBS_EACH (trial->tree->jobs, job) {
    if (!experiment || !experiment->flags || !job->searched || !is_covered(experiment, job))
      continue;
    compiler = job->command ? job->command->compiler : NULL;
    if (!compiler || compiler->way != WAY(FILE))
      return NULL;
    g_autofree char *flags = stock_switch_flags(compiler->name, experiment->flags);
    if (flags)
      return NULL;
  }
  return compiler;
}

bool trial_experiment_is_ready(const local_trial *trial, GError **error) {
  const Tree__Compiler *lacking = find_compiler_without_switch(trial);
  if (lacking)
    return error_set(error, "bisectd knows no flag of %.*s for this experiment",
                     BYTES_ARG(lacking->name));
  if (!trial_experiment_has_checks(trial))
    return true;
  g_autoptr(GBytes) object = checks_for_tree(trial->tree, error);
  return object != NULL;
}

static bool copy_checks(const work_tree *tree, const char *path, GError **error) {
  g_autoptr(GBytes) object = checks_for_tree(tree, error);
  return object &&
         file_publish(path, g_bytes_get_data(object, NULL), g_bytes_get_size(object), error);
}

Tree__Experiment *trial_experiment_prepare(const local_trial *trial, GError **error) {
  const PB(Experiment) *experiment = trial_experiment(trial);
  AUTO_MESSAGE Tree__Experiment *part = message_new(&tree__experiment__descriptor);
  part->flags = (uint32_t)experiment->flags;
  part->link_switch = (uint32_t)trial_experiment_link_switch(trial);
  part->examines = experiment->examination != NULL;
  part->keeps_warnings = trial->tree->state->failed_job.len > 0;
  if (!trial_experiment_has_checks(trial))
    return g_steal_pointer(&part);
  g_autofree char *path = tree_path(trial->tree, "checks.o");
  part->checks = bytes_copy(bytes_of(path));
  part->sightings_folder = bytes_of(tree_path(trial->tree, TREE_SIGHTINGS_FOLDER));
  return copy_checks(trial->tree, path, error) ? g_steal_pointer(&part) : NULL;
}
