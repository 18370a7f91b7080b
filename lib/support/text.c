#include "support/text.h"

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
