/* Running one compile again by itself, as the build ran it but with its output set aside. The
 * command comes from this tree's own journal. */
#ifndef CLIENT_CTL_TRIAL_RERUN_H
#define CLIENT_CTL_TRIAL_RERUN_H

#include "client/compiler/family.h"
#include "client/ctl/base/process.h"
#include "client/ctl/trial/local_trial.h"

/* Returns the trial's `only_job` if it can be run by itself and still has the census's input, and
 * otherwise NULL. */
const build_job *rerun_find(const local_trial *self);

/* `how` gives the timeout and the tick. A compile that fails shows in `ran`. This itself fails if
 * the compile could not be run, or could not take part in the trial. */
bool rerun_compile(const local_trial *self, const build_job *compile, process_spec how,
                   process_result *ran, GError **error);

/* Changes the `arguments` and `environment` of a command for the compile's compiler, so that it
 * follows the current trial's plan. Returns the program to run, for g_free. */
char *rerun_apply_plan(const local_trial *self, const build_job *compile, GPtrArray *arguments,
                       char ***environment);

/* Whether the files that the compile reads are as they were in the census. */
bool rerun_has_input(const work_tree *tree, const build_job *compile);

/* These return the compile's environment, for g_strfreev: outside any trial, and in the current
 * one. */
char **rerun_stock_environment(const build_job *compile);
char **rerun_environment(const local_trial *self, const build_job *compile);

/* For a compile that has a `command`. Returns NULL if that names no compiler of a known family. */
const compiler_family *rerun_family(const build_job *compile);
/* Returns the compile's arguments, for command_free. */
struct command *rerun_command(const build_job *compile);

#endif
