/* The file in which bisectctl tells the wrapper about the current trial. It is named `orders`.
 *
 * It holds a Tree__Orders, and each known job's key and plan digest in a sorted table. So a compile
 * finds its own row without reading the rest, and can be served without a call to the daemon. */
#ifndef CLIENT_SHARED_PLAN_FILE_H
#define CLIENT_SHARED_PLAN_FILE_H

#include "client/shared/files.h"

/* Job.own_groups and Job.held_group. */
typedef struct group_choice {
  uint32_t own;
  uint32_t held;
} group_choice;

typedef struct job_plan {
  /* One of the job's Names. */
  digest name;
  const char *key;
  /* Zeros when every step runs. */
  digest plan;
  bool must_run;
  bool in_experiment;
  bool held;
  /* A split job is `held` too. */
  bool split;
  group_choice groups;
} job_plan;

/* The name of the job that was the census's `turn`th, from 0, to use a source and an output. */
digest plan_file_turn_name(digest paths, uint64_t turn);

/* `jobs` is an array of job_plan with distinct names, which this sorts. */
bool plan_file_write(const char *folder, const Tree__Orders *trial, GArray *jobs, GError **error);
void plan_file_withdraw(const char *folder);

typedef struct plan_file {
  Tree__Orders *trial;
  GBytes *table;
} plan_file;

/* Returns false if there is no current trial. */
bool plan_file_read(const char *folder, plan_file *self);

/* The key points into `self`. */
bool plan_file_find(const plan_file *self, digest name, job_plan *found);

#endif
