#include "client/ctl/baseline/source_lines.h"

#include <stdbool.h>
#include <string.h>

static bool is_in_name(char letter) { return g_ascii_isalnum(letter) || letter == '_'; }

/* These two return the end of what begins at `at`, but never go past the end of a logical line. */

static const char *skip_until(const char *at, char closing) {
  for (at++; *at && *at != '\n'; at++) {
    if (*at == closing)
      return at + 1;
    if (*at == '\\' && at[1])
      at += at[1] == '\r' && at[2] ? 2 : 1;
  }
  return at;
}

static const char *skip_token(const char *at) {
  if (at[0] == '/' && at[1] == '*') {
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
  }
  if (at[0] == '/' && at[1] == '/')
    return skip_until(at, '\n');
  if (*at == '"' || *at == '\'')
    return skip_until(at, *at);
  if (*at == '\\')
    return at + 1 + (at[1] == '\r') + (at[1 + (at[1] == '\r')] == '\n');
  if (!is_in_name(*at))
    return at + 1;
  while (is_in_name(*at))
    at++;
  return at;
}

/* Returns the end of the logical line. */
static const char *add_names(const char *at, GPtrArray *names) {
  while (*at && *at != '\n') {
    const char *end = skip_token(at);
    if (is_in_name(*at) && !g_ascii_isdigit(*at))
      g_ptr_array_add(names, g_strndup(at, (size_t)(end - at)));
    at = end;
  }
  return at;
}

GPtrArray *source_lines_names(const char *text) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  add_names(text, names);
  return names;
}

static line_kind kind_of_directive(const char *name) {
  if (g_str_has_prefix(name, "if"))
    return LINE_IF;
  if (g_str_has_prefix(name, "el"))
    return LINE_ELSE;
  return g_str_equal(name, "endif") ? LINE_ENDIF : LINE_OTHER_DIRECTIVE;
}

static void clear_line(void *item) { g_ptr_array_unref(((source_line *)item)->names); }

GArray *source_lines_read(const char *path) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(source_line));
  g_array_set_clear_func(lines, clear_line);
  g_autofree char *text = NULL;
  /* A #line directive may name a pipe or a device. */
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
    return lines;
  unsigned number = 1;
  for (const char *at = text; *at; number++, at += *at == '\n') {
    source_line line = {LINE_TEXT, number, number, g_ptr_array_new_with_free_func(g_free)};
    bool is_directive = at[strspn(at, " \t")] == '#';
    for (const char *end = add_names(at, line.names); at < end; at++)
      number += *at == '\n';
    line.last = number;
    if (!line.names->len) {
      clear_line(&line);
      continue;
    }
    if (is_directive) {
      line.kind = kind_of_directive(line.names->pdata[0]);
      g_ptr_array_remove_index(line.names, 0);
    }
    g_array_append_val(lines, line);
  }
  return lines;
}
