/* The daemon knows a group only by its place in the list that bisectctl sent. So bisectctl keeps a
 * digest of that list, and the wrapper checks that it has found the same groups. */
#ifndef CLIENT_SPLIT_LISTED_GROUPS_H
#define CLIENT_SPLIT_LISTED_GROUPS_H

#include "client/split/grouping.h"

typedef struct listed_job {
  /* The work tree's state folder. */
  const char *folder;
  int64_t census_began_ns;
  const char *key;
} listed_job;

bool listed_groups_keep(listed_job job, const grouping *groups, GError **error);

/* This is true too if the list came from another driver. */
bool listed_groups_agree(listed_job job, const grouping *groups);

#endif
