#include "client/ctl/activity/processor.h"

#include <elf.h>
#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#if defined(__x86_64__) && defined(__LP64__)

const processor_traits processor = {.machine = EM_X86_64,
                                    .instruction_bytes = 1,
                                    .breakpoint = {0xcc},
                                    .return_instruction = {0xc3},
                                    .trap_code = SI_KERNEL,
                                    .trap_advance = 1};
typedef struct user_regs_struct registers;
#define PC rip
#define RESULT rax

static void return_from_call(pid_t thread, registers *values) {
  values->rip = (uint64_t)ptrace(PTRACE_PEEKDATA, thread, values->rsp, NULL);
  values->rsp += sizeof values->rip;
}

#elif defined(__aarch64__) && defined(__LP64__)

const processor_traits processor = {.machine = EM_AARCH64,
                                    .instruction_bytes = 4,
                                    .breakpoint = {0x00, 0x00, 0x20, 0xd4},
                                    .return_instruction = {0xc0, 0x03, 0x5f, 0xd6},
                                    .trap_code = TRAP_BRKPT};
typedef struct user_regs_struct registers;
#define PC pc
#define RESULT regs[0]

static void return_from_call(G_GNUC_UNUSED pid_t thread, registers *values) {
  values->pc = values->regs[30];
}

#else

const processor_traits processor = {.machine = EM_NONE};
typedef struct registers {
  uint64_t pc, result;
} registers;
#define PC pc
#define RESULT result

static void return_from_call(G_GNUC_UNUSED pid_t thread, G_GNUC_UNUSED registers *values) {}

#endif

static bool read_registers(pid_t thread, registers *values) {
  return ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS,
                &(struct iovec){values, sizeof *values}) == 0;
}

static bool write_registers(pid_t thread, registers values) {
  return ptrace(PTRACE_SETREGSET, thread, (long)NT_PRSTATUS,
                &(struct iovec){&values, sizeof values}) == 0;
}

bool processor_get_pc(pid_t thread, uint64_t *pc) {
  registers values = {0};
  bool done = read_registers(thread, &values);
  *pc = values.PC;
  return done;
}

bool processor_set_pc(pid_t thread, uint64_t pc) {
  registers values;
  if (!read_registers(thread, &values))
    return false;
  values.PC = pc;
  return write_registers(thread, values);
}

bool processor_look_at_caller(pid_t thread, void (*look)(void *context), void *context) {
  registers own;
  if (!read_registers(thread, &own))
    return false;
  registers callers = own;
  return_from_call(thread, &callers);
  callers.PC -= processor.instruction_bytes;
  if (write_registers(thread, callers))
    look(context);
  return write_registers(thread, own);
}

bool processor_call_was_interrupted(pid_t thread) {
  registers values = {0};
  return read_registers(thread, &values) && (int64_t)values.RESULT == -EINTR;
}
