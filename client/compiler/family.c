#include "client/compiler/family.h"

#include "client/compiler/recognise.h"

const compiler_family *const compiler_families[] = {
#define FAMILY(table, ...) &(table),
#include "client/compiler/families.def"
#undef FAMILY
    NULL};

const compiler_family *family_of_tool(tool_identity found) {
  return found.kind == TOOL_COMPILER ? compiler_families[found.family_row] : NULL;
}

const compiler_family *family_of_compiler(bytes name) {
  g_autofree char *first_word = bytes_to_text(name);
  first_word[strcspn(first_word, " ")] = '\0';
  for (const compiler_family *const *family = compiler_families; *family; family++)
    if (option_listed((*family)->compiler_names, first_word))
      return *family;
  return NULL;
}

bool family_tool_is_driver(tool_identity found) {
  const compiler_family *family = family_of_tool(found);
  return family && (!family->is_driver || family->is_driver(found.name));
}

void family_set_tool(tool_call *self, tool_identity found) {
  self->tool_name = found.name;
  self->family = family_of_tool(found);
}

tool_identity family_set_program(tool_call *self, const char *path, char **argv) {
  tool_identity found = recognise_given_compiler(path, self->folder);
  self->program = path;
  self->argv = argv;
  family_set_tool(self, found);
  return found;
}

static bool matches(const char *pattern, const char *text) {
  return pattern && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool family_is_stack_frame(const char *line) {
  for (const compiler_family *const *family = compiler_families; *family; family++)
    if (matches((*family)->stack_frame, line))
      return true;
  return false;
}

bool family_is_runtime_library(const char *file_name) {
  for (const compiler_family *const *family = compiler_families; *family; family++)
    if (matches((*family)->runtime_library, file_name))
      return true;
  return false;
}

static driver_option look_up_usual(const char *word) {
  static const char valued[] = " -D -I -L -MF -MQ -MT -U -include -isystem -l -o -x ";
  return (driver_option){word, option_listed(valued, word)};
}

static const driver_dialect *choose_usual_dialect(G_GNUC_UNUSED char *const *words) {
  static const driver_dialect usual = {.look_up = look_up_usual};
  return &usual;
}

command *family_read_command(const compiler_family *family, char *const *argv) {
  bool has_own = family && family->choose_dialect;
  return command_parse(has_own ? family->choose_dialect : choose_usual_dialect, argv);
}
