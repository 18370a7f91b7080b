#include "client/wrapper/link.h"

#include <unistd.h>

#include "client/compiler/family.h"
#include "client/job/caught.h"
#include "client/job/job_key.h"
#include "client/job/warnings.h"
#include "client/shared/link_commands.h"
#include "client/shared/link_objects.h"
#include "client/wrapper/experiment.h"
#include "client/wrapper/held.h"
#include "client/wrapper/saved_links.h"

static char *key_of(const tool_call *self, Tree__Record__Kind kind, const char *output) {
  g_autofree char *path = path_absolute(output);
  g_autofree char *relative = path_relative(path, self->root);
  return g_strconcat(kind == TREE__RECORD__KIND__LINK ? "link " : "archive ", relative, NULL);
}

static Tree__Record *new_record(const tool_call *self, Tree__Record__Kind kind,
                                const char *output) {
  g_autofree char *path = path_absolute(output);
  Tree__Record *record = call_record(self, kind, key_of(self, kind, output), path);
  record->held = kind == TREE__RECORD__KIND__LINK && self->current.trial->links_held;
  return record;
}

static Tree__Record *start(const tool_call *self, Tree__Record__Kind kind, const char *output) {
  Tree__Record *record = new_record(self, kind, output);
  call_journal(self, record);
  return record;
}

static int run_linker(const tool_call *self, const Tree__Record *record,
                      const GPtrArray *arguments) {
  int status;
  for (const compiler_family *const *family = compiler_families; *family; family++)
    if ((*family)->run_link && (*family)->run_link(self, record, arguments, &status))
      return status;
  return call_run(self, (char **)arguments->pdata);
}

/* Returns the wait status to journal. */
static int end_in_families(Tree__Record *record, int status) {
  for (const compiler_family *const *family = compiler_families; *family; family++)
    if ((*family)->end_link)
      status = (*family)->end_link(record, status);
  return status;
}

/* Lets each family make the link a job with pipelines, and runs it. */
static int run_with_families(const tool_call *self, const link_line *line, Tree__Record *record,
                             GPtrArray *arguments) {
  for (const compiler_family *const *family = compiler_families; *family; family++)
    if ((*family)->begin_link)
      (*family)->begin_link(self, line, record, arguments);
  bool savable = saved_links_apply(self, line, record);
  if (savable &&
      (saved_links_serve(self, line, record) || saved_links_resume(self, line, record))) {
    call_finish(self, record, end_in_families(record, 0));
    return 0;
  }
  if (record->setup_digest.len)
    call_journal(self, record);
  int64_t began_ns = savable ? saved_links_begin(self, record, arguments) : 0;
  int status = run_linker(self, record, arguments);
  int journaled_status = end_in_families(record, status);
  if (savable)
    saved_links_end(self, line, record, began_ns, status == 0);
  /* A link that optimized in the census has a plan, even if held compiles leave it nothing to do.
   */
  if (self->current.trial->baseline && !self->current.trial->census && !record->names)
    job_key_name_link(self, record);
  call_finish(self, record, journaled_status);
  return status;
}

/* If the link optimized in the census, it has a plan, though now it opens no pipeline. */
static int run_held_linker(const tool_call *self, Tree__Record *record, GPtrArray *arguments) {
  job_key_name_link(self, record);
  setenv(ENV_HELD_LINK, "1", 1);
  int status = call_run(self, (char **)arguments->pdata);
  call_finish(self, record, status);
  return status;
}

static bool has_stand_in(const tool_call *self, const Tree__Record *record) {
  const Tree__StandIn *other = self->current.trial->stand_in;
  if (!other)
    return false;
  AUTO_MESSAGE Tree__Record *named = message_copy(record);
  job_key_name_link(self, named);
  return bytes_equal(named->key, other->job);
}

/* bisectctl has linked this output another way, and that one goes in its place. */
static int copy_stand_in(const tool_call *self, const link_line *line, Tree__Record *record) {
  job_key_name_link(self, record);
  g_autofree char *path = bytes_to_text(self->current.trial->stand_in->path);
  g_autofree char *content = NULL;
  gsize size;
  GError *error = NULL;
  unlink(line->output);
  if (!g_file_get_contents(path, &content, &size, &error) ||
      !g_file_set_contents_full(line->output, content, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                0777, &error))
    call_fail(error);
  record->served = true;
  call_finish(self, record, 0);
  return 0;
}

