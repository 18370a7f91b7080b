/* What bisectctl keeps about one work tree in one session. It lies outside the tree, in a folder
 * under $XDG_STATE_HOME: the state, the journal, logs and saved outputs. Any process may read the
 * folder, but only the one that has its lock may change it. */
#ifndef CLIENT_CTL_TREE_TREE_H
#define CLIENT_CTL_TREE_TREE_H

#include "client/ctl/tree/jobs.h"

#define NS_PER_SECOND G_GINT64_CONSTANT(1000000000)

/* The file in that folder which tells libbisect the current trial. */
#define TREE_TRIAL_FILE "trial"

/* The subfolder to which the checks of an experiment write. */
#define TREE_SIGHTINGS_FOLDER "sightings"

typedef struct work_tree {
  /* The folder under $XDG_STATE_HOME. */
  char *folder;
  /* The folder in which the user's commands run. */
  char *root;
  Tree__State *state;
  /* The state as it is on disk, so that tree_save writes only changes. */
  GBytes *saved;
  /* Empty until tree_lock or tree_read_journal. */
  job_table *jobs;
  /* A descriptor, or -1 until tree_lock. */
  int lock;
} work_tree;

/* Returns the current folder's tree, locked. It is created if need be. */
work_tree *tree_open(const PB(Session) *session, const char *server, GError **error);

/* Returns an array that owns this user's trees for sessions of that name, or for all if it is NULL.
 * They are not locked. */
GPtrArray *tree_list(const char *name);

/* Returns the session's tree that a command in this shell and folder most likely means, not
 * locked, or NULL. */
work_tree *tree_find(const PB(Session) *session);

void tree_free(work_tree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(work_tree, tree_free)

/* Waits up to `wait_ms`, since the build of a driver that was killed holds the lock while it stops.
 * Then reads the state again, and the journal. */
bool tree_lock(work_tree *self, unsigned wait_ms, GError **error);
enum { TREE_WAIT_MS = 5000 };

/* Brings `jobs` up to date with the journal. */
void tree_read_journal(work_tree *self);

/* These put one of its files, or the state, on disk durably. */
bool tree_write(const work_tree *self, const char *name, GBytes *content, GError **error);
bool tree_save(work_tree *self, GError **error);

/* From its next trial on, the daemon takes the tree for one that is joining the session. */
void tree_rename_driver(work_tree *self);

/* Forgets every job, for a new census. */
void tree_forget_jobs(work_tree *self);

void tree_remove_file(const work_tree *self, const char *name);
/* Empties one of its subfolders. */
void tree_empty(const work_tree *self, const char *subfolder);

/* Removes the folder. */
void tree_remove(const work_tree *self);

/* Whether this shell's builds take part in the tree's trials, as after `session env`. */
bool tree_is_in_environment(const work_tree *self);

/* Whether a file was written since the census began, and so by the build or the test. A file that
 * is not there is not new. */
bool tree_stamp_is_new(const work_tree *self, const Tree__Stamp *stamp);
bool tree_file_is_new(const work_tree *self, const char *path);

/* These three are for g_free. The first is the path of a file in `folder`. */
char *tree_path(const work_tree *self, const char *name);
/* A path relative to the root, for messages. */
char *tree_show(const work_tree *self, const char *path);
/* Where the log of a trial's "clean", "build" or "test" goes. */
char *tree_log_path(const work_tree *self, const PB(Trial) *trial, const char *phase);

/* Removes the logs that this trial will replace, and those of much earlier trials. The census's are
 * always kept. */
void tree_prune_logs(const work_tree *self, const PB(Trial) *trial);

#endif
