/* What bisectctl knows of a family's stock compiler, that is, the compiler without bisectd: the
 * flags that show or cure a culprit, how to compile one file again, and how to read its dumps.
 *
 * A family fills in what it can. Every slot is optional, and its default offers nothing, so a
 * result or a bundle leaves that part out. No operation keeps state or runs a program by itself.
 * Unless its comment says otherwise, a `char *` result is for g_free, and flags are quoted for a
 * shell. */
#ifndef CLIENT_COMPILER_STOCK_H
#define CLIENT_COMPILER_STOCK_H

#include "lib/support/message.h"

struct command;

typedef enum stock_capability {
  /* A link's pipeline holds functions from any number of sources. So only the step's own file says
   * where a culprit is, and the adapter names that file from the work tree's root. */
  STOCK_LINK_MIXES_SOURCES = 1 << 0,
  /* A step's file is spelled as in debug info: from the compile's folder, or from the part of that
   * folder which the two paths share. */
  STOCK_FILE_IS_FROM_DEBUG_INFO = 1 << 1,
  /* The journal marks as `bitcode` every object that this family optimizes at link time. */
  STOCK_LINK_OBJECTS_ARE_MARKED = 1 << 2,
  /* The flags for a transformation also skip every later step, as a plan with a limit does. */
  STOCK_TRANSFORMATION_ENDS_PIPELINE = 1 << 3,
} stock_capability;

/* ---- Showing a culprit ---- */

/* Returns the flags that run a compile's steps up to `limit`, in the numbers of Step.stock_number,
 * and skip the rest. The default returns NULL. */
typedef char *stock_limit_flags_fn(uint64_t limit);

/* Returns what a compile with `flags` needs beside a limit so as not to crash: a static string that
 * begins with a space, or else "". `compiler` is its name and version. The default returns "". */
typedef const char *stock_limit_guard_fn(const char *compiler, const char *flags);

typedef struct stock_skip {
  /* NULL if there is no way to skip the step. */
  char *flags;
  /* Where they go, in words, such as "the link's flags". */
  const char *place;
  /* They turn the pass off in the step's function, and not in the whole file. */
  bool one_function;
  /* The names in them, which come from the daemon, cannot have turned them into other options.
   * Flags that are not safe may be printed, but never run. */
  bool safe_to_run;
} stock_skip;

static inline void stock_skip_clear(stock_skip *self) { g_clear_pointer(&self->flags, g_free); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stock_skip, stock_skip_clear)

/* Returns how to skip the culprit's step while the later ones run. The default has no flags. */
typedef stock_skip stock_skip_step_fn(const PB(Culprit) *culprit);

/* Returns the one option, unquoted, that ends the step's sequence with this transformation, or else
 * just before it. `found` has a stock number, and a rule whose name is safe in an option. Returns
 * NULL for a kind of sequence that the family does not have, as the default does for all. */
typedef char *stock_transformation_option_fn(const PB(Transformation) *found, bool with_it);

/* Returns all the flags that a compile needs for such an option to apply to `step`. The default
 * returns the option alone. */
typedef char *stock_transformation_flags_fn(const PB(Step) *step, const char *option);

/* Whether those flags mean exactly the plan that the search tested. If they reach further, a result
 * gives them only once a trial has borne them out. The default returns false. */
typedef bool stock_transformation_is_exact_fn(const PB(Transformation) *found);

/* Returns the same as stock_limit_flags_fn for a link, in the numbers of that link's own log. */
typedef char *stock_link_limit_flags_fn(uint64_t limit);

/* Returns an array of uint64_t: the numbers of the steps in such a log that have this pass and
 * symbol, in order. */
typedef GArray *stock_find_in_log_fn(const char *log, const PB(StepId) *id);

/* ---- Compiling one file again ---- */

/* Returns the major version in a name such as "clang 19.1.7", if that compiler's driver takes the
 * command line of cc. Otherwise it returns 0, as the default does, and bisectctl compiles no file
 * again: the rest of this section and the next are then never used. */
typedef unsigned stock_driver_version_fn(const char *compiler);

/* The journal has a front end's own command where its driver had several jobs. Given that command,
 * and the driver's program and flags as one line, returns a line with which the driver compiles for
 * the same target. The default returns NULL, so the file is not compiled again. */
typedef char *stock_driver_line_fn(const struct command *front_end, const char *driver_line);

/* Returns a static string of flags that make the driver write assembly which differs only where the
 * code does. The default returns "-S". */
