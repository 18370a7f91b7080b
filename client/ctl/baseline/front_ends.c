#include "client/ctl/baseline/front_ends.h"

#include "client/compiler/stock_flags.h"

/* From a function's first line that has code to its last. */
typedef struct function_extent {
  const char *symbol, *file;
  unsigned first, last;
} function_extent;

static void read_side(evaluation *into, command_pair *pair, int side) {
  const evaluation_reader *reader = pair->sides[side].stock.evaluation;
  if (!reader)
    return;
  g_autofree char *path = pair_scratch(pair);
  g_autofree char *quoted = flags_quote_word(path);
  g_autofree char *flags = reader->dump_flags(quoted);
  g_autofree char *more = g_strconcat(flags, " ", pair->input, NULL);
  g_autofree char *printed = pair_run(pair, side, more);
  g_autofree char *dump = NULL;
  if (!printed || !g_file_get_contents(path, &dump, NULL, NULL))
    return;
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (char *rest = dump; rest;)
    g_ptr_array_add(lines, strsep(&rest, "\n"));
  reader->read(into, (char **)lines->pdata);
}

/* A default argument or an included piece may lie in another file. */
static void place_function(front_ends *self, evaluation *owner, const command_pair *pair,
                           const evaluated_function *function) {
  function_extent extent = {function->symbol, NULL, G_MAXUINT, 0};
  for (guint i = function->operations->len; i-- > 0;) {
    evaluation_operation *step = &g_array_index(function->operations, evaluation_operation, i);
    if (!step->file || !step->line)
      continue;
    g_autofree char *path = pair_resolve(pair, step->file);
    step->file = evaluation_keep(owner, path);
    extent.file = extent.file ?: step->file;
    if (step->file == extent.file) {
      extent.first = MIN(extent.first, step->line);
      extent.last = MAX(extent.last, step->line);
    }
  }
  if (extent.file)
    g_array_append_val(self->extents, extent);
}

void front_ends_read(front_ends *self, command_pair *pair) {
  self->extents = g_array_new(FALSE, FALSE, sizeof(function_extent));
  EACH_SIDE (side) {
    evaluation *code = self->sides[side] = evaluation_new();
    read_side(code, pair, side);
    for (guint i = 0; i < code->functions->len; i++)
      place_function(self, code, pair, code->functions->pdata[i]);
  }
}

void front_ends_clear(front_ends *self) {
  EACH_SIDE (side)
    evaluation_free(self->sides[side]);
  g_array_unref(self->extents);
}

const char *front_ends_function_at(const front_ends *self, const char *file, unsigned line) {
  const function_extent *best = NULL;
  for (guint i = 0; i < self->extents->len; i++) {
    const function_extent *extent = &g_array_index(self->extents, function_extent, i);
    if (extent->first <= line && line <= extent->last && g_str_equal(extent->file, file) &&
        (!best || extent->last - extent->first < best->last - best->first))
      best = extent;
  }
  return best ? best->symbol : NULL;
}
