#include "client/wrapper/saved_links.h"

#include <sys/stat.h>

#include "client/compiler/family.h"
#include "client/job/checkpoints.h"
#include "client/job/job_key.h"
#include "client/shared/inputs.h"
#include "client/wrapper/saved_outputs.h"
#include "client/wrapper/trace.h"

/* The build may keep what these options print, and a trace does not show that. */
#define PRINTS "^--?([MtvV]$|y|Map|cref|stats|verbose|trace|why-|(plugin-opt=-+)?print-)|=-$"

/* It names the temporary file in which GCC's linker plugin lists the symbols. */
#define RESOLUTION_OPTION "-plugin-opt=-fresolution="

/* A linker may write through a symbolic link or into a device, which serving would replace. */
static bool is_special(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool saved_links_apply(const tool_call *self, const link_line *line, const Tree__Record *record) {
  const Tree__Orders *trial = self->current.trial;
  return record->names && !trial->experiment && !trial->audit && !g_str_equal(line->output, "-") &&
         !is_special(line->output) && !arguments_match(line->arguments, PRINTS);
}

/* Under the job's own key, the list would count among the sources that must not change. */
static char *key_of_list(const Tree__Record *record) {
  return g_strdup_printf("read by %.*s", BYTES_ARG(record->key));
}

/* A driver gives random names to its response files and to the resolution file. */
static void add_arguments(char *const *argv, digest *sum) {
  g_autoptr(GPtrArray) expanded = arguments_expand(argv);
  for (guint i = 0; i < expanded->len; i++)
    if (!g_str_has_prefix(expanded->pdata[i], RESOLUTION_OPTION))
      digest_add_text(sum, expanded->pdata[i]);
}

static void add_surroundings(digest *sum) {
  static const char *const variables[] = {
      "COLLECT_GCC",  "COLLECT_GCC_OPTIONS", "COMPILER_PATH",   "GCC_EXEC_PREFIX",
      "GNUTARGET",    "LDEMULATION",         "LD_LIBRARY_PATH", "LD_RUN_PATH",
      "LIBRARY_PATH", "LLD_VERSION",         "LLD_REPRODUCE",   "SOURCE_DATE_EPOCH"};
  for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
    digest_add_text(sum, getenv(variables[i]) ?: "");
  g_autofree char *folder = g_get_current_dir();
  digest_add_text(sum, folder);
}

static bool add_input(const tool_call *self, const char *path, digest *sum) {
  if (call_came_with_system(self, path))
    return file_digest_identity(path, sum);
  digest content = {{0}};
  bool exists = file_digest(path, &content);
  digest_add_text(sum, path);
  digest_add(sum, &content, sizeof content);
  return exists;
}

/* For the link to read other files than those of the list, one of these must have changed, or one
 * that was absent must have appeared. */
static bool name_with(const tool_call *self, const Tree__Record *record, const Tree__Inputs *inputs,
                      digest *name) {
  *name = digest_from_bytes(record->setup_digest.len ? record->setup_digest : inputs->setup_digest);
  digest_add(name, record->key.data, record->key.len);
  /* The journal says that the output holds these objects. */
  digest_add(name, record->input_digest.data, record->input_digest.len);
  bool complete = file_digest_identity(self->program, name);
  add_arguments(self->argv, name);
  add_surroundings(name);
  for (size_t i = 0; complete && i < inputs->n_paths; i++) {
    g_autofree char *path = bytes_to_text(inputs->paths[i]);
    complete = add_input(self, path, name);
  }
  return complete;
}

static Tree__Inputs *load_list(const tool_call *self, const Tree__Record *record) {
  g_autofree char *key = key_of_list(record);
  return inputs_load(self->folder, key);
}

/* Names this link with its inputs as they are now, whatever the plan. The list of inputs is from
 * its latest run. Returns false if there is none, or if a file has gone. */
static bool name_link(const tool_call *self, const Tree__Record *record, digest *name) {
  AUTO_MESSAGE Tree__Inputs *inputs = load_list(self, record);
  return inputs && name_with(self, record, inputs, name);
}

static digest with_plan(digest name, const Tree__Record *record, bool resumed) {
  digest_add(&name, record->plan_digest.data, record->plan_digest.len);
  digest_add_number(&name, resumed);
  return name;
}

bool saved_links_serve(const tool_call *self, const link_line *line, Tree__Record *record) {
  digest name;
  if (job_key_link_must_run(self, record) || !name_link(self, record, &name))
    return false;
  AUTO_MESSAGE Tree__Saved *entry = saved_find(self, with_plan(name, record, false));
  bool resumed = !entry && checkpoints_may_resume(self, record);
  if (resumed)
    entry = saved_find(self, with_plan(name, record, true));
  AUTO_MESSAGE Tree__Inputs *inputs = load_list(self, record);
  if (!entry || !inputs)
    return false;
  /* With its command, it would count as a compile. */
  Tree__Record started = *record;
  started.command = NULL;
  call_journal(self, &started);
  record->served = saved_serve(entry, line->output, NULL);
  record->resumed = record->served && resumed;
  if (record->served && !record->setup_digest.len)
    record->setup_digest = bytes_copy(inputs->setup_digest);
  return record->served;
}

/* Returns NULL unless the link has checkpoints for its inputs as they are now. */
static Tree__Planted *find_checkpoints(const tool_call *self, const Tree__Record *record,
                                       digest *name) {
  return name_link(self, record, name) ? checkpoints_find(self, record->key, *name) : NULL;
}

/* A linker opens its output only when it has optimized, so the resumed one writes that itself. */
bool saved_links_resume(const tool_call *self, const link_line *line, Tree__Record *record) {
  if (!checkpoints_may_resume(self, record) || job_key_link_must_run(self, record))
    return false;
  digest name;
  AUTO_MESSAGE Tree__Planted *planted = find_checkpoints(self, record, &name);
  AUTO_MESSAGE Tree__Saved *first =
      planted ? saved_find(self, digest_from_bytes(planted->saved)) : NULL;
  if (!first)
    return false;
  call_journal(self, record);
  record->resumed = checkpoints_resume(self, record->key, "/dev/null");
  if (record->resumed)
    saved_keep(self, with_plan(name, record, true), line->output, NULL, first->absences);
  return record->resumed;
}

static void plant_if_worthwhile(const tool_call *self, const Tree__Record *record,
                                GPtrArray *arguments) {
  const Tree__Compiler *compiler = record->command ? record->command->compiler : NULL;
  const compiler_family *family =
      compiler && compiler->adapter.len ? family_of_compiler(compiler->name) : NULL;
  uint64_t size = family && family->measure_link ? family->measure_link(record) : 0;
  if (!size || !checkpoints_are_worthwhile(self, record->key, size))
    return;
  digest name;
  AUTO_MESSAGE Tree__Planted *planted = find_checkpoints(self, record, &name);
  if (planted)
    return;
  arguments_add(arguments, family->single_thread_option, NULL);
  checkpoints_ask(self, record->key, 0, NULL);
}

int64_t saved_links_begin(const tool_call *self, const Tree__Record *record, GPtrArray *arguments) {
  plant_if_worthwhile(self, record, arguments);
  trace_begin();
  trace_join_beside_wrapper(self->current.trial->modules);
  return time_now_ns();
}

static Tree__Inputs *list_inputs(const tool_call *self, const trace *seen) {
  Tree__Inputs *inputs = message_new(&tree__inputs__descriptor);
  g_autoptr(GPtrArray) paths = trace_link_inputs(seen);
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *as_response_file = g_strconcat("@", paths->pdata[i], NULL);
    if (!g_strv_contains((const char *const *)self->argv, as_response_file))
      MESSAGE_APPEND(inputs, paths, bytes_copy(bytes_of(paths->pdata[i])));
  }
  return inputs;
}

