#include "client/ctl/tree/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "client/shared/held_notes.h"
#include "client/shared/install.h"
#include "client/shared/notices.h"
#include "lib/common/variables.h"

enum { STATE_FORMAT = 1, LOCK_POLL_MS = 20, KEPT_LOGS = 128 };

static const char *const subfolders[] = {
    "claims", "compilers", "inputs",       "logs",
    "saved",  "scratch",   NOTICES_FOLDER, TREE_SIGHTINGS_FOLDER};

char *tree_path(const work_tree *self, const char *name) {
  return g_build_filename(self->folder, name, NULL);
}

char *tree_show(const work_tree *self, const char *path) {
  return path[0] == '/' ? path_relative(path, self->root) : g_strdup(path);
}

bool tree_is_in_environment(const work_tree *self) {
  g_autofree char *trial_file = tree_path(self, TREE_TRIAL_FILE);
  return g_strcmp0(g_getenv(ENV_TRIAL_FILE), trial_file) == 0;
}

bool tree_stamp_is_new(const work_tree *self, const Tree__Stamp *stamp) {
  return stamp->changed_ns >= self->state->census_began_ns;
}

bool tree_file_is_new(const work_tree *self, const char *path) {
  Tree__Stamp stamp;
  return file_stamp(path, &stamp) && tree_stamp_is_new(self, &stamp);
}

/* Takes `folder`. */
static work_tree *tree_new(char *folder) {
  work_tree *self = g_new(work_tree, 1);
  *self = (work_tree){.folder = folder, .jobs = jobs_new(), .lock = -1};
  return self;
}

void tree_free(work_tree *self) {
  if (self->lock >= 0)
    close(self->lock);
  jobs_free(self->jobs);
  message_free(self->state);
  g_bytes_unref(self->saved);
  g_free(self->root);
  g_free(self->folder);
  g_free(self);
}

/* Leaves `state` NULL if there is none. */
static bool read_state(work_tree *self, GError **error) {
  g_autofree char *path = tree_path(self, "state");
  g_clear_pointer(&self->state, message_free);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return true;
  AUTO_MESSAGE Tree__State *state = file_read_message(path, &tree__state__descriptor);
  if (!state || state->format != STATE_FORMAT)
    return error_set(error,
                     "%s is damaged, or from a later bisectd; use that version, or remove %s and "
                     "clean the work tree",
                     path, self->folder);
  g_free(self->root);
  g_bytes_unref(self->saved);
  self->root = bytes_to_text(state->root);
  self->saved = message_pack(state);
  self->state = g_steal_pointer(&state);
  return true;
}

void tree_read_journal(work_tree *self) {
  jobs_read(self->jobs, self->folder, self->state->census_trial);
}

bool tree_lock(work_tree *self, unsigned wait_ms, GError **error) {
  g_autofree char *path = tree_path(self, "lock");
  self->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (self->lock < 0)
    return error_set(error, "cannot write %s: %s", path, g_strerror(errno));
  for (unsigned waited = 0; flock(self->lock, LOCK_EX | LOCK_NB) != 0; waited += LOCK_POLL_MS) {
    if (waited >= wait_ms)
      return error_set(error,
                       "another bisectctl is at work on this session in %s; stop it first, or "
                       "join from a copy of the work tree",
                       self->root);
    g_usleep((gulong)LOCK_POLL_MS * 1000);
  }
  bool had_state = self->state;
  if (!read_state(self, error))
    return false;
  if (had_state && !self->state)
    return error_set(error, "%s has just been removed", self->folder);
  if (self->state)
    tree_read_journal(self);
  return true;
}

