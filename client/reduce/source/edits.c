#include "client/reduce/source/edits.h"

#include <stdbool.h>

static void edit_clear(void *edit) { g_free(((text_edit *)edit)->replacement); }

GArray *edits_new(void) {
  GArray *edits = g_array_new(false, false, sizeof(text_edit));
  g_array_set_clear_func(edits, edit_clear);
  return edits;
}

void edits_add(GArray *edits, unsigned start, unsigned end, const char *replacement) {
  text_edit edit = {start, end, g_strdup(replacement)};
  g_array_append_val(edits, edit);
}

/* Of those that begin together, an insertion is first and then the longest. */
static int compare_edits(const void *a, const void *b) {
  const text_edit *left = a, *right = b;
  if (left->start != right->start)
    return left->start < right->start ? -1 : 1;
  unsigned left_end = left->end == left->start ? G_MAXUINT : left->end;
  unsigned right_end = right->end == right->start ? G_MAXUINT : right->end;
  return (left_end < right_end) - (left_end > right_end);
}

char *edits_apply(GArray *edits, const char *text) {
  g_array_sort(edits, compare_edits);
  GString *result = g_string_new(NULL);
  unsigned done = 0;
  for (guint i = 0; i < edits->len; i++) {
    const text_edit *edit = &g_array_index(edits, text_edit, i);
    bool is_repeated = i && compare_edits(edit - 1, edit) == 0 &&
                       g_str_equal(edit[-1].replacement, edit->replacement);
    if (edit->start < done || is_repeated)
      continue;
    g_string_append_len(result, text + done, edit->start - done);
    g_string_append(result, edit->replacement);
    done = edit->end;
  }
  return g_string_free(g_string_append(result, text + done), false);
}
