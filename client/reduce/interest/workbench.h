/* The compilers that build a subject's candidates, and the commands of a check. */
#ifndef CLIENT_REDUCE_INTEREST_WORKBENCH_H
#define CLIENT_REDUCE_INTEREST_WORKBENCH_H

#include "client/reduce/base/subject.h"
#include "client/reduce/interest/recipe.h"

/* Its strings belong to the draft. Flags are quoted for a shell. */
typedef struct bench_compiler {
  /* NULL if there is no such compiler. */
  const char *program;
  /* Such as "gcc 12.2.0". */
  const char *name;
  bool is_clang;
  /* The build's, or those of them that choose the language and the machine. */
  const char *flags;
  /* What follows the objects in a link. */
  const char *libraries;
} bench_compiler;

typedef struct workbench {
  const reduce_subject *subject;
  bundle_draft *draft;
  const char *file_name;
  /* Where candidates are built. */
  const char *folder;
  /* The build's compiler, with its flags and without its optimizations. */
  bench_compiler own, own_plain;
  /* One of the other family, or else another version. */
  bench_compiler second;
  /* The path of clang-format, or NULL. */
  const char *formatter;

  /* Private. The first has the path of each observer's object, by the command that made it. */
  GHashTable *observers;
  const char *original_messages;
  /* An LLVM link's, for its adapter. */
  const Tree__Command *link;
} workbench;

bool workbench_init(workbench *self, const reduce_subject *subject, GError **error);
void workbench_clear(workbench *self);

/* Makes `text` the candidate in the folder. */
bool workbench_put(const workbench *self, const char *text, GError **error);

/* Returns a check that builds with `extra` after the compiler's flags, under generous limits. */
recipe_check *workbench_check(workbench *self, const bench_compiler *compiler, const char *extra,
                              const char *way, recipe_expectation expectation);

/* Returns what the compiler says of the blamed file itself. */
const char *workbench_original_messages(workbench *self);

bool workbench_has_adapter(const workbench *self, bool in_link);
/* Has the adapter follow the plan, in the compile or else the link of a check for the build's
 * compiler. */
void workbench_add_plan(const workbench *self, recipe_check *check, const PB(PipelinePlan) *plan,
                        bool in_link);

#endif
