/* What the checks need of the system. They make system calls directly, and call no string function,
 * because the user's program may define its own `write` or `memcpy`, with checks in it. None of
 * these functions changes errno. */
#ifndef CLIENT_CHECKS_SYSTEM_H
#define CLIENT_CHECKS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

/* One link may be given the object several times, and a process uses the first copy of the exported
 * functions. The build makes internal symbols local, so that the program's names cannot clash. */
#define EXPORTED __attribute__((weak, visibility("default")))
#define INTERNAL __attribute__((visibility("hidden")))
/* The faster model, initial-exec, makes dlopen fail for a library with many thread-local bytes. */
#define PER_THREAD __thread

/* The resolver of an indirect function may call checked code while the loader is still at work.
 * Until this is set, the checks must leave thread-local variables alone, and system calls fail. */
INTERNAL extern bool system_is_ready;

/* In an exported function: every frame of the program that is still alive lies above this. */
#define STACK_END() ((uintptr_t)__builtin_frame_address(0))

/* No system has smaller pages. */
enum { PAGE_BYTES = 4096 };

/* Returns `*slot`, having first pointed it to `size` zeroed bytes if it was NULL. Returns NULL if
 * there is no memory. */
INTERNAL void *system_map_once(void **slot, size_t size);
/* Zeroes whole pages of such memory, and returns whether it could. */
INTERNAL bool system_zero_pages(void *start, size_t size);

/* Returns `size` zeroed bytes that belong to this thread, or NULL. `slot` is the thread's own
 * variable for them. The memory of a thread that has ended goes to the next that has its slot. */
INTERNAL void *system_thread_memory(void **slot, size_t size);

/* Appends the pieces with one system call, to stderr if `path` is NULL or cannot be opened. */
INTERNAL void system_append(const char *path, const struct iovec *pieces, int count);

INTERNAL bool system_is_writable(const void *address);
/* Whether a signal that has a handler is blocked, as it is while that handler runs. */
INTERNAL bool system_may_be_in_handler(void);
/* The same for one signal. It is also true if the signal's action leaves no such trace. */
enum { LAST_SIGNAL = 64 };
INTERNAL bool system_may_handle(int signal);

static inline size_t string_length(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

/* The high bits of the result are the well mixed ones. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value) {
  return ((hash >> 29 | hash << 35) ^ value) * 0x9e3779b97f4a7c15;
}

#endif
