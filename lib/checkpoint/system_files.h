/* Reads /proc and /sys from within a compiler. The wrapper takes each file that a compile opens
 * through libc for an input, so these call the kernel directly. */
#ifndef LIB_CHECKPOINT_SYSTEM_FILES_H
#define LIB_CHECKPOINT_SYSTEM_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* As open, with O_CLOEXEC, for the path that the format gives. */
int system_files_open(int flags, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Opens the file `name` in `folder` for reading. Returns NULL if it cannot. */
FILE *system_files_read(const char *folder, const char *name);

/* Returns the number that follows `label` at the start of a line of that file, or `otherwise`. */
uint64_t system_files_number(const char *folder, const char *name, const char *label,
                             uint64_t otherwise);

/* Calls `visit` with each descriptor that a process has open, until that returns false. `process`
 * is its folder in /proc. Returns whether all were visited. */
bool system_files_each_descriptor(const char *process, bool (*visit)(int fd, void *data),
                                  void *data);

#endif