typedef const char *stock_assembly_flags_fn(bool link_time_optimized);

/* ---- Cures and checks ---- */

/* Adds to `cures`, which owns its strings, each set of flags that holds a pass back in a whole
 * file, the likeliest first. `pass` is a plain name. The default adds none. */
typedef void stock_pass_cures_fn(const char *pass, bool required, unsigned major_version,
                                 GPtrArray *cures);

/* Returns the flags that give one function the attribute `unoptimized_attribute`. `symbol` is a
 * plain name. The default returns NULL. */
typedef char *stock_function_cure_fn(const char *symbol);

/* Returns the flags that make a switch's change when they come last in a compile, or NULL if this
 * version has none, as the default does. They need no quotes, and one space parts them. */
typedef char *stock_switch_flags_fn(PB(Switch) change, unsigned major_version);

/* ---- Dumps ---- */

typedef struct stock_dump_format {
  /* With its dot, as the adapter names the file. */
  const char *extension;
  /* Such as "LLVM IR". */
  const char *language;
} stock_dump_format;

/* Regular expressions for what would drown a diff of dumps or of assembly. Any may be NULL. */
typedef struct stock_noise {
  /* A line to drop. */
  const char *line;
  /* A line to drop together with a blank line before it. */
  const char *paragraph;
  /* A part of a line to drop. */
  const char *phrase;
  /* A number that shifts with any change, and is shown as N. */
  const char *serial_number;
} stock_noise;

/* ---- Running one pass on a dump ---- */

/* Runs a program with arguments that are quoted for a shell. Returns what it printed, borrowed. */
typedef const char *stock_run_tool_fn(const char *program, const char *arguments, void *data);

typedef struct stock_dumped_step {
  const PB(StepId) *id;
  /* What the adapter wrote to DUMP_PASS_FILE, or NULL. */
  const char *pass_file;
  /* The paths of its dumps. A step that never ended has no output. */
  const char *input, *output;
  /* The path of the compiler, or NULL. */
  const char *compiler;
  stock_run_tool_fn *run_tool;
  void *run_tool_data;
} stock_dumped_step;

/* The input's path, "-o" and an output's path follow the options. */
typedef struct stock_replay_command {
  char *program;
  char *options;
} stock_replay_command;

/* Adds to `commands`, with stock_add_replay_command, those that may do to the input what the step
 * did, the likeliest first. Returns NULL, or else why none is worth trying, in words that follow a
 * colon. */
typedef char *stock_list_replays_fn(const stock_dumped_step *step, GPtrArray *commands);

/* Returns the part of the dump at `path` that the step may change, in a form that is equal for
 * equal code from different processes. It is empty if the file cannot be read. */
typedef char *stock_comparable_code_fn(const stock_dumped_step *step, const char *path);

/* Returns the path of the tool that goes with a compiler, which may be NULL, or with its major
 * version. Returns NULL if that is not installed. */
typedef char *stock_find_tool_fn(const char *compiler, unsigned major_version, const char *name);

/* A family that has this fills in every member. */
typedef struct stock_replay_operations {
  stock_find_tool_fn *find_tool;
  stock_list_replays_fn *list_commands;
  stock_comparable_code_fn *comparable_code;
  /* The programs in those commands, in words, such as "opt or llc". */
  const char *tools;
  /* A reducer's command, which takes a test script joined to it and then a dump. */
  const char *reducer;
  /* A pattern of sh's `case` for the files that this reducer gives to the script. */
  const char *reducer_files;
} stock_replay_operations;

/* ---- The table ---- */

