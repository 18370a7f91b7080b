#include "client/compiler/precompiled.h"

#include "client/compiler/examine.h"
#include "client/compiler/siblings.h"
#include "client/shared/inputs.h"

typedef struct own_command {
  const char *program;
  const char *folder;
  const command *compile;
  const Tree__Inputs *inputs;
} own_command;

static char *locate(const own_command *self, const char *path) {
  g_autofree char *joined = g_build_filename(path[0] == '/' ? "/" : self->folder, path, NULL);
  return path_absolute(joined);
}

static bool exists(const own_command *self, const char *path, const char *extension) {
  g_autofree char *located = locate(self, path);
  g_autofree char *whole = g_strconcat(located, extension, NULL);
  return g_file_test(whole, G_FILE_TEST_EXISTS);
}

/* When clang only preprocesses, it reads the header in place of the precompiled one, and lists it
 * first of all headers. */
static char *ask_for_header(const own_command *self) {
  const command *compile = self->compile;
  g_autoptr(GPtrArray) question = command_select(compile, ROLE_FLAG | ROLE_SOURCE);
  g_free(question->pdata[0]);
  question->pdata[0] = g_strdup(self->program);
  arguments_add(question, "-w", "-M");
  arguments_add(question, "-working-directory", self->folder);
  if (siblings_language(compile->arguments->pdata[0]) == DRIVER_CXX)
    arguments_add(question, "--driver-mode=g++", NULL);
  g_autofree char *rule = examine_output((const char *const *)question->pdata);
  g_autoptr(GPtrArray) names = inputs_parse_rule(rule ?: "");
  for (guint i = 0; i + 1 < names->len; i++)
    if (g_str_equal(path_name(names->pdata[i]), path_name(compile->source)))
      return g_strdup(names->pdata[i + 1]);
  return NULL;
}

/* Returns the only input with the file name of `path`, or NULL. */
static char *find_namesake(const own_command *self, const char *path) {
  const Tree__Inputs *inputs = self->inputs;
  g_autofree char *found = NULL;
  for (size_t i = 0; inputs && i < inputs->n_paths; i++) {
    g_autofree char *given = bytes_to_text(inputs->paths[i]);
    if (!g_str_equal(path_name(given), path_name(path)) || !exists(self, given, ""))
      continue;
    g_autofree char *input = path_absolute(given);
    if (found && !g_str_equal(found, input))
      return NULL;
    g_free(found);
    found = g_steal_pointer(&input);
  }
  return g_steal_pointer(&found);
}

static bool has_read_gch(const Tree__Inputs *inputs) {
  for (size_t i = 0; inputs && i < inputs->n_paths; i++) {
    g_autofree char *path = bytes_to_text(inputs->paths[i]);
    if (g_regex_match_simple("\\.[gp]ch(/|$)", path, G_REGEX_RAW, 0))
      return true;
  }
  return false;
}

/* Returns how many words the option takes up if it is at the start of `words`, or else 0. Its value
 * is the last of them. CMake passes both words through -Xclang. */
static guint option_words(char *const *words, const char *option) {
  if (g_str_equal(words[0], option) && words[1])
    return 2;
  bool is_forwarded = g_str_equal(words[0], "-Xclang") && g_strcmp0(words[1], option) == 0 &&
                      g_strcmp0(words[2], "-Xclang") == 0 && words[3];
  return is_forwarded ? 4 : 0;
}

static bool is_included(const own_command *self, char *const *words, const char *header) {
  g_autofree char *wanted = locate(self, header);
  for (; *words; words++) {
    guint length = option_words(words, "-include");
    g_autofree char *path = length ? locate(self, words[length - 1]) : NULL;
    if (g_strcmp0(path, wanted) == 0)
      return true;
  }
  return false;
}

/* Takes `header`. */
static void insert_include(GPtrArray *arguments, int index, char *header) {
  g_ptr_array_insert(arguments, index, header);
  g_ptr_array_insert(arguments, index, g_strdup("-include"));
}

/* Returns whether there was such an option. */
static bool replace_include_pch(const own_command *self, GPtrArray *arguments) {
  char **words = (char **)arguments->pdata;
  for (guint i = 1; words[i]; i++) {
    guint length = option_words(words + i, "-include-pch");
    g_autofree char *header = length ? ask_for_header(self) : NULL;
    if (!header)
      continue;
    g_ptr_array_remove_range(arguments, i, length);
    if (!is_included(self, (char **)arguments->pdata, header))
      insert_include(arguments, command_first_option(self->compile), g_steal_pointer(&header));
    return true;
  }
  return false;
}

/* A build may keep only the precompiled header in the folder that it names. Returns whether any
 * included header has been precompiled. */
static bool point_to_headers(const own_command *self, GPtrArray *arguments) {
  bool found = false;
  for (char **word = (char **)arguments->pdata; *word; word++) {
    if (option_words(word, "-include") != 2 ||
        !(exists(self, word[1], ".gch") || exists(self, word[1], ".pch")))
      continue;
    found = true;
    char *header = exists(self, word[1], "")
                       ? NULL
                       : find_namesake(self, word[1]) ?: ask_for_header(self);
    if (header) {
      g_free(word[1]);
      word[1] = header;
    }
  }
  return found;
}

/* CMake names the header to clang's front end, and another compiler has no such option. */
static void include_through_driver(GPtrArray *arguments) {
  for (guint i = 1; i < arguments->len; i++) {
    if (option_words((char **)arguments->pdata + i, "-include") != 4)
      continue;
    g_ptr_array_remove_index(arguments, i + 2);
    g_ptr_array_remove_index(arguments, i);
  }
}

GPtrArray *precompiled_avoid(const char *program, const char *folder, const command *compile,
                             const Tree__Inputs *inputs) {
  GPtrArray *arguments = arguments_copy((char **)compile->arguments->pdata);
  if (compile->frontend || compile->msvc_style)
    return arguments;
  own_command self = {program, folder, compile, inputs};
  include_through_driver(arguments);
  bool uses_one = point_to_headers(&self, arguments);
  uses_one |= replace_include_pch(&self, arguments);
  /* GCC and clang take a precompiled header only for the first file that is included. */
  if (uses_one || has_read_gch(inputs))
    insert_include(arguments, command_first_option(compile), g_strdup("/dev/null"));
  return arguments;
}