/* A job that races with the link may replace a file after the linker has read it. */
static bool are_unchanged_since(const Tree__Inputs *inputs, int64_t time_ns) {
  for (size_t i = 0; i < inputs->n_paths; i++) {
    g_autofree char *path = bytes_to_text(inputs->paths[i]);
    Tree__Stamp stamp;
    if (!file_stamp(path, &stamp) || stamp.changed_ns >= time_ns)
      return false;
  }
  return true;
}

static const char *resolution_file(const link_line *line) {
  for (char **word = (char **)line->arguments->pdata; *word; word++)
    if (g_str_has_prefix(*word, RESOLUTION_OPTION))
      return *word + strlen(RESOLUTION_OPTION);
  return NULL;
}

/* Returns false if the output cannot be saved, and otherwise sets `name`. */
static bool save(const tool_call *self, const link_line *line, const Tree__Record *record,
                 const trace *seen, int64_t began_ns, digest *name) {
  if (!record->setup_digest.len || record->why.len ||
      !trace_covers_link(seen, line->output, resolution_file(line)))
    return false;
  AUTO_MESSAGE Tree__Inputs *inputs = list_inputs(self, seen);
  inputs->setup_digest = bytes_copy(record->setup_digest);
  g_autofree char *key = key_of_list(record);
  if (!name_with(self, record, inputs, name) || !are_unchanged_since(inputs, began_ns) ||
      !inputs_store(self->folder, key, inputs, NULL))
    return false;
  AUTO_MESSAGE Tree__Absences *absences = trace_absences(seen);
  saved_keep(self, with_plan(*name, record, false), line->output, NULL, absences);
  return true;
}

void saved_links_end(const tool_call *self, const link_line *line, const Tree__Record *record,
                     int64_t began_ns, bool succeeded) {
  g_autoptr(trace) seen = trace_end();
  digest name;
  if (succeeded && save(self, line, record, seen, began_ns, &name))
    checkpoints_keep(self, record->key, name, with_plan(name, record, false));
  else
    checkpoints_discard(self, record->key);
}
