/* Preloaded into a compiler and its assembler, or a linker, this lists the files that they open or
 * look for.
 *
 * A dependency file would not do. Its options belong to the user, and it lacks what the assembler
 * includes, what options name, and the places where a header was looked for in vain. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "client/preload/trace_format.h"

/* Above the descriptors that a script in the assembler's place would choose for itself. */
enum { LOWEST_DESCRIPTOR = 200 };

static int trace_fd = -1;
static const char *own_path = "";
static size_t own_folder_length;

__attribute__((constructor)) static void open_trace(void) {
  const char *path = getenv(ENV_TRACE_FILE);
  Dl_info own;
  /* GCC's link runs its stages through the wrapper, whose files are no part of the job. */
  if (!path || strcmp(program_invocation_short_name, "bisect-wrapper") == 0 ||
      !dladdr(&trace_fd, &own) || !strchr(own.dli_fname, '/'))
    return;
  own_path = own.dli_fname;
  own_folder_length = (size_t)(strrchr(own_path, '/') + 1 - own_path);
  int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0)
    return;
  trace_fd = fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
  close(fd);
}

/* The adapter, which is beside this library, reads its configuration and has OpenSSL read
 * certificates. Neither is an input of the compile. */
static int is_adapters_code(struct dl_phdr_info *object, size_t size, void *address) {
  (void)size;
  if (strncmp(object->dlpi_name, own_path, own_folder_length) != 0 &&
      !strstr(object->dlpi_name, "/libcrypto.so"))
    return false;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD &&
        (ElfW(Addr))address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
      return true;
  }
  return false;
}

/* `event` is what happened if the call succeeded. */
static void note(trace_event event, bool succeeded, int folder, const char *path, void *caller) {
  int cause = errno;
  bool absent = !succeeded && (cause == ENOENT || cause == ENOTDIR);
  if (trace_fd < 0 || !(succeeded || absent) || !path || !*path ||
      dl_iterate_phdr(is_adapters_code, caller))
    return;
  bool elsewhere = folder != AT_FDCWD && path[0] != '/';
  char letter = (char)(elsewhere ? TRACE_UNKNOWN : absent ? TRACE_ABSENT : event);
  /* One write, so that the entries of several processes do not mix. */
  struct iovec entry[] = {{&letter, 1}, {(char *)path, strlen(path) + 1}};
  if (writev(trace_fd, entry, 2) < 0)
    trace_fd = -1;
  errno = cause;
}

static trace_event event_of_flags(int flags) {
  return (flags & O_ACCMODE) == O_RDONLY ? TRACE_READ : TRACE_WRITTEN;
}

static trace_event event_of_mode(const char *mode) {
  return strpbrk(mode, "wa+") ? TRACE_WRITTEN : TRACE_READ;
}

/* Each hook has a name of its own in C, so that it need not match this C library's headers: the
 * compiler may have been built against another. */
#define DECLARE_HOOK(type, name, parameters)                                                       \
  type hook_##name parameters __asm__(#name);                                                      \
  static __typeof__(hook_##name) *real_##name(void) {                                              \
    static __typeof__(hook_##name) *_Atomic found;                                                 \
    if (!found)                                                                                    \
      found = (__typeof__(hook_##name) *)dlsym(RTLD_NEXT, #name);                                  \
    return found;                                                                                  \
  }

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` has its own. */
#define HOOK(type, name, parameters, arguments, failure, event, folder)                            \
  DECLARE_HOOK(type, name, parameters)                                                             \
  type hook_##name parameters {                                                                    \
    type result = real_##name() arguments;                                                         \
    note(event, result != (failure), folder, path, __builtin_return_address(0));                   \
    return result;                                                                                 \
  }

#define HOOK_OPEN(name, parameters, arguments, folder)                                             \
  DECLARE_HOOK(int, name, parameters)                                                              \
  int hook_##name parameters {                                                                     \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    int mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0;      \
    va_end(rest);                                                                                  \
    int result = real_##name() arguments;                                                          \
    note(event_of_flags(flags), result >= 0, folder, path, __builtin_return_address(0));           \
    return result;                                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

#define HOOK_WITH_AND_WITHOUT_64(suffix)                                                           \
  HOOK_OPEN(open##suffix, (const char *path, int flags, ...), (path, flags, mode), AT_FDCWD)       \
  HOOK_OPEN(openat##suffix, (int folder, const char *path, int flags, ...),                        \
            (folder, path, flags, mode), folder)                                                   \
  HOOK(int, __open##suffix##_2, (const char *path, int flags), (path, flags), -1,                  \
       event_of_flags(flags), AT_FDCWD)                                                            \
  HOOK(void *, fopen##suffix, (const char *path, const char *mode), (path, mode), NULL,            \
       event_of_mode(mode), AT_FDCWD)                                                              \
  HOOK(void *, freopen##suffix, (const char *path, const char *mode, void *file),                  \
       (path, mode, file), NULL, event_of_mode(mode), AT_FDCWD)                                    \
  HOOK(int, stat##suffix, (const char *path, void *facts), (path, facts), -1, TRACE_FOUND,         \
       AT_FDCWD)                                                                                   \
  HOOK(int, fstatat##suffix, (int folder, const char *path, void *facts, int flags),               \
       (folder, path, facts, flags), -1, TRACE_FOUND, folder)                                      \
  HOOK(int, __xstat##suffix, (int version, const char *path, void *facts), (version, path, facts), \
       -1, TRACE_FOUND, AT_FDCWD)

HOOK_WITH_AND_WITHOUT_64()
HOOK_WITH_AND_WITHOUT_64(64)
HOOK(int, access, (const char *path, int mode), (path, mode), -1, TRACE_FOUND, AT_FDCWD)
HOOK(int, rename, (const char *from, const char *path), (from, path), -1, TRACE_WRITTEN, AT_FDCWD)
