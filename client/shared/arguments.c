#include "client/shared/arguments.h"

#include <libiberty/libiberty.h>

GPtrArray *arguments_expand(char *const *argv) {
  int count = (int)g_strv_length((char **)argv);
  char **expanded = (char **)argv;
  expandargv(&count, &expanded);
  GPtrArray *arguments = g_ptr_array_new_null_terminated((guint)count, g_free, TRUE);
  for (int i = 0; i < count; i++)
    g_ptr_array_add(arguments, g_strdup(expanded[i]));
  if (expanded != argv)
    freeargv(expanded);
  return arguments;
}

GPtrArray *arguments_copy(char *const *argv) {
  GPtrArray *arguments = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (; *argv; argv++)
    g_ptr_array_add(arguments, g_strdup(*argv));
  return arguments;
}

char *arguments_quote(const GPtrArray *arguments) {
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_";
  GString *line = g_string_new(NULL);
  for (guint i = 0; i < arguments->len; i++) {
    const char *word = arguments->pdata[i];
    g_autofree char *quoted = *word && !word[strspn(word, plain)] ? NULL : g_shell_quote(word);
    g_string_append_printf(line, "%s%s", i ? " " : "", quoted ? quoted : word);
  }
  return g_string_free(line, FALSE);
}

void arguments_add(GPtrArray *arguments, const char *option, const char *value) {
  g_ptr_array_add(arguments, g_strdup(option));
  if (value)
    g_ptr_array_add(arguments, g_strdup(value));
}

bool arguments_match(const GPtrArray *arguments, const char *pattern) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  for (guint i = 1; i < arguments->len; i++)
    if (g_regex_match(regex, arguments->pdata[i], 0, NULL))
      return true;
  return false;
}
