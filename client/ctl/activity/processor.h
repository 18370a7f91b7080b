/* What tracing needs to know of the processor. It knows x86-64 and AArch64. */
#ifndef CLIENT_CTL_ACTIVITY_PROCESSOR_H
#define CLIENT_CTL_ACTIVITY_PROCESSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { MAX_INSTRUCTION_BYTES = 4 };

typedef struct processor_traits {
  /* As in an ELF header. It is EM_NONE where nothing can be traced. */
  unsigned machine;
  /* Of both instructions below, and their alignment. */
  unsigned instruction_bytes;
  uint8_t breakpoint[MAX_INSTRUCTION_BYTES];
  uint8_t return_instruction[MAX_INSTRUCTION_BYTES];
  /* The si_code of a breakpoint's SIGTRAP, and how far past the breakpoint the thread then is. */
  int trap_code;
  unsigned trap_advance;
} processor_traits;

extern const processor_traits processor;

/* These are for a thread in a ptrace stop, and return false if it has been killed meanwhile. */
bool processor_get_pc(pid_t thread, uint64_t *pc);
bool processor_set_pc(pid_t thread, uint64_t pc);
/* Whether it is on its way out of a system call that fails with EINTR. */
bool processor_call_was_interrupted(pid_t thread);
/* For a thread that has just made a call. Its registers are the caller's while `look` runs. */
bool processor_look_at_caller(pid_t thread, void (*look)(void *context), void *context);

#endif
