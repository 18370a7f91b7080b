#include "client/wrapper/experiment.h"

#include <unistd.h>

#include "client/checks/log_path.h"
#include "client/compiler/compiler.h"
#include "client/compiler/family.h"
#include "client/compiler/stock_flags.h"
#include "client/wrapper/cross_checks.h"

/* ---- Compiles ---- */

/* Flags go last, so that they prevail. After "--" they would be read as files, and so they go into
 * the parsed command, which lacks that mark. */
static bool has_end_of_options(const tool_call *self) {
  return g_strv_contains((const char *const *)self->argv, "--");
}

/* Returns the compile as a driver's arguments, to which flags can be appended, or NULL. */
static GPtrArray *as_driver(const tool_call *self, const command *compile) {
  if (!compile->frontend)
    return arguments_copy(has_end_of_options(self) ? (char **)compile->arguments->pdata
                                                   : self->argv);
  g_auto(GStrv) words = flags_split(getenv(ENV_DRIVER_FLAGS) ?: "");
  if (!words[0])
    return NULL;
  GPtrArray *arguments = arguments_copy(words);
  self->family->replace_front_end(compile, arguments);
  return arguments;
}

/* Returns NULL if the compile cannot be given a switch. */
static GPtrArray *with_switch(const tool_call *self, const command *compile,
                              const Tree__Compiler *compiler) {
  g_autoptr(GPtrArray) arguments = as_driver(self, compile);
  if (!arguments)
    return NULL;
  g_autoptr(command) driver = family_read_command(self->family, (char **)arguments->pdata);
  if (driver->msvc_style || !compiler_add_switch(self, compiler, arguments))
    return NULL;
  return g_steal_pointer(&arguments);
}

int experiment_compile(const tool_call *self, const command *compile,
                       const Tree__Compiler *compiler) {
  const Tree__Experiment *experiment = self->current.trial->experiment;
  g_autoptr(GPtrArray) arguments =
      with_switch(self, compile, compiler) ?: arguments_copy(self->argv);
  g_autoptr(command) changed = family_read_command(self->family, (char **)arguments->pdata);
  /* Unlike -Wno-error, this also prevails over -Werror=NAME and over a pragma. */
  if (!experiment->keeps_warnings)
    command_insert(changed, arguments, "-w", NULL);
  if (self->family->join_experiment)
    self->family->join_experiment(changed, arguments, experiment);
  return compiler_run(self, changed, arguments, compiler);
}

/* ---- Links ---- */

/* A driver that is given a header precompiles it, and no job would account for that output. */
static bool is_header(const command *link, guint index) {
  const char *word = link->arguments->pdata[index];
  bool is_language = g_str_has_prefix(link->options[index] ?: link->options[index - 1] ?: "", "-x");
  if (is_language)
    return strstr(word, "header");
  return link->roles[index] == ROLE_LINK && !link->options[index] &&
         option_listed(" .h .hh .hp .hpp .hxx .h++ .H .HPP .tcc ", strrchr(word, '.'));
}

bool experiment_links_for_the_build(const tool_call *self, const command *link) {
  bool only_preprocesses = link->kind == COMMAND_OTHER && link->source;
  if (!link->links || !link->inputs || only_preprocesses || link->msvc_style ||
      getenv(ENV_CONFIGURE))
    return false;
  for (guint i = 1; i < link->arguments->len; i++) {
    const char *word = link->arguments->pdata[i];
    if (is_header(link, i) || (link->roles[i] == ROLE_OUTPUT && call_is_probe(self, word)))
      return false;
  }
  /* A sanitizer's library belongs only in the final link. */
  return !g_ptr_array_find_with_equal_func(link->arguments, "-r", g_str_equal, NULL);
}

static bool has_sanitizers(const Tree__Experiment *experiment) {
  return experiment->flags == PB_(SWITCH__SWITCH_SANITIZERS);
}

/* AddressSanitizer cannot be part of a static program. */
static void link_dynamically(GPtrArray *arguments) {
  for (guint i = arguments->len; i-- > 1;)
    if (option_listed(" -static --static -static-pie ", arguments->pdata[i]) &&
        !g_str_equal(arguments->pdata[i - 1], "-Xlinker"))
      g_ptr_array_remove_index(arguments, i);
}

void experiment_add_to_driver_link(const tool_call *self, const command *link,
                                   GPtrArray *arguments) {
  const Tree__Experiment *experiment = self->current.trial->experiment;
  if (experiment && experiment->checks.len && link->links)
    cross_checks_offer_driver(self, link);
  if (!experiment || !experiment->link_switch || !experiment_links_for_the_build(self, link) ||
      has_end_of_options(self))
    return;
  AUTO_MESSAGE Tree__Compiler *compiler = compiler_identify(self);
  if (compiler_add_switch(self, compiler, arguments) && has_sanitizers(experiment))
    link_dynamically(arguments);
}

/* A sanitized shared library leaves the sanitizer's functions for the program to define. */
static GPtrArray *allow_undefined_symbols(const link_line *line) {
  GPtrArray *arguments = arguments_copy((char *[]){NULL});
  for (char **word = (char **)line->arguments->pdata; *word; word++) {
    if (g_str_equal(*word, "-z") && g_strcmp0(word[1], "defs") == 0)
      word++;
    else if (!option_listed(" --no-undefined -no-undefined -zdefs ", *word))
      arguments_add(arguments, *word, NULL);
  }
  return arguments;
}

static bool is_partial(const link_line *line) {
  for (char **word = (char **)line->arguments->pdata; *word; word++)
    if (option_listed(" -r -i -Ur -relocatable --relocatable ", *word))
      return true;
  return false;
}

/* If there are no checks for the link's machine, those for this one make it fail, as it should. */
static void add_checks(const Tree__Experiment *experiment, const link_line *line,
                       GPtrArray *arguments) {
  char *checks = cross_checks_get(experiment, line) ?: bytes_to_text(experiment->checks);
  /* The object comes before the libraries that it needs, but after what chooses lld's flavor. */
  bool has_flavor = arguments->len > 2 && g_str_equal(arguments->pdata[1], "-flavor");
  g_ptr_array_insert(arguments, has_flavor ? 3 : 1, checks);
  /* All of a process must use one copy, even a library that it opens later. */
  arguments_add(arguments, "--export-dynamic-symbol=bisect_check*", NULL);
  if (has_sanitizers(experiment))
    arguments_add(arguments, CHECK_ASAN_LINKER_FLAG, CHECK_UBSAN_LINKER_FLAG);
}

GPtrArray *experiment_linker_arguments(const tool_call *self, const link_line *line,
                                       Tree__Record *record) {
  const Tree__Experiment *experiment = self->current.trial->experiment;
  if (!experiment)
    return arguments_copy(self->argv);
  record->link_switch = experiment->link_switch;
  record->records_flags |= experiment->checks.len || experiment->link_switch;
  bool is_sanitized_library = has_sanitizers(experiment) && link_line_has(line, "-shared");
  GPtrArray *arguments =
      is_sanitized_library ? allow_undefined_symbols(line) : arguments_copy(self->argv);
  if (experiment->checks.len && !is_partial(line))
    add_checks(experiment, line, arguments);
  return arguments;
}

/* In a session by hand nothing else tells the build from the test. */
void experiment_forget_sightings(const tool_call *self) {
  const Tree__Orders *trial = self->current.trial;
  if (!trial->experiment || !trial->experiment->checks.len || trial->testing)
    return;
  g_autofree char *folder = bytes_to_text(trial->experiment->sightings_folder);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    unlink(path);
  }
}