bool tree_write(const work_tree *self, const char *name, GBytes *content, GError **error) {
  g_autofree char *path = tree_path(self, name);
  return g_file_set_contents_full(
      path, g_bytes_get_data(content, NULL) ?: "", (gssize)g_bytes_get_size(content),
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

bool tree_save(work_tree *self, GError **error) {
  g_autoptr(GBytes) packed = message_pack(self->state);
  if (self->saved && g_bytes_equal(self->saved, packed))
    return true;
  if (!tree_write(self, "state", packed, error))
    return false;
  g_bytes_unref(self->saved);
  self->saved = g_steal_pointer(&packed);
  return true;
}

/* The name may come from a daemon, and must stay one part of a path. */
static char *session_folder(const char *name) {
  g_autofree char *trees = install_state("trees");
  g_autofree char *safe = g_strdelimit(g_strdup(name), "/", '_');
  return g_strconcat(trees, safe[0] == '.' ? "/_" : "/", safe, NULL);
}

static char *new_driver_name(void) {
  g_autofree char *unique = g_uuid_string_random();
  return g_strdup_printf("%s-%.8s", g_get_host_name(), unique);
}

void tree_rename_driver(work_tree *self) {
  g_free(self->state->driver);
  self->state->driver = new_driver_name();
}

work_tree *tree_open(const PB(Session) *session, const char *server, GError **error) {
  g_autofree char *root = realpath(".", NULL);
  if (!root) {
    error_set(error, "cannot find the current folder: %s", g_strerror(errno));
    return NULL;
  }
  digest name = digest_of(session->id, strlen(session->id));
  digest_add_text(&name, root);
  g_autofree char *parent = session_folder(session->name);
  g_autoptr(work_tree) self =
      tree_new(g_strdup_printf("%s/%.12s", parent, digest_to_hex(name).text));
  self->root = g_strdup(root);
  for (size_t i = 0; i < G_N_ELEMENTS(subfolders); i++) {
    g_autofree char *path = tree_path(self, subfolders[i]);
    if (g_mkdir_with_parents(path, 0700) != 0) {
      error_set(error, "cannot create %s: %s; set XDG_STATE_HOME", path, g_strerror(errno));
      return NULL;
    }
  }
  if (!tree_lock(self, TREE_WAIT_MS, error))
    return NULL;
  if (!self->state) {
    self->state = message_new(&tree__state__descriptor);
    self->state->format = STATE_FORMAT;
    self->state->session_id = g_strdup(session->id);
    self->state->server = bytes_copy(bytes_of(server));
    self->state->root = bytes_copy(bytes_of(root));
    self->state->driver = new_driver_name();
  }
  return tree_save(self, error) ? g_steal_pointer(&self) : NULL;
}

static void add_trees(GPtrArray *found, const char *name) {
  g_autofree char *parent = session_folder(name);
  g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
  for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
    g_autoptr(work_tree) next = tree_new(g_build_filename(parent, entry, NULL));
    if (read_state(next, NULL) && next->state)
      g_ptr_array_add(found, g_steal_pointer(&next));
  }
}

GPtrArray *tree_list(const char *name) {
  GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
  g_autofree char *trees = install_state("trees");
  g_autoptr(GDir) entries = name ? NULL : g_dir_open(trees, 0, NULL);
  for (const char *entry; entries && (entry = g_dir_read_name(entries));)
    add_trees(found, entry);
  if (name)
    add_trees(found, name);
  return found;
}

/* Higher is better. The tree that this shell builds for comes first, then the innermost one around
 * the folder `here`, then one that is searched by hand, then any other. */
static size_t rank_tree(const work_tree *candidate, const char *here) {
  enum { RANK_ANY = 1, RANK_BY_HAND = 2 };
  if (tree_is_in_environment(candidate))
    return SIZE_MAX;
  g_autofree char *root = g_build_filename(candidate->root, "/", NULL);
  if (g_str_has_prefix(here, root))
    return RANK_BY_HAND + strlen(root);
  return candidate->state->by_hand ? RANK_BY_HAND : RANK_ANY;
}

work_tree *tree_find(const PB(Session) *session) {
  g_autofree char *folder = realpath(".", NULL);
  g_autofree char *here = g_strconcat(folder ? folder : "", "/", NULL);
  g_autoptr(GPtrArray) trees = tree_list(session->name);
  size_t best = 0;
  guint chosen = 0;
  for (guint i = 0; i < trees->len; i++) {
    const work_tree *next = trees->pdata[i];
    size_t rank = g_str_equal(next->state->session_id, session->id) ? rank_tree(next, here) : 0;
    if (rank > best) {
      best = rank;
      chosen = i;
    }
  }
  return best ? g_ptr_array_steal_index(trees, chosen) : NULL;
}

void tree_remove_file(const work_tree *self, const char *name) {
  g_autofree char *path = tree_path(self, name);
  unlink(path);
}

void tree_empty(const work_tree *self, const char *subfolder) {
  g_autofree char *path = tree_path(self, subfolder);
  folder_remove(path);
  g_mkdir_with_parents(path, 0700);
}

void tree_forget_jobs(work_tree *self) {
  tree_remove_file(self, "journal");
  tree_empty(self, "claims");
  tree_empty(self, "compilers");
  tree_empty(self, "inputs");
  tree_empty(self, "saved");
  tree_empty(self, NOTICES_FOLDER);
  held_notes_clear(self->folder, HELD_NOTE_UNMIXABLE);
  jobs_free(self->jobs);
  self->jobs = jobs_new();
}

void tree_remove(const work_tree *self) {
  g_autofree char *parent = g_path_get_dirname(self->folder);
  folder_remove(self->folder);
  rmdir(parent);
}

char *tree_log_path(const work_tree *self, const PB(Trial) *trial, const char *phase) {
  return trial->number ? g_strdup_printf("%s/logs/%u-%s.log", self->folder, trial->number, phase)
                       : g_strdup_printf("%s/logs/extra-%s.log", self->folder, phase);
}

void tree_prune_logs(const work_tree *self, const PB(Trial) *trial) {
  g_autofree char *folder = tree_path(self, "logs");
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
    /* The logs of unnumbered trials begin with no digit, and so match the number 0. */
    uint64_t number = g_ascii_strtoull(entry, NULL, 10);
    g_autofree char *path = g_build_filename(folder, entry, NULL);
    bool is_old = number > 1 && number + KEPT_LOGS <= trial->number;
    if (number == trial->number || is_old)
      unlink(path);
  }
}
