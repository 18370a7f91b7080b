/* All that bisectd knows of one family of compilers, behind one table.
 *
 * To add a family, define its compiler_family in a file of its own and give it a row in
 * families.def. Callers ask what a family can do, and never which one it is. An operation marked
 * optional may be NULL. Those that take a `call` run in the wrapper, and may end the process. */
#ifndef CLIENT_COMPILER_FAMILY_H
#define CLIENT_COMPILER_FAMILY_H

#include "client/compiler/tools.h"
#include "client/job/call.h"
#include "client/job/link_line.h"

typedef enum family_capability {
  /* Its adapter can inspect the code around every pass, as `bisectctl audit` needs. Set this in
   * any family that loads the LLVM adapter: without it, an audit says that it is not LLVM. */
  FAMILY_AUDITS = 1 << 0,
  /* Its adapter lists the files that a compile read in ENV_INPUTS_FILE. That is for a compiler
   * whose trace misses some, such as the headers within a precompiled one. */
  FAMILY_LISTS_INPUTS = 1 << 1,
  /* Its driver may link without starting a linker. */
  FAMILY_MAY_LINK_ITSELF = 1 << 2,
  /* The process that has its adapter writes assembly, and the adapter heeds ENV_ASSEMBLY_FILE. */
  FAMILY_WRITES_ASSEMBLY = 1 << 3,
} family_capability;

/* Recognising a compiler. */

/* Learns what the call's compiler is by running it, once for each work tree. `program` is its path
 * with links resolved, and is in `compiler->files` already. It must set `name`, such as
 * "gcc 12.2.0", and then either `adapter` or `why_not`. It adds the other files whose change means
 * a new compiler. */
typedef void family_examine_fn(const tool_call *self, const char *program,
                               Tree__Compiler *compiler);

/* Called next if there is no adapter. Returns whether stock flags can skip the compiler's steps,
 * and then sets `features` and `limit_only`. */
typedef bool family_probe_flags_fn(const tool_call *self, const char *program,
                                   Tree__Compiler *compiler);

/* Applying a plan to a compile. */

/* Inserts the options that make a compile follow the trial's plan. `arguments` are a copy of the
 * command's, and `compiler` has an adapter. */
typedef void family_apply_plan_fn(const command *compile, GPtrArray *arguments,
                                  const Tree__Compiler *compiler);

/* Does an adapter's work from outside: opens the job's pipeline, adds the options that follow its
 * plan to `arguments`, runs the compiler and reports the steps. Returns the wait status. It may run
 * on a distcc worker, which has no work tree. */
typedef int family_run_without_adapter_fn(const tool_call *self, const command *compile,
                                          GPtrArray *arguments, const Tree__Compiler *compiler);

/* Changes `arguments`, a copy of the command's, so that the process with the adapter has its output
 * open as a file while it optimizes, and never renames it. The output must stay the same. Returns
 * false if that cannot be done, and the compile then leaves no checkpoints. */
typedef bool family_expose_output_fn(const command *compile, GPtrArray *arguments);

/* Adds to the arguments of a compile in an experiment whatever the family needs besides the
 * switch's flags. `arguments` are a copy of the command's. */
typedef void family_join_experiment_fn(const command *compile, GPtrArray *arguments,
                                       const Tree__Experiment *experiment);

/* A switch's flags are a driver's. Given a front end's command, and the program and flags of the
 * driver that started it, this appends what makes that driver do the front end's job alone. */
typedef void family_replace_front_end_fn(const command *front_end, GPtrArray *driver_arguments);

/* Whether this program of the family, such as "clang++", has a cc-like command line. The wrapper
 * itself names, saves, distributes and journals the compiles of those. */
typedef bool family_is_driver_fn(const char *tool_name);

/* Does the whole job for a program that is not cc-like. Returns its wait status, if it returns. */
typedef int family_run_tool_fn(const tool_call *self);

/* Commands with several sources, or that compile and link. Each source must become a job of its
 * own, so the wrapper splits such a command unless the driver can do that. */

/* Whether the driver can run a front end for each source that writes the object itself. The wrapper
 * then meets those front ends as compiles. */
typedef bool family_runs_front_ends_fn(const command *compound);

/* Inserts the options that make it do so. */
typedef void family_expose_front_ends_fn(const command *compound, GPtrArray *arguments,
                                         const Tree__Compiler *compiler);

/* Returns NULL if the command can be split. Otherwise it is left out, for this static reason. */
typedef const char *family_refuse_split_fn(const command *compound);

/* When the wrapper splits a command that links, each object gets a temporary name. This appends the
 * options that keep that name out of what the compile writes on the side, such as coverage notes.
 */
typedef void family_name_side_files_fn(const command *compound, const char *source,
                                       const Tree__Compiler *compiler, GPtrArray *arguments);

/* Returns what the driver puts before a source's name to name one of its files, such as "out/prog-"
 * for "out/prog-a.o". It is for g_free. */
typedef char *family_file_prefix_fn(const command *compound, const char *source);

/* Links. Each link is offered to every family, since any compiler's objects may be in it. */

