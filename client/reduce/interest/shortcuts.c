#include "client/reduce/interest/shortcuts.h"

#include <stdio.h>

#include "client/reduce/interest/sandbox.h"
#include "client/shared/arguments.h"
#include "lib/support/text.h"

enum { TOOL_LIMIT_MS = 60000 };

static sandbox_result run_tool(const recipe_check *check, const GPtrArray *arguments,
                               const char *folder) {
  return sandbox_run(&(sandbox_spec){.argv = (char **)arguments->pdata,
                                     .folder = folder,
                                     .variables = check->tool_variables,
                                     .limit_ms = TOOL_LIMIT_MS,
                                     .is_tool = true});
}

/* ---- Links ---- */

/* Returns the words of the last command that the driver would run, or NULL. */
static char **ask_for_linker_line(const recipe_check *check, const char *folder) {
  g_autoptr(GPtrArray) arguments = arguments_copy(check->link);
  arguments_add(arguments, "-###", NULL);
  g_auto(sandbox_result) asked = run_tool(check, arguments, folder);
  g_autofree char *line = text_last_match("^ (.* \"?-o\"? .*)$", asked.messages);
  char **words = NULL;
  return sandbox_succeeded(&asked) && line && g_shell_parse_argv(line, NULL, &words, NULL) ? words
                                                                                           : NULL;
}

static void link_directly(recipe_check *check, const char *linker, const char *folder) {
  g_autoptr(GPtrArray) through_driver = arguments_copy(check->link);
  if (!check->link[0] || arguments_match(through_driver, "^-flto"))
    return;
  g_auto(GStrv) words = ask_for_linker_line(check, folder);
  if (!words)
    return;
  g_autoptr(GStrvBuilder) line = g_strv_builder_new();
  g_strv_builder_add(line, linker);
  for (char **word = words + 1; *word; word++) {
    if (g_str_equal(*word, "-plugin") && word[1])
      word++;
    else if (!g_regex_match_simple("^(-plugin-opt=|-fuse-ld=|--build-id)", *word, G_REGEX_RAW, 0))
      g_strv_builder_add(line, *word);
  }
  g_strfreev(check->link);
  check->link = g_strv_builder_end(line);
}

void shortcuts_link_directly(interest_recipe *recipe, const char *folder) {
  g_autofree char *linker = g_find_program_in_path("ld.gold") ?: g_find_program_in_path("ld");
  for (guint i = 0; linker && i < recipe->checks->len; i++)
    link_directly(recipe->checks->pdata[i], linker, folder);
}

/* ---- Headers ---- */

/* Returns the path of a header in the store with the text's first #include lines, or NULL if it has
 * none that cost much. Both families use NAME.gch in place of a NAME that is given with -include.
 */
static char *header_for(const interest_recipe *recipe, guint index, const char *text,
                        const char *store, char **includes) {
  g_autofree char *top = text_first_match("\\A((?:\\s*#\\s*(?:include|define|undef).*\\n)+)", text);
  if (!g_str_has_suffix(recipe->file_name, ".cc") || !top ||
      !g_regex_match_simple("<\\w+>", top, G_REGEX_RAW, 0))
    return NULL;
  g_auto(GStrv) words = g_strsplit_set(top, " \t\n", 0);
  g_autofree char *joined = g_strjoinv("", words);
  g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, joined, -1);
  if (includes)
    *includes = g_steal_pointer(&top);
  return g_strdup_printf("%s/%s-%u.h", store, sum, index);
}

static void precompile(const interest_recipe *recipe, const recipe_check *check, const char *header,
                       const char *store) {
  g_autofree char *unfinished = g_strconcat(header, ".part", NULL);
  g_autofree char *finished = g_strconcat(header, ".gch", NULL);
  g_autoptr(GPtrArray) arguments = arguments_copy((char *[]){NULL});
  for (char **word = check->compile; *word; word++) {
    if (g_str_equal(*word, recipe->file_name))
      arguments_add(arguments, "-xc++-header", header);
    else if (g_str_equal(*word, RECIPE_OBJECT))
      arguments_add(arguments, unfinished, NULL);
    else
      arguments_add(arguments, *word, NULL);
  }
  g_auto(sandbox_result) made = run_tool(check, arguments, store);
  if (sandbox_succeeded(&made))
    rename(unfinished, finished);
}

void shortcuts_precompile(const interest_recipe *recipe, const char *text, const char *store) {
  for (guint i = 0; i < recipe->checks->len; i++) {
    g_autofree char *includes = NULL;
    g_autofree char *header = header_for(recipe, i, text, store, &includes);
    if (header && !g_file_test(header, G_FILE_TEST_EXISTS) &&
        file_publish(header, includes, strlen(includes), NULL))
      precompile(recipe, recipe->checks->pdata[i], header, store);
  }
}

void shortcuts_use_precompiled(interest_recipe *recipe, const char *text, const char *store) {
  for (guint i = 0; i < recipe->checks->len; i++) {
    recipe_check *check = recipe->checks->pdata[i];
    g_autofree char *header = header_for(recipe, i, text, store, NULL);
    g_autofree char *precompiled = header ? g_strconcat(header, ".gch", NULL) : NULL;
    if (precompiled && g_file_test(precompiled, G_FILE_TEST_EXISTS)) {
      recipe_append(&check->compile, "-include");
      recipe_append(&check->compile, header);
    }
  }
}
