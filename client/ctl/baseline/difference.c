#include "client/ctl/baseline/difference.h"

#include "client/ctl/baseline/call_order.h"
#include "client/ctl/baseline/code.h"
#include "client/ctl/baseline/conventions.h"
#include "client/ctl/baseline/function_groups.h"
#include "client/ctl/baseline/layouts.h"
#include "client/ctl/baseline/links.h"
#include "client/ctl/baseline/macros.h"
#include "client/ctl/baseline/settings.h"
#include "client/shared/link_commands.h"

enum { MAX_OUTPUTS = 8 };

/* ---- A compile ---- */

/* The build's own flags may put the debug info where it cannot be read. */
static char *compile_with_types(command_pair *pair, int side) {
  static const struct {
    const char *given, *undone;
  } obstacles[] = {{"^-flto", " -fno-lto"},
                   {"^-fdebug-types-section$", " -fno-debug-types-section"},
                   {"^-gz", " -gz=none"},
                   {"^-femit-struct-debug-", " -femit-struct-debug-detailed=any"}};
  g_autoptr(GString) flags = g_string_new("-c -g2");
  for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++)
    if (pair_last_flag(pair, side, obstacles[i].given))
      g_string_append(flags, obstacles[i].undone);
  return pair_compile(pair, side, flags->str);
}

/* `sources` is NULL unless both could be preprocessed. */
static void compare_abi(difference_notes *notes, preprocessed_source *const *sources) {
  g_autofree char *own = compile_with_types(notes->pair, SIDE_OWN);
  g_autofree char *good = compile_with_types(notes->pair, SIDE_BASELINE);
  char *objects[] = {own, good};
  conventions_compare_flags(notes);
  if (sources)
    conventions_compare_macros(notes, sources, objects);
  if (own && good)
    layouts_compare(notes, objects);
}

void difference_of_compile(command_pair *pair, PB(Difference) *into) {
  g_auto(difference_notes) notes;
  notes_init(&notes, pair, into);
  g_autoptr(preprocessed_source) own = preprocessed_new(pair, SIDE_OWN);
  g_autoptr(preprocessed_source) good = own ? preprocessed_new(pair, SIDE_BASELINE) : NULL;
  preprocessed_source *sources[] = {own, good};
  g_auto(front_ends) functions;
  front_ends_read(&functions, pair);
  compare_abi(&notes, good ? sources : NULL);
  if (good)
    macros_compare(&notes, sources, &functions);
  call_order_compare(&notes, &functions);
  settings_note_flags(&notes);
  if (good)
    settings_compare(&notes, sources);
  code_compare(&notes);
}

/* ---- A trial ---- */

/* Names the good compiler. Fails if the pair was stopped. */
static bool finish_with(command_pair *pair, PB(Difference) *into, GError **error) {
  if (!into->good_compiler.len)
    into->good_compiler = bytes_copy(bytes_of(pair->sides[SIDE_BASELINE].compiler));
  if (!pair->stop)
    return true;
  g_propagate_error(error, g_steal_pointer(&pair->stop));
  return false;
}

static bool compare_compile(const work_tree *tree, const build_job *job, process_spec limits,
                            PB(Difference) *into, GError **error) {
  g_autoptr(command_pair) pair = pair_of_compile(tree, job, limits);
  if (!pair)
    return true;
  difference_of_compile(pair, into);
  function_groups_add(pair, job->key, into);
  return finish_with(pair, into, error);
}

static bool compare_link(const work_tree *tree, const Tree__Command *link, process_spec limits,
                         PB(Difference) *into, GError **error) {
  g_autoptr(command_pair) pair = pair_of_link(tree, link, limits);
  if (!pair)
    return true;
  g_auto(difference_notes) notes;
  notes_init(&notes, pair, into);
  links_compare(&notes);
  settings_note_flags(&notes);
  return finish_with(pair, into, error);
}

/* A build links its tools and libraries first, and its programs last. */
static bool compare_links(const work_tree *tree, process_spec limits, PB(Difference) *into,
                          GError **error) {
  const GPtrArray *jobs = tree->jobs->all;
  for (guint i = jobs->len; i-- > 0 && into->n_outputs < MAX_OUTPUTS;) {
    const build_job *job = jobs->pdata[i];
    if (job->kind != TREE__RECORD__KIND__LINK || !job->census || job_is_probe(job))
      continue;
    g_autofree char *output =
        job->output ? g_strdup(job->output) : bytes_to_text(job->census->output);
    MESSAGE_APPEND(into, outputs, bytes_of(tree_show(tree, output)));
    AUTO_MESSAGE Tree__Command *link = link_commands_load(tree->folder, job->census->output);
    if (link && !compare_link(tree, link, limits, into, error))
      return false;
  }
  return true;
}

bool difference_is_wanted(const local_trial *trial) {
  return trial->record->plan && trial->record->plan->comparison;
}

bool difference_add(const local_trial *trial, process_spec limits, PB(Build) *build,
                    GError **error) {
  if (!difference_is_wanted(trial))
    return true;
  const work_tree *tree = trial->tree;
  bytes key = trial->record->plan->comparison->job;
  build->difference = message_new(&bisect__v1__difference__descriptor);
  return key.len
             ? compare_compile(tree, jobs_find(tree->jobs, key), limits, build->difference, error)
             : compare_links(tree, limits, build->difference, error);
}

bool difference_report_alone(local_trial *trial, process_spec limits, GError **error) {
  AUTO_MESSAGE PB(ReportBuildRequest) *report =
      message_new(&bisect__v1__report_build_request__descriptor);
  report->build = message_new(&bisect__v1__build__descriptor);
  return difference_add(trial, limits, report->build, error) &&
         local_trial_report_build(trial, report, error);
}
