#include "client/compiler/evaluation.h"

static void clear_operation(void *item) {
  g_ptr_array_unref(((evaluation_operation *)item)->operands);
}

static void free_function(void *item) {
  g_array_unref(((evaluated_function *)item)->operations);
  g_free(item);
}

evaluation *evaluation_new(void) {
  enum { CHUNK_BYTES = 4096 };
  evaluation *self = g_new(evaluation, 1);
  *self =
      (evaluation){g_ptr_array_new_with_free_func(free_function), g_string_chunk_new(CHUNK_BYTES)};
  return self;
}

void evaluation_free(evaluation *self) {
  g_ptr_array_unref(self->functions);
  g_string_chunk_free(self->strings);
  g_free(self);
}

const char *evaluation_keep(evaluation *self, const char *text) {
  return text ? g_string_chunk_insert_const(self->strings, text) : NULL;
}

const char *evaluation_match(evaluation *self, const GRegex *pattern, const char *text, int group) {
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *found =
      g_regex_match(pattern, text, 0, &match) ? g_match_info_fetch(match, group) : NULL;
  return found && *found ? evaluation_keep(self, found) : NULL;
}

void evaluation_match_all(evaluation *self, const GRegex *pattern, const char *text,
                          GPtrArray *found) {
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *one = g_match_info_fetch(match, 0);
    g_ptr_array_add(found, (char *)evaluation_keep(self, one));
  }
}

void evaluation_begin_function(evaluation *self, const char *symbol, const char *name) {
  evaluated_function *added = g_new(evaluated_function, 1);
  *added = (evaluated_function){evaluation_keep(self, symbol), evaluation_keep(self, name),
                                g_array_new(FALSE, FALSE, sizeof(evaluation_operation))};
  g_array_set_clear_func(added->operations, clear_operation);
  g_ptr_array_add(self->functions, added);
}

void evaluation_add(evaluation *self, evaluation_operation added) {
  evaluated_function *latest = self->functions->pdata[self->functions->len - 1];
  g_array_append_val(latest->operations, added);
}
