#include "daemon/plan/activity.h"

static const double WORTH_SPARING = 0.1;

static void function_free(void *data) {
  entered_function *function = data;
  g_array_unref(function->pipelines);
  g_free(function);
}

entered_function *activity_find(const activity *self, uint32_t hash) {
  return g_hash_table_lookup(self->by_hash, GUINT_TO_POINTER(hash));
}

static void add_function(activity *self, uint32_t hash) {
  entered_function *function = g_new(entered_function, 1);
  *function = (entered_function){hash, SIZE_MAX, g_array_new(FALSE, FALSE, sizeof(guint))};
  g_hash_table_insert(self->by_hash, GUINT_TO_POINTER(hash), function);
}

static gboolean is_in_no_pipeline(G_GNUC_UNUSED void *hash, void *function,
                                  G_GNUC_UNUSED void *context) {
  return ((entered_function *)function)->pipelines->len == 0;
}

/* It forgets the functions that have none, such as the start files' and those in assembly. */
static void find_pipelines(activity *self, const GPtrArray *pipelines) {
  for (guint i = 0; i < pipelines->len; i++) {
    const PB(Pipeline) *pipeline = pipelines->pdata[i];
    for (size_t j = 0; j < pipeline->n_functions; j++) {
      entered_function *function = activity_find(self, pipeline->functions[j]);
      if (function)
        g_array_append_val(function->pipelines, i);
    }
  }
  g_hash_table_foreach_remove(self->by_hash, is_in_no_pipeline, NULL);
}

static guint pipeline_of(const entered_function *function, guint index) {
  return g_array_index(function->pipelines, guint, index);
}

/* Returns how many of the function's pipelines are compiles. They come before the links. */
static guint count_compiles(const entered_function *function, const GPtrArray *pipelines) {
  guint count = function->pipelines->len;
  while (count &&
         ((const PB(Pipeline) *)pipelines->pdata[pipeline_of(function, count - 1)])->stage ==
             PB_(STAGE__STAGE_LINK))
    count--;
  return count;
}

static void keep_sure_compiles(entered_function *function, guint compiles, const bool *is_sure) {
  bool has_sure = false;
  for (guint i = 0; i < compiles; i++)
    has_sure |= is_sure[pipeline_of(function, i)];
  guint kept = 0;
  for (guint i = 0; i < function->pipelines->len; i++)
    if (!has_sure || i >= compiles || is_sure[pipeline_of(function, i)])
      g_array_index(function->pipelines, guint, kept++) = pipeline_of(function, i);
  g_array_set_size(function->pipelines, kept);
}

/* Only names are known, and many files may have a static or inline function of one name. A compile
 * has surely been entered if it alone has some entered function. So a name that it shares with
 * compiles that are not sure is taken to be its own. Returns for each pipeline whether it is left
 * with any function, for g_free. */
static bool *settle_shared_names(activity *self, const GPtrArray *pipelines) {
  g_autofree bool *is_sure = g_new0(bool, pipelines->len + 1);
  for (guint i = 0; i < self->functions->len; i++)
    if (count_compiles(self->functions->pdata[i], pipelines) == 1)
      is_sure[pipeline_of(self->functions->pdata[i], 0)] = true;
  bool *is_entered = g_new0(bool, pipelines->len + 1);
  for (guint i = 0; i < self->functions->len; i++) {
    entered_function *function = self->functions->pdata[i];
    keep_sure_compiles(function, count_compiles(function, pipelines), is_sure);
    for (guint j = 0; j < function->pipelines->len; j++)
      is_entered[pipeline_of(function, j)] = true;
  }
  return is_entered;
}

static void put_in_order(activity *self, const PB(Activity) *seen) {
  for (size_t i = 0; i < seen->n_entered; i++) {
    entered_function *function = activity_find(self, seen->entered[i]);
    if (function && function->index == SIZE_MAX) {
      function->index = self->functions->len;
      g_ptr_array_add(self->functions, function);
    }
  }
  for (size_t i = 0; i < seen->n_stack; i++)
    if (activity_find(self, seen->stack[i]))
      g_ptr_array_add(self->stack, activity_find(self, seen->stack[i]));
}

static bool hides_functions(const PB(Pipeline) *pipeline) {
  return !pipeline->n_functions &&
         (pipeline_way(pipeline) == WAY(FILE) || pipeline->steps > PIPELINE_MAX_FUNCTIONS);
}

/* A link is never idle, since it is quicker to make with its steps skipped. */
static void sort_out_the_rest(activity *self, const GPtrArray *pipelines, const bool *is_entered) {
  double steps = 1;
  for (guint i = 0; i < pipelines->len; i++)
    steps += (double)((const PB(Pipeline) *)pipelines->pdata[i])->skippable;
  size_t size = (pipelines->len + 7) / 8;
  g_autofree uint8_t *idle = g_malloc0(size);
  double idle_steps = 0;
  for (guint i = 0; i < pipelines->len; i++) {
    const PB(Pipeline) *pipeline = pipelines->pdata[i];
    if (hides_functions(pipeline)) {
      self->unnamed[i] = MAX(1.0 / pipelines->len, (double)pipeline->skippable / steps);
    } else if (!is_entered[i] && pipeline->stage == PB_(STAGE__STAGE_COMPILE)) {
      idle[i / 8] |= (uint8_t)(1U << i % 8);
      idle_steps += (double)pipeline->skippable;
    }
  }
  if (idle_steps >= WORTH_SPARING * steps)
    self->idle = (bytes){size, g_steal_pointer(&idle)};
}

activity *activity_new(const GPtrArray *pipelines, const PB(Trial) *trial) {
  if (!trial || !trial->activity)
    return NULL;
  activity *self = g_new(activity, 1);
  *self =
      (activity){.functions = g_ptr_array_new(),
                 .by_hash = g_hash_table_new_full(NULL, NULL, NULL, function_free),
                 .stack = g_ptr_array_new(),
                 .ends_at_failure = trial->verdict == PB_(VERDICT__VERDICT_BAD) && !trial->drift,
                 .n_pipelines = pipelines->len,
                 .unnamed = g_new0(double, pipelines->len + 1)};
  for (size_t i = 0; i < trial->activity->n_entered; i++)
    add_function(self, trial->activity->entered[i]);
  find_pipelines(self, pipelines);
  put_in_order(self, trial->activity);
  g_autofree bool *is_entered = settle_shared_names(self, pipelines);
  sort_out_the_rest(self, pipelines, is_entered);
  if (!self->functions->len)
    g_clear_pointer(&self, activity_free);
  return self;
}

void activity_free(activity *self) {
  if (!self)
    return;
  g_ptr_array_unref(self->functions);
  g_hash_table_unref(self->by_hash);
  g_ptr_array_unref(self->stack);
  g_free(self->unnamed);
  g_free(self->idle.data);
  g_free(self);
}

void activity_drop_functions(PB(Pipeline) *pipeline) {
  g_clear_pointer(&pipeline->functions, g_free);
  pipeline->n_functions = 0;
}
