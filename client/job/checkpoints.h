/* The wrapper's part in checkpoints, for compiles and links alike. They only ever save time, so
 * nothing here reports an error. `key` is the job's. */
#ifndef CLIENT_JOB_CHECKPOINTS_H
#define CLIENT_JOB_CHECKPOINTS_H

#include "client/job/call.h"

/* The subfolder of the work tree's state folder that has the sets. */
#define CHECKPOINTS_FOLDER "checkpoints"

enum { CHECKPOINTS_DEFAULT_THRESHOLD_MS = 2000 };

/* Whether the job should be asked to plant: in a census if its code has that many bytes, and later
 * if this trial lists it and it was slow. In a census this also tells the adapter of a large size,
 * which offers the pipeline for listing. */
bool checkpoints_are_worthwhile(const tool_call *self, bytes key, uint64_t code_bytes);

/* Has the compiler that runs next plant checkpoints if its pipeline is listed. `open_outputs` is
 * how many files it has open for writing meanwhile. `output`, unless NULL, is that file. */
void checkpoints_ask(const tool_call *self, bytes key, unsigned open_outputs, const char *output);
/* Call one of these when any compiler has ended: the first, with the fields of a Planted, if its
 * output has been saved. They do nothing unless it was asked to plant. */
void checkpoints_keep(const tool_call *self, bytes key, digest origin, digest saved);
void checkpoints_discard(const tool_call *self, bytes key);

/* Returns what the job's checkpoints were made from, for message_free, if it has any and their
 * origin is this one. */
Tree__Planted *checkpoints_find(const tool_call *self, bytes key, digest origin);

/* Whether the trial lets this job's output come from a checkpoint. */
bool checkpoints_may_resume(const tool_call *self, const Tree__Record *record);

/* Has a checkpoint finish the job. The adapter's variables must be set. What the compiler had open
 * for writing goes to the new file `output`. Returns false if the job must run after all. */
bool checkpoints_resume(const tool_call *self, bytes key, const char *output);

#endif