/* If one of this family's jobs started the link as a part of itself, this becomes the linker and
 * does not return. */
typedef void family_take_link_fn(const tool_call *self, const link_line *line);

/* Called before the linker runs, when `record` lists its objects. If the link will optimize this
 * family's code, it either makes the link a job with pipelines or sets `record->why`. It may add to
 * `arguments`, with which the linker will run. If it sets `record->setup_digest`, the wrapper
 * journals the record. If it calls job_key_name_link, a saved output may be served in place of the
 * linker's. */
typedef void family_begin_link_fn(const tool_call *self, const link_line *line,
                                  Tree__Record *record, GPtrArray *arguments);

/* For a link that the family has made a job with an adapter. Returns how many bytes of code it
 * optimizes, if it does so in one pipeline of the linker's own process, and otherwise 0. */
typedef uint64_t family_measure_link_fn(const Tree__Record *record);

/* If the family has made the link a job for which it must watch the linker, this runs that with
 * `arguments`, sets `wait_status` and returns true. */
typedef bool family_run_link_fn(const tool_call *self, const Tree__Record *record,
                                const GPtrArray *arguments, int *wait_status);

/* Called afterwards. Completes `record`, and returns the wait status to journal. */
typedef int family_end_link_fn(Tree__Record *record, int wait_status);

/* Runs a COMMAND_LINK_STAGE. Returns its wait status, if it returns. */
typedef int family_run_link_stage_fn(const tool_call *self, const command *stage);

struct compiler_family {
  /* The first words of the names that its compilers go by in results, as a list for option_listed.
   */
  const char *compiler_names;
  /* Of family_capability. */
  unsigned capabilities;
  family_examine_fn *examine;
  /* Optional. Without it, a cc-like program that has no adapter is searched by file. */
  family_probe_flags_fn *probe_flags;

  /* These two are optional together, if all its programs are cc-like. */
  family_is_driver_fn *is_driver;
  family_run_tool_fn *run_tool;

  /* From here to `kept_object_prefix` is only for cc-like programs. */

  /* Optional. By default only the options that every cc has take a value. */
  dialect_chooser *choose_dialect;
  /* Optional. The variables besides the usual ones that change a compile, ended by NULL. */
  const char *const *variables;
  /* For a compiler that has an adapter. */
  family_apply_plan_fn *apply_plan;
  /* For a compiler that has passed `probe_flags`. */
  family_run_without_adapter_fn *run_with_flags;

  /* These two are optional. */
  family_expose_output_fn *expose_output;
  family_join_experiment_fn *join_experiment;

  /* These three are optional together. */
  family_runs_front_ends_fn *runs_front_ends;
  family_expose_front_ends_fn *expose_front_ends;
  family_replace_front_end_fn *replace_front_end;
  /* Optional. */
  family_refuse_split_fn *refuse_split;
  /* Optional. Keeps the driver from warning of options that one part of a split has no use for. */
  const char *allow_unused_options;
  /* These three are optional. The prefixes are those of a dependency file, and of an object under
   * -save-temps, and are empty by default. */
  family_name_side_files_fn *name_side_files;
  family_file_prefix_fn *dependency_prefix;
  family_file_prefix_fn *kept_object_prefix;

  /* These are optional, but a dialect with a `link_stage_language` needs the last. */
  family_take_link_fn *take_link;
  family_begin_link_fn *begin_link;
  family_run_link_fn *run_link;
  family_end_link_fn *end_link;
  family_run_link_stage_fn *run_link_stage;
  /* These two are optional together, and let a link plant checkpoints. The second is the option
   * that keeps the linker to one thread. */
  family_measure_link_fn *measure_link;
  const char *single_thread_option;

  /* These two are optional regular expressions. The first matches a line of the stack that its
   * compilers print when they crash. The second matches the file name of a run-time library that
   * comes with them. */
  const char *stack_frame;
  const char *runtime_library;

  /* Optional. Stock flags, dumps and cures, for bisectctl. */
  const struct stock_operations *stock;
};

#define FAMILY(table, ...) extern const compiler_family table;
#include "client/compiler/families.def"
#undef FAMILY

/* In the order of families.def, and ended by NULL. */
extern const compiler_family *const compiler_families[];

/* These return NULL if no family has that compiler. */

const compiler_family *family_of_tool(tool_identity found);
/* By a name and version as in a result, such as "clang 19.1.7". */
const compiler_family *family_of_compiler(bytes name);

/* Whether it is a compiler with a cc-like command line. */
bool family_tool_is_driver(tool_identity found);

/* Sets the call's `tool_name` and `family`. */
void family_set_tool(tool_call *self, tool_identity found);

/* The same for a program that is given as a compiler, and it also sets `program` and `argv`.
 * Returns what recognise_given_compiler says of it. */
tool_identity family_set_program(tool_call *self, const char *path, char **argv);

/* Whether the pattern of that name matches in any family. */
bool family_is_stack_frame(const char *line);
bool family_is_runtime_library(const char *file_name);

/* Parses a cc-like command line. `family` may be NULL. */
command *family_read_command(const compiler_family *family, char *const *argv);

#endif
