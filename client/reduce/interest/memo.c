#include "client/reduce/interest/memo.h"

#include <sys/stat.h>

/* It grows by a byte for each verdict. */
#define COUNT_FILE "count"

static bool is_word(char letter) {
  return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || letter < 0;
}

/* Returns the length of the string or character constant at `at`, or 1 for anything else. A quote
 * within a number only groups its digits. */
static size_t token_length(const char *text, const char *at) {
  bool groups_digits = *at == '\'' && at > text && g_ascii_isxdigit(at[-1]) &&
                       g_ascii_isxdigit(at[1]) && at[2] != '\'';
  if ((*at != '"' && *at != '\'') || groups_digits)
    return 1;
  size_t length = 1;
  while (at[length] && at[length] != *at && at[length] != '\n')
    length += at[length] == '\\' && at[length + 1] ? 2 : 1;
  return length + (at[length] == *at);
}

/* Returns the length of the comment or the space at `at`, or 0. */
static size_t layout_length(const char *at) {
  if (g_str_has_prefix(at, "//"))
    return strcspn(at, "\n");
  const char *end = g_str_has_prefix(at, "/*") ? strstr(at + 2, "*/") : NULL;
  return end ? (size_t)(end + 2 - at) : g_ascii_isspace(*at);
}

static bool would_join(char left, char right) {
  bool is_apart = strchr("(){}[];,\n", left) || strchr("(){}[];,", right);
  return !is_apart &&
         (is_word(left) == is_word(right) || strchr(".\"'", left) || strchr(".\"'", right));
}

/* Returns the length of the directive at `at`, with its line's end. */
static size_t directive_length(const char *at) {
  size_t length = 0;
  while (at[length] && (at[length] != '\n' || at[length - 1] == '\\'))
    length++;
  return length;
}

char *memo_strip_layout(const char *text) {
  /* A raw string may hold anything. */
  if (strstr(text, "R\"") && g_regex_match_simple("\\b(u8|[uUL])?R\"\\w*\\(", text, G_REGEX_RAW, 0))
    return g_strdup(text);
  GString *stripped = g_string_new(NULL);
  bool is_spaced = false, begins_line = true;
  for (const char *at = text; *at;) {
    size_t length = layout_length(at);
    if (length) {
      is_spaced = true;
      begins_line |= *at == '\n';
    } else if (*at == '#' && begins_line) {
      length = directive_length(at);
      g_string_append_printf(stripped, "\n%.*s\n", (int)length, at);
    } else {
      length = token_length(text, at);
      if (is_spaced && stripped->len && would_join(stripped->str[stripped->len - 1], *at))
        g_string_append_c(stripped, ' ');
      g_string_append_len(stripped, at, (gssize)length);
      is_spaced = begins_line = false;
    }
    at += length;
  }
  return g_string_free(stripped, FALSE);
}

/* Directives other than these may hide a bracket. */
static bool has_unmatched_brackets(const char *stripped) {
  if (strstr(stripped, "R\"") || strstr(stripped, "#define") || strstr(stripped, "#if"))
    return false;
  static const char opening[] = "([{", closing[] = ")]}";
  g_autoptr(GString) awaited = g_string_new(NULL);
  for (const char *at = stripped; *at; at += token_length(stripped, at)) {
    const char *opened = strchr(opening, *at);
    if (opened)
      g_string_append_c(awaited, closing[opened - opening]);
    else if (strchr(closing, *at) && (!awaited->len || awaited->str[awaited->len - 1] != *at))
      return true;
    else if (strchr(closing, *at))
      g_string_truncate(awaited, awaited->len - 1);
  }
  return awaited->len > 0;
}

static char *path_of(const char *folder, const char *stripped, bool is_taken) {
  g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, stripped, -1);
  return g_strdup_printf("%s/%s.%s", folder, sum, is_taken ? "taken" : "refused");
}

memo_verdict memo_look_up(const char *folder, const char *text) {
  g_autofree char *stripped = memo_strip_layout(text);
  g_autofree char *taken = path_of(folder, stripped, true);
  g_autofree char *refused = path_of(folder, stripped, false);
  if (g_file_test(taken, G_FILE_TEST_EXISTS))
    return MEMO_TAKEN;
  return g_file_test(refused, G_FILE_TEST_EXISTS) || has_unmatched_brackets(stripped)
             ? MEMO_REFUSED
             : MEMO_UNKNOWN;
}

void memo_record(const char *folder, const char *text, bool is_taken) {
  g_autofree char *stripped = memo_strip_layout(text);
  g_autofree char *path = path_of(folder, stripped, is_taken);
  g_autofree char *count = g_build_filename(folder, COUNT_FILE, NULL);
  file_write(path, bytes_of(""), false, NULL);
  file_write(count, bytes_of("."), true, NULL);
}

uint64_t memo_count(const char *folder) {
  g_autofree char *count = g_build_filename(folder, COUNT_FILE, NULL);
  struct stat status;
  return stat(count, &status) == 0 ? (uint64_t)status.st_size : 0;
}
