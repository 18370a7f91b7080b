#include "client/job/checkpoints.h"

#include <fcntl.h>
#include <unistd.h>

#include "client/shared/known_warnings.h"
#include "lib/checkpoint/checkpoint_set.h"
#include "lib/checkpoint/planter.h"
#include "lib/common/variables.h"

enum {
  /* About how fast an optimizing compiler is. */
  SOURCE_BYTES_PER_MS = 128,
  /* A job that takes just the threshold gets this many checkpoints. */
  FEWEST_CHECKPOINTS = 8,
};

static char *set_path(const tool_call *self, bytes key) {
  return g_build_filename(self->folder, CHECKPOINTS_FOLDER,
                          digest_to_hex(digest_of(key.data, key.len)).text, NULL);
}

static char *planted_path(const tool_call *self, bytes key) {
  g_autofree char *set = set_path(self, key);
  return g_build_filename(set, "planted", NULL);
}

bool checkpoints_are_worthwhile(const tool_call *self, bytes key, uint64_t code_bytes) {
  const Tree__Checkpoints *orders = self->current.trial->checkpoints;
  if (!self->current.trial->census)
    return orders && bytes_equal(orders->slow_job, key);
  uint64_t threshold_ms = orders ? orders->threshold_ms : CHECKPOINTS_DEFAULT_THRESHOLD_MS;
  if (code_bytes < threshold_ms * SOURCE_BYTES_PER_MS)
    return false;
  g_autofree char *size = g_strdup_printf("%" G_GUINT64_FORMAT, code_bytes);
  setenv(ENV_LARGE_SIZE, size, 1);
  return orders != NULL;
}

void checkpoints_ask(const tool_call *self, bytes key, unsigned open_outputs, const char *output) {
  const Tree__Checkpoints *orders = self->current.trial->checkpoints;
  g_autofree char *set = set_path(self, key);
  checkpoint_set_remove(set);
  g_autofree char *setting = g_strdup_printf(
      "%u %d %" G_GUINT64_FORMAT " %u %s", orders->owner, (int)getpid(),
      (uint64_t)orders->threshold_ms * 1000 / FEWEST_CHECKPOINTS, open_outputs, set);
  setenv(ENV_PLANT, setting, 1);
  if (output)
    setenv(ENV_PLANT_OUTPUT, output, 1);
}

void checkpoints_keep(const tool_call *self, bytes key, digest origin, digest saved) {
  Tree__Planted planted = TREE__PLANTED__INIT;
  planted.origin = digest_to_bytes(&origin);
  planted.saved = digest_to_bytes(&saved);
  g_autofree char *path = getenv(ENV_PLANT) ? planted_path(self, key) : NULL;
  if (path && !file_publish_message(path, &planted, NULL))
    checkpoints_discard(self, key);
}

void checkpoints_discard(const tool_call *self, bytes key) {
  g_autofree char *set = getenv(ENV_PLANT) ? set_path(self, key) : NULL;
  if (set)
    checkpoint_set_remove(set);
}

Tree__Planted *checkpoints_find(const tool_call *self, bytes key, digest origin) {
  g_autofree char *path = planted_path(self, key);
  AUTO_MESSAGE Tree__Planted *planted = file_read_message(path, &tree__planted__descriptor);
  if (!planted || !digest_equal(digest_from_bytes(planted->origin), origin))
    return NULL;
  return g_steal_pointer(&planted);
}

/* An output without a plan may stay in the tree when the search is over. */
bool checkpoints_may_resume(const tool_call *self, const Tree__Record *record) {
  const Tree__Checkpoints *orders = self->current.trial->checkpoints;
  return orders && orders->may_resume && !record->held && !record->in_experiment &&
         !digest_equal(digest_from_bytes(record->plan_digest), (digest){{0}});
}

/* Those of the adapter's variables that differ from one trial to the next. */
static GString *list_variables(void) {
  static const char *const names[] = {ENV_TRIAL, ENV_KNOWN_WARNINGS, ENV_WARNINGS_FILE,
                                      ENV_INPUTS_FILE};
  GString *list = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *value = getenv(names[i]);
    g_string_append_printf(list, "%s%s%s", names[i], value ? "=" : "", value ?: "");
    g_string_append_c(list, '\0');
  }
  return list;
}

bool checkpoints_resume(const tool_call *self, bytes key, const char *output) {
  g_autofree char *set = set_path(self, key);
  g_autoptr(GString) variables = list_variables();
  checkpoint_request request = {variables->str, variables->len,
                                open(".", O_PATH | O_DIRECTORY | O_CLOEXEC),
                                open(output, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
  bool done = request.folder >= 0 && request.output >= 0 && checkpoint_set_resume(set, &request);
  if (request.folder >= 0)
    close(request.folder);
  if (request.output >= 0)
    close(request.output);
  return done;
}