int link_intercept(const tool_call *self) {
  g_autoptr(link_line) line = link_line_parse(self->argv);
  caught_note(CAUGHT_LINK);
  if (line->files->len + line->libraries->len == 0 || call_is_probe(self, line->output))
    call_stand_aside(self);
  for (const compiler_family *const *family = compiler_families; *family; family++)
    if ((*family)->take_link)
      (*family)->take_link(self, line);

  AUTO_MESSAGE Tree__Record *record = start(self, TREE__RECORD__KIND__LINK, line->output);
  /* The objects are read before the linker reads them. If a racing job then replaces one, the link
   * looks stale, which is the safe mistake. */
  link_line_add_objects(line, self, record);
  if (has_stand_in(self, record))
    return copy_stand_in(self, line, record);
  g_autoptr(GPtrArray) arguments = experiment_linker_arguments(self, line, record);
  warnings_relax_link(self, line, arguments);
  int status = record->held ? run_held_linker(self, record, arguments)
                            : run_with_families(self, line, record, arguments);
  experiment_forget_sightings(self);
  return status;
}

void link_note_driver(const tool_call *self, const command *given) {
  const Tree__Orders *trial = self->current.trial;
  if (!trial->census || !experiment_links_for_the_build(self, given))
    return;
  g_autoptr(link_line) line = link_line_parse(self->argv);
  g_autofree char *output = path_absolute(line->output);
  link_commands_keep(self->folder, self->program, given, output);
}

bool link_is_held(const tool_call *self, const command *given) {
  return self->current.trial->links_held && experiment_links_for_the_build(self, given);
}

/* A caught_run_fn. */
static int run_held_driver(const tool_call *self, char *const *argv) {
  g_autoptr(link_line) line = link_line_parse(argv);
  g_autoptr(GPtrArray) spelled = held_arguments(self, line->arguments);
  return held_run_link(self, spelled, line->output);
}

int link_run_driver(const tool_call *self, const command *given, const GPtrArray *arguments) {
  char *const *argv = (char **)arguments->pdata;
  g_autoptr(link_line) line = link_line_parse(argv);
  bool held = link_is_held(self, given);
  bool may_link_itself = held || self->family->capabilities & FAMILY_MAY_LINK_ITSELF;
  if (!may_link_itself || call_is_probe(self, line->output))
    return call_run(self, argv);
  AUTO_MESSAGE Tree__Record *record = new_record(self, TREE__RECORD__KIND__LINK, line->output);
  link_line_add_objects(line, self, record);
  watched_run ran = caught_watch(self, argv, line->output, held ? run_held_driver : call_run);
  if (ran.status != 0 || !ran.wrote_output || ran.caught & CAUGHT_LINK || !record->n_ingredients)
    return ran.status;
  const Tree__Experiment *experiment = self->current.trial->experiment;
  record->link_switch = experiment ? experiment->link_switch : 0;
  record->records_flags = record->link_switch != 0;
  call_journal(self, record);
  call_finish(self, record, ran.status);
  return ran.status;
}

/* ar [--OPTION...] [-]KEYS [POSITION] ARCHIVE MEMBER...  Returns the archive if members go in. */
static const char *written_archive(char **words) {
  for (char **at = words + 1; *at; at++)
    if (link_line_msvc_output(*at))
      return link_line_msvc_output(*at);
  g_autoptr(GString) keys = g_string_new(NULL);
  for (char **at = words + 1; *at; at++) {
    if (g_str_equal(*at, "--plugin") && at[1])
      at++;
    else if (g_str_has_prefix(*at, "--"))
      continue;
    else if (**at == '-' || keys->len == 0)
      g_string_append(keys, *at);
    else if (!strpbrk(keys->str, "rq"))
      return NULL;
    else
      return strpbrk(keys->str, "abi") ? at[1] : *at;
  }
  return NULL;
}

int archive_intercept(const tool_call *self) {
  g_autoptr(GPtrArray) arguments = arguments_expand(self->argv);
  const char *archive = strstr(path_name(self->argv[0]), "ranlib")
                            ? NULL
                            : written_archive((char **)arguments->pdata);
  if (!archive || call_is_probe(self, archive))
    call_pass_on(self, self->argv);

  AUTO_MESSAGE Tree__Record *record = start(self, TREE__RECORD__KIND__ARCHIVE, archive);
  int status = call_run(self, self->argv);
  g_autofree char *path = path_absolute(archive);
  link_objects_add(record, path);
  call_finish(self, record, status);
  return status;
}
