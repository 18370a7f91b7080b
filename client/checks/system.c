#include "client/checks/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

INTERNAL bool system_is_ready;

/* Returns -1 for a failure. */
static long call(long number, long a, long b, long c, long d, long e, long f) {
  if (!system_is_ready)
    return -1;
  int saved = errno;
  long result = syscall(number, a, b, c, d, e, f);
  errno = saved;
  return result;
}

static void *map(size_t size) {
  long start = call(SYS_mmap, 0, (long)size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == -1 ? NULL : (void *)start;
}

void *system_map_once(void **slot, size_t size) {
  void *present = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
  if (present)
    return present;
  void *made = map(size);
  if (!made ||
      __atomic_compare_exchange_n(slot, &present, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return made;
  call(SYS_munmap, (long)made, (long)size, 0, 0, 0, 0);
  return present;
}

/* An emulator may report success and do nothing. */
bool system_zero_pages(void *start, size_t size) {
  volatile char *first = start;
  *first = 1;
  return call(SYS_madvise, (long)start, (long)size, MADV_DONTNEED, 0, 0, 0) == 0 && !*first;
}

/* It follows the memory that it describes. */
typedef struct thread_block {
  struct thread_block *next;
  void **slot;
  void *memory;
} thread_block;

void *system_thread_memory(void **slot, size_t size) {
  static thread_block *blocks;
  if (*slot)
    return *slot;
  enum { LARGEST_PAGE = 65536 };
  size = (size + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE;
  thread_block *block = __atomic_load_n(&blocks, __ATOMIC_ACQUIRE);
  for (; block; block = block->next)
    if (block->slot == slot && system_zero_pages(block->memory, size))
      return *slot = block->memory;

  char *memory = map(size + sizeof *block);
  if (!memory)
    return NULL;
  block = (thread_block *)(memory + size);
  block->slot = slot;
  block->memory = memory;
  while (!__atomic_compare_exchange_n(&blocks, &block->next, block, false, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED))
    continue;
  return *slot = memory;
}

void system_append(const char *path, const struct iovec *pieces, int count) {
  int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
  long file = path ? call(SYS_openat, AT_FDCWD, (long)path, flags, 0666, 0, 0) : -1;
  call(SYS_writev, file < 0 ? STDERR_FILENO : file, (long)pieces, count, 0, 0, 0);
  if (file >= 0)
    call(SYS_close, file, 0, 0, 0, 0, 0);
}

/* The kernel adds zero to the word atomically, or fails where the program would have a fault. The
 * comparison, which decides whether to wake a waiter on the word, almost never holds. */
bool system_is_writable(const void *address) {
  uint32_t unwatched = 0;
  return call(SYS_futex, (long)&unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0, (long)address & ~3L,
              FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x7a5)) >= 0;
}

typedef struct kernel_action {
  uintptr_t handler;
  uintptr_t flags;
  uintptr_t rest[2];
} kernel_action;

static kernel_action action_of(int signal) {
  kernel_action action = {0};
  call(SYS_rt_sigaction, signal, 0, (long)&action, sizeof(uint64_t), 0, 0);
  return action;
}

static uint64_t blocked_signals(void) {
  uint64_t blocked = 0;
  call(SYS_rt_sigprocmask, SIG_BLOCK, 0, (long)&blocked, sizeof blocked, 0, 0);
  return blocked;
}

bool system_may_be_in_handler(void) {
  uint64_t blocked = blocked_signals();
  for (int signal = 1; signal <= LAST_SIGNAL; signal++)
    if (blocked >> (signal - 1) & 1 && action_of(signal).handler > (uintptr_t)SIG_IGN)
      return true;
  return false;
}

bool system_may_handle(int signal) {
  kernel_action action = action_of(signal);
  return action.flags & (SA_NODEFER | SA_RESETHAND) ||
         (action.handler > (uintptr_t)SIG_IGN && blocked_signals() >> (signal - 1) & 1);
}
