/* The part of the recorder that goes into the user's program. Its sources are compiled as one file.
 * It calls no function, since the program may define its own `memcpy` or `mmap`, with probes. */
#ifndef CLIENT_REDUCE_RECORD_RUNTIME_RECORDING_H
#define CLIENT_REDUCE_RECORD_RUNTIME_RECORDING_H

#include "client/reduce/record/runtime/registers.h"

/* A call that needs more is given up. */
enum {
  MAX_WORDS = 1 << 15,
  MAX_OUTCALLS = 2048,
  MAX_CHANGES = 8192,
  MAX_BLOCKS = 2048,
  MAX_ENTERED = 2048,
  MAX_WORK = 1 << 26,
};

enum { SLOT_BITS = 16, MAX_OPEN_CALLS = 12 };

typedef struct tracked_word {
  logged_word logged;
  /* The bytes whose value is in `after`, or will be once those that are `dirty` are settled. */
  uint8_t known, dirty;
  bool is_local;
  /* It is in the call's list of dirty words. */
  bool is_listed;
  uint16_t slot;
  /* How many outcalls there had been when it was last used. */
  uint16_t epoch;
} tracked_word;

/* A call that is being recorded. */
typedef struct open_call {
  logged_call head;
  const symbol_shape *shape;
  /* Where its return address is, and where its arguments on the stack end. */
  uintptr_t stack, stack_end;
  /* The stack pointer of the outcall that is running, or 0. */
  uintptr_t outcall_stack;
  /* That outcall's symbol, and its first arguments. */
  uint32_t awaited;
  uint64_t request[2];
  call_loss loss;
  bool reached_blamed;
  /* A bit for each place in the code that it has passed, hashed. */
  uint64_t path[4];
  /* Tells its marks in `entered_by` from those of earlier calls. */
  uint32_t serial;
  uint32_t dirty_count;

  uint64_t arguments[ARGUMENT_REGISTERS + MAX_STACK_WORDS];
  tracked_word words[MAX_WORDS];
  /* A hash table of indexes. One counts only if its word points back, so none needs clearing. */
  uint16_t slots[1 << SLOT_BITS];
  uint16_t dirty[MAX_WORDS];
  logged_outcall outcalls[MAX_OUTCALLS];
  logged_change changes[MAX_CHANGES];
  logged_block blocks[MAX_BLOCKS];
  uint16_t block_epochs[MAX_BLOCKS];
  uint32_t entered[MAX_ENTERED];
  uint32_t entered_by[MAX_SYMBOLS];
} open_call;

typedef enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_WRITE_BLOCK } access_kind;

/* The probed assembly defines these. */
#pragma GCC visibility push(hidden)
extern const char bisect_record_log_path[], bisect_record_code[], bisect_record_code_end[];
extern const uint64_t bisect_record_addresses[];
#pragma GCC visibility pop

/* shadow.c */
static void shadow_access(open_call *call, uintptr_t address, uint64_t size, access_kind kind);
/* Takes the values of what has been written, before other code can change or unmap it. */
static void shadow_settle(open_call *call);
static void shadow_add_change(open_call *call, logged_change change);
/* A block of size 0 only releases the old one. */
static void shadow_add_block(open_call *call, logged_block block);

/* effects.c: this comes before the function runs. */
static void effects_apply(open_call *call, library_effect effect, const uint64_t *arguments);

/* log_writer.c */
static void *system_map(size_t size, int file);
/* Returns NULL if the log cannot be opened. */
static log_header *log_open(void);
static void log_add(open_call *call);

#endif
