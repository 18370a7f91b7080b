/* One intercepted run of a compiler, linker or archiver. */
#ifndef CLIENT_JOB_CALL_H
#define CLIENT_JOB_CALL_H

#include "client/shared/command.h"
#include "client/shared/plan_file.h"
#include "client/shared/preload_variables.h"

typedef struct compiler_family compiler_family;

typedef struct tool_call {
  const char *program;
  char **argv;
  /* Without target or version, such as "g++". NULL for a program that is no known tool. */
  const char *tool_name;
  /* NULL unless the program is a compiler. */
  const compiler_family *family;
  /* A test that runs this program, as lit runs opt, is testing its passes. */
  bool tests_run_it_directly;
  /* The work tree's state folder, and its root. */
  char *folder;
  char *root;
  plan_file current;
  /* The call of distcc that this compiler was named in, or NULL. */
  const struct tool_call *distcc;
} tool_call;

/* Becomes the real tool. */
_Noreturn void call_pass_on(const tool_call *self, char *const *argv);
/* Becomes the tool as it was called, and keeps all that it starts out of the trial. */
_Noreturn void call_stand_aside(const tool_call *self);

/* Runs the real tool and returns its wait status. */
int call_run(const tool_call *self, char *const *argv);
int call_run_silently(const tool_call *self, char *const *argv);

/* Gets a line of a tool's standard error, with its newline if it has one. Returns true to keep it
 * from the build. */
typedef bool call_line_fn(bytes line, void *data);
/* As call_run. The lines are handed over while the tool runs, since it may hang. */
int call_run_filtered(const tool_call *self, char *const *argv, call_line_fn *take_line,
                      void *data);

/* Ends as the tool did. */
_Noreturn void call_exit(int wait_status);

/* Fails the job, in a way that bisectctl never takes for a verdict. */
_Noreturn void call_fail(const GError *error);

/* Returns an owning record of this trial. It takes `key`. */
Tree__Record *call_record(const tool_call *self, Tree__Record__Kind kind, char *key,
                          const char *output);

/* Appends to the journal, or fails the job. */
void call_journal(const tool_call *self, Tree__Record *record);

/* Journals that the record's job has ended, with its output as it now is. */
void call_finish(const tool_call *self, Tree__Record *record, int wait_status);

/* Keeps the list of the files that a compile read, as inputs_collect makes it, and sets the
 * record's `input_digest`. `of_list`, if not NULL, gets that list's inputs_digest. Returns false if
 * one is gone. Fails the job if the list cannot be kept.
 */
bool call_note_inputs(const tool_call *self, const command *compile, const char *dependency_file,
                      const GPtrArray *traced, Tree__Record *record, digest *of_list);

/* Journals that a source is compiled without an adapter. With an empty `why` there is nothing to
 * search, and the record only accounts for the output. */
void call_leave_out(const tool_call *self, const char *source, const char *output, bytes why);
#define WHY_STANDARD_OUTPUT                                                                        \
  "it is compiled to standard output, so no file can be marked for rebuilding"

/* Whether the call's program has been written since the census began. */
bool call_program_is_new(const tool_call *self);

/* Whether a file is in a folder of the system's packages, and older than the census. */
bool call_came_with_system(const tool_call *self, const char *path);

/* Whether a path belongs to one of the test compiles by which build systems learn about tools. */
bool call_is_probe(const tool_call *self, const char *path);

#endif
