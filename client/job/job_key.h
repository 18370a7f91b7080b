/* Gives a compile the key that it has in every trial. */
#ifndef CLIENT_JOB_JOB_KEY_H
#define CLIENT_JOB_JOB_KEY_H

#include "client/job/call.h"
#include "client/shared/command.h"

/* Returns the compile's record with `key`, `source`, `output`, `names` and `plan_digest` set.
 * `product` is the file that the key should name: the output, or the program that a temporary
 * output is for. A job that the plan file does not list runs in full. But if a test or a
 * configure script starts it after the census, it runs unwrapped and this does not return.
 * `planned` gets the job's row of the plan file, without its key. */
Tree__Record *job_key_name_compile(const tool_call *self, const command *compile,
                                   const char *product, job_plan *planned);

/* Gives the record of a link that optimizes, which lists its objects, its `names`, `plan_digest`
 * and `input_digest`, and the key that it had in the census. */
void job_key_name_link(const tool_call *self, Tree__Record *record);

/* Whether the daemon must hear from a link that has been named, so that no saved output will do. */
bool job_key_link_must_run(const tool_call *self, const Tree__Record *record);

#endif
