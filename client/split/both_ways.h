/* Compiles one file as the build does and as its baseline does, in a form that can be divided.
 *
 * An optimizer removes static functions, changes their arguments and counts on which registers they
 * use. So both compiles have none, and put each function and variable into a section of its own. */
#ifndef CLIENT_SPLIT_BOTH_WAYS_H
#define CLIENT_SPLIT_BOTH_WAYS_H

#include "client/shared/command.h"
#include "client/split/pairing.h"

/* Runs the driver of one side, and returns whether it succeeded. `arguments` go at the end of its
 * command, which must have no output and ask for no dependency file. */
typedef bool both_ways_run_fn(split_side side, const char *const *arguments, void *data);

/* The objects go into `folder`. Returns NULL, with a sentence on why, if they cannot be made or
 * cannot soundly be mixed. */
pairing *both_ways_compile(const char *folder, both_ways_run_fn *run, void *data, GError **error);

/* Returns the path of a side's object, for g_free. It has debug information. */
char *both_ways_object(const char *folder, split_side side);

#endif
