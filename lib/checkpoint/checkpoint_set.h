/* A set of checkpoints, as others see it. It is a folder with a socket for each, whose name is the
 * number of steps that the checkpoint has behind it. All sets of a work tree share one parent.
 *
 * A request is one packet. It has entries for the environment, each ended by NUL: NAME=VALUE, or a
 * NAME to unset. With it come the descriptors of a folder to work in and of an empty file for the
 * output. The answer is a checkpoint_outcome, in one byte. A checkpoint ends if a caller hangs up
 * without a request. */
#ifndef LIB_CHECKPOINT_CHECKPOINT_SET_H
#define LIB_CHECKPOINT_CHECKPOINT_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The names of a checkpoint's process, and of bisectctl's supervisor, which adopts it. */
#define CHECKPOINT_PROCESS_NAME "bisect-pause"
#define SUPERVISOR_PROCESS_NAME "bisect-guard"

enum { MAX_CHECKPOINTS = 16 };

typedef enum checkpoint_outcome {
  /* The checkpoint is gone, or the plan differs in the steps behind it. An earlier one may do. */
  CHECKPOINT_REFUSED,
  CHECKPOINT_FAILED,
  CHECKPOINT_SUCCEEDED,
} checkpoint_outcome;

typedef struct checkpoint_request {
  char *variables;
  size_t size;
  int folder;
  int output;
} checkpoint_request;

/* Creates the set, and drops all others. Returns false if it is there already. */
bool checkpoint_set_claim(const char *set);
/* Returns the listening socket of a new member, or -1. */
int checkpoint_set_add(const char *set, uint64_t steps);
void checkpoint_set_drop(const char *set, uint64_t steps);
/* Ends all members, and removes the folder with whatever is in it. */
void checkpoint_set_remove(const char *set);

/* Has the latest member that can do so finish its compile, and waits for that. The compile is
 * killed if the caller dies. Returns whether it succeeded. */
bool checkpoint_set_resume(const char *set, const checkpoint_request *request);

/* For a checkpoint. If this returns true, the request is for checkpoint_request_clear. */
bool checkpoint_request_receive(checkpoint_request *self, int caller);
void checkpoint_request_clear(checkpoint_request *self);

#endif
