#include "lib/support/text.h"

static char *escape(bytes value, bool keep_layout) {
  GString *text = g_string_sized_new(value.len);
  for (size_t at = 0; at < value.len;) {
    const char *next = (const char *)value.data + at;
    gunichar character = g_utf8_get_char_validated(next, (gssize)(value.len - at));
    bool valid = g_unichar_validate(character);
    bool layout = keep_layout && (character == '\n' || character == '\t');
    /* Format characters include those that reverse the direction of what follows. */
    if (layout ||
        (valid && !g_unichar_iscntrl(character) && g_unichar_type(character) != G_UNICODE_FORMAT)) {
      g_string_append_unichar(text, character);
      at += (size_t)(g_utf8_next_char(next) - next);
    } else {
      g_string_append_printf(text, "\\x%02x", value.data[at++]);
    }
  }
  return g_string_free(text, FALSE);
}

char *text_printable(bytes value) { return escape(value, false); }

char *text_printable_lines(bytes value) { return escape(value, true); }

static int compare_texts(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void text_sort(GPtrArray *texts) { g_ptr_array_sort(texts, compare_texts); }

char *text_edit_list(const char *list, const char *item, bool wanted) {
  g_auto(GStrv) items = g_strsplit(list ? list : "", ":", -1);
  GString *edited = g_string_new(NULL);
  for (char **next = items; *next; next++)
    if (**next && !g_str_equal(*next, item))
      g_string_append_printf(edited, "%s%s", edited->len ? ":" : "", *next);
  if (wanted)
    g_string_append_printf(edited, "%s%s", edited->len ? ":" : "", item);
  return g_string_free(edited, FALSE);
}

static char *find_match(const char *pattern, const char *text, guint most_matches) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  char *found = NULL;
  for (gboolean more = text && g_regex_match(regex, text, 0, &match); more;
       more = --most_matches && g_match_info_next(match, NULL)) {
    g_free(found);
    found = g_match_info_fetch(match, 1);
  }
  return found;
}

char *text_first_match(const char *pattern, const char *text) {
  return find_match(pattern, text, 1);
}

char *text_last_match(const char *pattern, const char *text) {
  return find_match(pattern, text, G_MAXUINT);
}

bool text_matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}
