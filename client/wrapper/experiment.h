/* What the experiment of a diagnosis changes in the commands of a build. The adapters get their own
 * part from the daemon. Arrays of arguments are as in arguments.h. */
#ifndef CLIENT_WRAPPER_EXPERIMENT_H
#define CLIENT_WRAPPER_EXPERIMENT_H

#include "client/job/link_line.h"

/* A compound command tells its parts its program, and its flags other than -c. */
#define ENV_DRIVER_FLAGS "BISECT_DRIVER_FLAGS"

/* Runs a compile that is in the experiment, and returns its wait status. A front end's compile may
 * be run through its driver. */
int experiment_compile(const tool_call *self, const command *compile,
                       const Tree__Compiler *compiler);

/* Whether a driver's command makes a program or a library of the build's, and is no probe. */
bool experiment_links_for_the_build(const tool_call *self, const command *link);

/* Appends the switch's flags to `arguments` if the driver's command links, and the trial has flags
 * for links. If it has checks, the linker is told of the driver. */
void experiment_add_to_driver_link(const tool_call *self, const command *link,
                                   GPtrArray *arguments);

/* Returns the arguments with which to run a linker, in any trial. It marks `record` if the output
 * may then differ from an ordinary one. */
GPtrArray *experiment_linker_arguments(const tool_call *self, const link_line *line,
                                       Tree__Record *record);

/* Call it after a link. Unless the test is running, it drops what the checks have logged, since
 * that came from programs that the build ran. */
void experiment_forget_sightings(const tool_call *self);

#endif
