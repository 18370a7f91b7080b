#include "daemon/session/session.h"

session *session_new(struct event_base *loop, store *disk, GHashTable *trial_index,
                     PB(Session) *summary, char *token) {
  session *self = g_new(session, 1);
  *self = (session){.loop = loop,
                    .trial_index = trial_index,
                    .storage = {.disk = disk, .session_id = summary->id},
                    .summary = summary,
                    .token = token};
  return self;
}

void session_free(session *self) {
  session_unload(self);
  g_clear_pointer(&self->counters, counters_free);
  message_free(self->summary);
  g_free(self->token);
  g_free(self);
}

void session_init_trials(session *self) {
  self->trials = g_ptr_array_new_with_free_func((GDestroyNotify)session_trial_free);
  self->finished = g_ptr_array_new();
  self->alive_until_us = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void session_unload(session *self) {
  if (!session_is_loaded(self))
    return;
  for (guint i = 0; i < self->trials->len; i++) {
    const session_trial *trial = self->trials->pdata[i];
    g_hash_table_remove(self->trial_index, trial->record->id);
  }
  g_clear_pointer(&self->search_result, message_free);
  session_forget_census(self);
  g_clear_pointer(&self->finished, g_ptr_array_unref);
  g_clear_pointer(&self->trials, g_ptr_array_unref);
  g_clear_pointer(&self->alive_until_us, g_hash_table_unref);
}

static bool has_asking_compiler(const session *self) {
  for (guint i = 0; i < self->trials->len; i++) {
    const session_trial *trial = self->trials->pdata[i];
    if (pipeline_reports_any_asking(&trial->reports))
      return true;
  }
  return false;
}

void session_unload_if_idle(session *self) {
  if (!store_settled(self->storage.disk, self->storage.latest_write))
    return;
  g_clear_pointer(&self->counters, counters_free);
  if (session_is_loaded(self) && !session_has_lease(self) && !has_asking_compiler(self))
    session_unload(self);
}

counters *session_counters(session *self, GError **error) {
  self->last_used_us = g_get_monotonic_time();
  if (!self->counters)
    self->counters = counters_load(&self->storage, error);
  return self->counters;
}

bool session_has_lease(const session *self) {
  if (!session_is_loaded(self))
    return false;
  for (guint i = 0; i < self->trials->len; i++) {
    const session_trial *trial = self->trials->pdata[i];
    if (session_trial_is_open(trial) && trial->lease_ms)
      return true;
  }
  return false;
}

void session_add_trial(session *self, session_trial *trial) {
  trial->owner = self;
  g_ptr_array_add(self->trials, trial);
  g_hash_table_insert(self->trial_index, trial->record->id, trial);
}

/* With Options.compare, a census is judged only after it has finished. */
static bool is_complete_census(const session *self, const session_trial *trial) {
  return session_trial_is_census(trial) &&
         (session_trial_is_good_or_bad(trial) || self->summary->options->compare.len);
}

static bool admits_driver(const session *self, const session_trial *trial) {
  return self->summary->options->compare.len ? session_trial_is_reference(trial)
                                             : is_complete_census(self, trial);
}

void session_add_finished(session *self, session_trial *trial) {
  g_ptr_array_add(self->finished, trial);
  if (!self->census && is_complete_census(self, trial)) {
    self->census_trial = trial;
    self->census = census_new(pipeline_reports_take_pipelines(&trial->reports), trial->record);
  }
}

void session_forget_census(session *self) {
  self->census_trial = NULL;
  g_clear_pointer(&self->census, census_free);
}

session_trial *session_find_open_trial(const session *self, const char *driver) {
  for (guint i = 0; i < self->trials->len; i++) {
    session_trial *trial = self->trials->pdata[i];
    if (session_trial_is_open(trial) && g_str_equal(trial->record->driver, driver))
      return trial;
  }
  return NULL;
}

session_trial *session_find_census(const session *self, const char *driver) {
  for (guint i = 0; i < self->finished->len; i++) {
    session_trial *trial = self->finished->pdata[i];
    if (is_complete_census(self, trial) && g_str_equal(trial->record->driver, driver))
      return trial;
  }
  return NULL;
}

bool session_has_joined(const session *self, const char *driver) {
  for (guint i = 0; i < self->finished->len; i++) {
    const session_trial *trial = self->finished->pdata[i];
    if (admits_driver(self, trial) && (!driver || g_str_equal(trial->record->driver, driver)))
      return true;
  }
  return false;
}

void session_mark_driver_alive(session *self, const char *driver, uint32_t duration_ms) {
  gint64 until_us = g_get_monotonic_time() + duration_ms * G_TIME_SPAN_MILLISECOND;
  g_hash_table_insert(self->alive_until_us, g_strdup(driver),
                      g_memdup2(&until_us, sizeof until_us));
}

unsigned session_count_drivers(const session *self, const char *asking) {
  gint64 now_us = g_get_monotonic_time();
  unsigned count = 0;
  /* A driver that has joined has exactly one such trial, so this meets each driver once. */
  for (guint i = 0; i < self->finished->len; i++) {
    const session_trial *trial = self->finished->pdata[i];
    if (!admits_driver(self, trial))
      continue;
    const gint64 *until_us = g_hash_table_lookup(self->alive_until_us, trial->record->driver);
    bool alive = until_us && *until_us > now_us;
    if (alive || g_strcmp0(trial->record->driver, asking) == 0)
      count++;
  }
  return MAX(count, 1);
}
