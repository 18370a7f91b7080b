/* The open files of a compiler that is about to be copied. A checkpoint outlives its build, so it
 * may hold nothing that the build waits for, such as a pipe or a lock. */
#ifndef LIB_CHECKPOINT_DESCRIPTORS_H
#define LIB_CHECKPOINT_DESCRIPTORS_H

#include <stdbool.h>
#include <sys/types.h>

enum { MAX_DESCRIPTORS = 256 };

typedef struct descriptor {
  enum { DESCRIPTOR_DROPPED, DESCRIPTOR_INPUT, DESCRIPTOR_OUTPUT } use;
  int fd;
  off_t position;
} descriptor;

typedef struct descriptors {
  descriptor items[MAX_DESCRIPTORS];
  size_t count;
  /* The one file that the compiler has open for writing, or -1. */
  int output;
} descriptors;

/* Lists them. Those that `wrapper` has open too are the build's. Returns false if a copy of this
 * process could not go on: it writes several files, or talks to another process than the daemon. */
bool descriptors_list(descriptors *self, pid_t wrapper);

/* For a new checkpoint. Inputs are opened anew, the output is replaced by a copy of what it holds,
 * and the rest by /dev/null, so that their numbers stay taken. */
bool descriptors_detach(const descriptors *self);

/* For a checkpoint's child. Puts the inputs back where they were, and writes the output so far to
 * `new_output`, which then takes its place. */
bool descriptors_attach(const descriptors *self, int new_output);

#endif
