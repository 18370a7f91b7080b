/* With a baseline: finds the smallest set of files that fails while the rest are held. */
#ifndef DAEMON_SEARCH_FILE_SET_H
#define DAEMON_SEARCH_FILE_SET_H

#include "daemon/bisection/confirm.h"

enum { MAX_SET_FILES = 16 };

/* It is a plain value, and borrows from the search's state. */
typedef struct file_set {
  /* Its status is SEARCH_FOUND, SEARCH_PENDING or SEARCH_STUCK. */
  boundary end;
  /* The earlier culprits. */
  adjustment_set base;
  /* Indexes in the census, from the last. With none, the links alone make the test fail. */
  size_t files[MAX_SET_FILES];
  size_t count;
  /* The set could not be made small, and also has every file before this index. */
  size_t all_before;
  /* The build's own links cannot take the baseline's objects. */
  bool links_held;
} file_set;

/* Returns the plan that plan_of_baseline does. */
adjusted_cut file_set_all_held(search_state *search);

/* The whole build must fail under `base`. */
file_set file_set_find(search_state *search, adjustment_set base);

/* Returns the adjustments that hold all else. */
adjustment_set file_set_alone(search_state *search, const file_set *self);
/* The same, but they hold the set's member at this position too. */
adjustment_set file_set_without(search_state *search, const file_set *self, size_t member);

/* Sets the `rest_held` and `together_with` of a culprit that was found in the set. */
void file_set_describe(search_state *search, const file_set *self, PB(Culprit) *culprit);

#endif
