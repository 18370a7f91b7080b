/* Running one compile again by itself, as the build ran it but with its output set aside. The
 * command comes from this tree's own journal. */
#ifndef BISECT_REPLAY_H
#define BISECT_REPLAY_H

#include "ctl/process.h"
#include "ctl/trial.h"

/* Returns the trial's `only_job` if it can be run by itself, and still has the census's input. */
const job *replay_find(const trial *self);

/* `how` gives the timeout and the tick. */
bool replay_run(const trial *self, const job *compile, process how, outcome *ran, GError **error);

/* Whether the files that the compile reads are as they were in the census. */
bool replay_has_input(const tree *home, const job *compile);

/* For g_strfreev: the compile's environment outside any trial, and in the current one. */
char **replay_stock_environment(const job *compile);
char **replay_environment(const trial *self, const job *compile);

/* Returns the compile's arguments, for command_free. */
struct command *replay_command(const job *compile);

#endif
