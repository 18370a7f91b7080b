/* How a process learns that it is in a session. docs/reference/environment.md describes these for
 * users. */
#ifndef LIB_COMMON_VARIABLES_H
#define LIB_COMMON_VARIABLES_H

/* The path of the trial file. It has lines of NAME=VALUE: `format` (1), `server` and `trial`.
 * If the file is absent or names no trial, the process is outside a session. */
#define ENV_TRIAL_FILE "BISECT_TRIAL_FILE"

/* A process that gives up on the daemon appends a line with the reason to the trial file's path
 * plus this suffix. That is how the driver knows that a failed build is no verdict. */
#define TRIAL_FAULTS_SUFFIX ".faults"

/* Before it touches an output, a guarded action appends a line to the trial file's path plus this
 * suffix: its job's key, a space, and the output's absolute path or nothing, both in hexadecimal.
 */
#define TRIAL_ACTIONS_SUFFIX ".actions"

/* The path of the client configuration, in place of the usual ones. */
#define ENV_CONFIG "BISECT_CONFIG"

/* A trial's id and the daemon's address, which may also come from the client configuration. When
 * both are known they go before the trial file. */
#define ENV_TRIAL "BISECT_TRIAL"
#define ENV_SERVER "BISECT_SERVER"

/* Set by the wrapper: the job's key, its source file and the compiler's name and version. */
#define ENV_JOB "BISECT_JOB"
#define ENV_SOURCE "BISECT_SOURCE"
#define ENV_COMPILER "BISECT_COMPILER"
/* Set by the wrapper in a census: Pipeline.large_size. */
#define ENV_LARGE_SIZE "BISECT_LARGE_SIZE"
/* Set by the wrapper for a link: the folder that keys and sources are relative to. */
#define ENV_WORK_TREE "BISECT_WORK_TREE"

/* Set by the wrapper: where the GCC adapter lists the files that the compile read, as a make rule.
 */
#define ENV_INPUTS_FILE "BISECT_INPUTS_FILE"

/* Set by the wrapper: the assembly that a resumed GCC has written. The adapter gives that as the
 * output and exits, so that the driver assembles it just as it would have. */
#define ENV_ASSEMBLY_FILE "BISECT_ASSEMBLY_FILE"

/* With both of these, the adapter of the pipeline that reports its steps writes the code around
 * the step of that number into that folder: before.KIND and after.KIND, where KIND is ll, mir,
 * gimple or rtl. LLVM's also writes its major version, "new" or "legacy" for the pass manager, and
 * the pass's argument.
 *
 * Where a dump is of a whole module, before-part.KIND and after-part.KIND have only the functions
 * that the step changed or runs on. If it runs on the module, the folder may have a file with one
 * more symbol for them, which the step is known to be about. */
#define ENV_DUMP_FOLDER "BISECT_DUMP_FOLDER"
#define ENV_DUMP_STEP "BISECT_DUMP_STEP"
#define DUMP_PASS_FILE "pass"
#define DUMP_ABOUT_FILE "about"
#define DUMP_PART_SUFFIX "-part"

/* For how many seconds a client keeps trying to reach the daemon. */
#define ENV_RETRY_SECONDS "BISECT_RETRY_SECONDS"
#define DEFAULT_RETRY_SECONDS 15

/* A pass that does nothing but start an audit of `llc -run-pass`. */
#define AUDIT_LLC_PASS "bisectd-audit"

/* If set to 1, adapters print a line for each step in the stock compiler's format. */
#define ENV_VERBOSE "BISECT_VERBOSE"

#endif
