/* A work tree's journal as a table: what each job last did, and which objects went into each link
 * and archive. A link or an archive is called the "holder" of those objects.
 *
 * The table owns its jobs and their versions, which live as long as it does. Nothing here reads an
 * output; outputs.h compares the table with the disk. */
#ifndef CLIENT_CTL_TREE_JOBS_H
#define CLIENT_CTL_TREE_JOBS_H

#include "client/shared/files.h"
#include "client/shared/plan_file.h"

typedef struct build_job build_job;

/* What one successful run of a job wrote. */
typedef struct output_version {
  build_job *owner;
  /* The content as the tool wrote it, before any change in place. */
  digest made;
  /* Two links of the same objects may give different bytes, so a holder's versions are compared by
   * this digest of its plan and its objects. For any other job it is the same as `made`. */
  digest origin;
  /* The Job.plan_digest that it was built under. */
  digest plan;
  /* It is not what an ordinary build gives: steps were skipped, or our flags are recorded in it. */
  bool tainted;
  /* It was built as the baseline is. */
  bool held;
  /* The time during which it was its job's latest. */
  int64_t from_ns;
  int64_t until_ns;
} output_version;

struct build_job {
  char *key;
  Tree__Record__Kind kind;
  /* Its latest start or finish. */
  Tree__Record *latest;
  int64_t started_ns;
  /* Its latest record in the census, or NULL if it did not run there. If both the build and the
   * test ran it, this is the build's. */
  Tree__Record *census;
  /* How long that run took. */
  int64_t census_ns;
  /* The build has run it, and not only the test. */
  bool by_build;
  /* The census ran it, but keeps it out of the search. */
  bool excluded;
  /* From its latest compile that was not served from a saved output, held or in an experiment, or
   * NULL. */
  Tree__Command *command;

  /* NULL unless its latest run succeeded and left a file. */
  output_version *current;
  /* Where that file is and what it holds, after any renaming or change in place. */
  char *output;
  digest content;
  Tree__Stamp stamp;

  /* These are for a holder, and describe its latest success. The record has only `ingredients`,
   * which `latest` and `census` lack. */
  Tree__Record *object_list;
  /* When it read those objects. */
  int64_t read_ns;
  /* jobs_resolve sorts the list into the output_version of each object that a job wrote, and the
   * Tree__Ingredient of each that none did. Both are NULL until then. */
  GPtrArray *known_objects;
  GPtrArray *unknown_objects;

  /* These are its part in the current trial, from job_plans_fetch. Plans apply only to a job that
   * is `searched`; the others are the fields of the daemon's Job. */
  bool searched;
  digest wanted;
  bool must_run;
  /* Trial.may_resume. */
  bool may_resume;
  bool in_experiment;
  bool held;
  bool split;
  group_choice groups;
  uint32_t reported;
};

typedef struct job_table {
  /* In the order in which they first ran. */
  GPtrArray *all;
  GHashTable *by_key;
  /* The job that last wrote each path. */
  GHashTable *by_output;
  /* From content, in hex, to an array of the versions that had it. */
  GHashTable *by_content;
  GPtrArray *versions;
  /* How much of the journal has been read. */
  size_t journal_offset;
  /* The latest record's trial, and how many real compiles that trial has run. */
  char *trial;
  uint64_t compiles;
} job_table;

job_table *jobs_new(void);
void jobs_free(job_table *self);

/* Reads what has been added to the journal in `folder` since the last call. */
void jobs_read(job_table *self, const char *folder, const char *census_trial);

/* Fills in `known_objects` and `unknown_objects` for the holders that lack them. */
void jobs_resolve(job_table *self);

/* These return NULL if there is none. */
build_job *jobs_find(const job_table *self, bytes key);
/* The job that last wrote the file. */
build_job *jobs_find_writer(const job_table *self, const char *path);
/* The array of the versions that had this content. */
const GPtrArray *jobs_versions_of(const job_table *self, digest content);

/* Whether any job has ever written what an ordinary build would not. */
bool jobs_any_tainted(const job_table *self);

/* Loops over every job, as `name`. */
#define JOBS_EACH(table, name)                                                                     \
  for (build_job **at_ = (build_job **)(table)->all->pdata, *(name); at_ && ((name) = *at_); at_++)

/* Loops over a job's `known_objects`, if it has any, as `name`. */
#define JOB_OBJECTS_EACH(holder, name)                                                             \
  for (output_version **object_at_ = job_first_object(holder), *(name);                            \
       object_at_ && ((name) = *object_at_); object_at_++)
output_version **job_first_object(const build_job *holder);

/* These three describe a job's latest run. */
bool job_finished(const build_job *self);
bool job_succeeded(const build_job *self);
bool job_ran_in(const build_job *self, const char *trial);

/* Returns the source of its latest run, for g_free. It is empty if the job has none. */
char *job_source(const build_job *self);

/* Whether it is a link or an archive whose objects have been resolved. */
bool job_is_holder(const build_job *self);
/* Whether it holds the output of any job in the set. */
bool job_holds_any(const build_job *holder, GHashTable *owners);
/* Whether its output, or one that went into it, is known not to be what an ordinary build gives. */
bool job_is_tainted(const build_job *self);
/* Whether a configure script ran it only to try the compiler out. */
bool job_is_probe(const build_job *self);
/* Whether no later job has written over its output. */
bool job_owns_output(const job_table *table, const build_job *self);

/* Whether a record's job loads an adapter, or opens pipelines by itself. */
bool record_has_pipelines(const Tree__Record *record);

/* Returns the path of the file that an object was read from: its archive, or else its own. */
bytes object_container(const Tree__Ingredient *object);

#endif
