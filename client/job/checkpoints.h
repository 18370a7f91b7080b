/* The wrapper's part in checkpoints, for compiles and links alike. They only ever save time, so
 * nothing here reports an error. `key` is the job's. */
#ifndef CLIENT_JOB_CHECKPOINTS_H
#define CLIENT_JOB_CHECKPOINTS_H

#include "client/job/call.h"

/* The subfolder of the work tree's state folder that has the sets. */
#define CHECKPOINTS_FOLDER "checkpoints"

enum { CHECKPOINTS_DEFAULT_THRESHOLD_MS = 2000 };

/* For a census's job with that many bytes of source. If that is large, this tells the adapter so,
 * which offers the pipeline for listing, and returns true. */
bool checkpoints_offer_listing(const tool_call *self, uint64_t source_bytes);

/* Whether this trial lists the job's steps, and it was slow in the census. */
bool checkpoints_are_wanted(const tool_call *self, bytes key);

/* Has the compiler that runs next plant checkpoints if its pipeline is listed. `open_outputs` is
 * how many files it has open for writing meanwhile. `output`, unless NULL, is that file. */
void checkpoints_ask(const tool_call *self, bytes key, unsigned open_outputs, const char *output);
/* Call it when that compiler has ended. With NULL its checkpoints are dropped. */
void checkpoints_keep(const tool_call *self, bytes key, const Tree__Planted *planted);

/* Returns what the job's checkpoints were made from, for message_free, if it has any and their
 * origin is this one. */
Tree__Planted *checkpoints_find(const tool_call *self, bytes key, digest origin);

/* Whether the trial lets this job's output come from a checkpoint. */
bool checkpoints_may_resume(const tool_call *self, const Tree__Record *record);

/* Has a checkpoint finish the job. The adapter's variables must be set. What the compiler had open
 * for writing goes to the new file `output`. Returns false if the job must run after all. */
bool checkpoints_resume(const tool_call *self, bytes key, const char *output);

#endif
