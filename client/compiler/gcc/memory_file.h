/* Files that the wrapper shares with the tool that it runs. They leave nothing behind if it is
 * killed, and are no part of the compile's trace. */
#ifndef CLIENT_COMPILER_GCC_MEMORY_FILE_H
#define CLIENT_COMPILER_GCC_MEMORY_FILE_H

#include "client/shared/files.h"

typedef struct memory_file {
  /* Every process that is started from now on inherits it. */
  int fd;
  /* It does not have the number of a process, so equal runs give equal paths. */
  char *path;
} memory_file;

/* Fails the job if it cannot make one. */
memory_file *memory_file_new(bytes content);
void memory_file_free(memory_file *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(memory_file, memory_file_free)

#endif
