/* Entries for the probes' assembly, which keep every register that a call passes anything in. */
#ifndef CLIENT_REDUCE_RECORD_RUNTIME_REGISTERS_H
#define CLIENT_REDUCE_RECORD_RUNTIME_REGISTERS_H

#include "client/reduce/record/runtime/log_format.h"

#define HIDDEN __attribute__((visibility("hidden"), used))

/* A handler's changes take effect. */
typedef struct saved_registers {
  uint64_t vectors[8][2];
  uint64_t integers[INTEGER_REGISTERS];
  uint64_t rax, r10;
  /* A symbol's index, or an address. */
  uint64_t r11;
} saved_registers;

/* Defines `entry`, which does `first` and then calls
 *
 *     void handler(saved_registers *, uintptr_t stack);
 *
 * where `stack` is just above the entry's own return address. */
#define DEFINE_ENTRY(entry, first, handler)                                                        \
  __asm__(".pushsection .text\n.globl " #entry "\n.hidden " #entry "\n" #entry ":\n" first         \
          "push %rbp\nmov %rsp, %rbp\nand $-16, %rsp\nsub $8, %rsp\n"                              \
          ".irp name, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi\npush %\\name\n.endr\n"            \
          "sub $128, %rsp\n"                                                                       \
          ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\nmovaps %xmm\\n, 16 * \\n(%rsp)\n.endr\n"                \
          "mov %rsp, %rdi\nlea 16(%rbp), %rsi\ncall " #handler "\n"                                \
          ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\nmovaps 16 * \\n(%rsp), %xmm\\n\n.endr\n"                \
          "add $128, %rsp\n"                                                                       \
          ".irp name, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\npop %\\name\n.endr\n"             \
          "leave\n1: ret\n.popsection")

static inline uint64_t *saved_argument(saved_registers *saved, int i) {
  return i < INTEGER_REGISTERS ? &saved->integers[i] : saved->vectors[i - INTEGER_REGISTERS];
}

static inline uint64_t *saved_result(saved_registers *saved, int i) {
  enum { RDX = 2 };
  if (i >= INTEGER_RESULTS)
    return saved->vectors[i - INTEGER_RESULTS];
  return i ? &saved->integers[RDX] : &saved->rax;
}

#endif