typedef struct stock_operations {
  /* Bits of stock_capability. */
  unsigned capabilities;

  /* The name of the option in limit_flags, for prose. A family has both or neither. */
  const char *limit_option;
  stock_limit_flags_fn *limit_flags;
  stock_limit_guard_fn *limit_guard;
  /* These two have no default, and a family has both or neither. */
  stock_link_limit_flags_fn *link_limit_flags;
  stock_find_in_log_fn *find_in_log;
  stock_skip_step_fn *skip_step;
  stock_transformation_option_fn *transformation_option;
  stock_transformation_flags_fn *transformation_flags;
  stock_transformation_is_exact_fn *transformation_is_exact;

  stock_driver_version_fn *driver_version;
  stock_driver_line_fn *driver_line;
  stock_assembly_flags_fn *assembly_flags;
  /* These three may be NULL. The first makes the driver of a front end's command act as that of
   * C++. The second goes with -w, and stops the driver's own remarks and crash files. The third
   * keeps the command line out of an object's debug info. */
  const char *cplusplus_flags;
  const char *quiet_flags;
  const char *unrecorded_flags;
  /* Regular expressions, ended by NULL, whose first group is text that tells one crash of the
   * compiler from another. The most specific comes first. */
  const char *const *crash_signatures;

  stock_pass_cures_fn *pass_cures;
  /* The attribute that keeps a function unoptimized. A family has both of these or neither. */
  const char *unoptimized_attribute;
  stock_function_cure_fn *function_cure;
  stock_switch_flags_fn *switch_flags;
  /* NULL, or flags that the compiler's tracker wants tried before it takes a report of wrong code.
   */
  const char *tracker_flags;

  /* Ended by one without an extension. */
  const stock_dump_format *dump_formats;
  stock_noise noise;
  /* A pattern for `diff -F` that finds the line which begins a function in a dump, or NULL. */
  const char *function_heading;
  /* NULL if no tool runs one pass by itself. */
  const stock_replay_operations *replay;
  /* NULL if no dump shows the front end's order of evaluation. */
  const struct evaluation_reader *evaluation;
} stock_operations;

/* ---- For bisectctl ---- */

/* Returns a family's table, which may be NULL, with the defaults in its empty slots. */
stock_operations stock_with_defaults(const stock_operations *own);

/* These return the table, with its defaults, for a name and version such as "gcc 12.2.0". A
 * compiler of no known family is a program that calls libbisect itself. It gets LLVM's table, since
 * the stock numbers that it may report are taken for those of LLVM's limit. */
stock_operations stock_of_compiler(bytes compiler);
stock_operations stock_of_pipeline(const PB(Pipeline) *pipeline);

/* These call the operations of the same names, and return NULL unless the culprit has a
 * transformation that a stock flag selects. */
char *stock_transformation_option(const PB(Culprit) *culprit, bool with_it);
char *stock_transformation_flags(const PB(Culprit) *culprit, bool with_it);

/* Returns a switch's flags for a name and version such as "gcc 12.2.0". Returns NULL if that
 * compiler has none, or does not take the command line of cc. */
char *stock_switch_flags(bytes compiler, PB(Switch) change);

/* Returns the format of a dump by its name, or NULL. */
const stock_dump_format *stock_dump_format_of(const stock_operations *stock, const char *name);
/* Whether `extension`, with its dot, is that of a dump in any family. */
bool stock_is_dump_extension(const char *extension);

/* ---- For the families too ---- */

/* Names come from the daemon. Returns a copy of one that can go into a flag without making it
 * another flag or a path, or else NULL. */
char *stock_plain_name(bytes name);

/* Returns the number after `name` and a space at the start of `compiler`, or 0. */
unsigned stock_major_version(const char *compiler, const char *name);

/* Returns a static string for a switch that GCC and clang spell alike, or else NULL. */
const char *stock_common_switch_flags(PB(Switch) change);

/* The checks of SWITCH_SANITIZERS that both have. The others find what no optimizer relies on, or
 * need type information that a library may lack. */
#define STOCK_SANITIZER_FLAGS                                                                      \
  "-O0 -g -fno-omit-frame-pointer -fno-sanitize=all -fsanitize=address,alignment,bool,bounds,"     \
  "builtin,enum,float-cast-overflow,integer-divide-by-zero,nonnull-attribute,null,"                \
  "pointer-overflow,return,returns-nonnull-attribute,shift-exponent,signed-integer-overflow,"      \
  "unreachable,vla-bound -fsanitize-address-use-after-scope -fsanitize-recover=all"

typedef struct stock_pass_cure {
  /* A regular expression for the pass's name in every version. Letter case does not count. */
  const char *pass;
  const char *flags;
} stock_pass_cure;

/* Adds the flags of each row that matches. `table` ends with a row without a pass. */
void stock_add_pass_cures(const stock_pass_cure *table, const char *pass, GPtrArray *cures);

/* Returns an empty array that owns its stock_replay_command items. */
GPtrArray *stock_replay_commands_new(void);
/* Copies `program`, and takes `options`. */
void stock_add_replay_command(GPtrArray *commands, const char *program, char *options);

/* Returns a dump or assembly without its debug info and the family's other noise. */
char *stock_strip_noise(const stock_noise *noise, const char *code);

#endif
