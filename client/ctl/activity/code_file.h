/* What tracing needs from a program or a shared library. Places in it are offsets in the file,
 * which hold wherever it is loaded. */
#ifndef CLIENT_CTL_ACTIVITY_CODE_FILE_H
#define CLIENT_CTL_ACTIVITY_CODE_FILE_H

#include <glib.h>
#include <sys/stat.h>

#include "client/ctl/activity/processor.h"

typedef struct code_function {
  uint64_t offset;
  uint32_t size;
  /* From digest_function. */
  uint32_t hash;
  /* What a breakpoint replaces. */
  uint8_t first_bytes[MAX_INSTRUCTION_BYTES];
} code_function;

typedef struct code_file {
  /* It is ELF for this processor. If not, the rest is empty. */
  bool native;
  bool built;
  /* Its code_function by offset, with one for each alias. It is empty unless the file is `built`.
   */
  GArray *functions;
  /* In a dynamic loader: the empty function that it calls whenever its libraries change, and the
   * place of some other return instruction. Both offsets are 0 in any other file. */
  code_function loader_hook;
  uint64_t spare_return;

  bool calls_ptrace;
  /* It would notice a tracer or a breakpoint. */
  bool inspects_itself;
  /* Some process has had breakpoints on its functions. */
  bool was_planted;
} code_file;

/* Reads each file once, and owns the results. */
typedef struct code_files code_files;

/* A file counts as built if it was written at `since_ns` or later, and is in none of `own_folders`.
 * That takes in copies, and what the test itself compiles. The list is borrowed. */
code_files *code_files_new(int64_t since_ns, char *const *own_folders);
void code_files_free(code_files *self);

/* `status` is that of `path`. A file that cannot be read is not `native`. */
code_file *code_files_get(code_files *self, const char *path, const struct stat *status);

/* Returns the index of the first function at `offset` or after it. */
guint code_file_search(const code_file *self, uint64_t offset);

static inline const code_function *code_file_function(const code_file *self, guint index) {
  return &g_array_index(self->functions, code_function, index);
}

#endif
