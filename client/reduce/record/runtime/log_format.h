/* The log of calls: one file that the test's processes, the rehearsals and bisect-reduce all map.
 * It holds a log_header, a symbol_shape for each symbol of the probed object, and then records. */
#ifndef CLIENT_REDUCE_RECORD_RUNTIME_LOG_FORMAT_H
#define CLIENT_REDUCE_RECORD_RUNTIME_LOG_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  WORD_BYTES = 8,
  /* A mask has a bit for each byte of a word. */
  WHOLE_WORD = 0xff,
  /* Arguments are in rdi, rsi, rdx, rcx, r8 and r9, and then in xmm0 to xmm7. */
  INTEGER_REGISTERS = 6,
  ARGUMENT_REGISTERS = 14,
  /* Results are in rax and rdx, and then in xmm0 and xmm1. */
  INTEGER_RESULTS = 2,
  RESULT_REGISTERS = 4,
  MAX_STACK_WORDS = 128,

  MAX_ROOTS = 64,
  MAX_SYMBOLS = 1 << 18,
  DIGEST_SLOTS = 1 << 22,
  LOG_BYTES = 1 << 30,
  /* The callee is known only by its address. */
  NO_SYMBOL = 0x7fffffff,
};

/* What a function of the system does to memory. One that has an effect is no outcall. */
typedef enum library_effect {
  EFFECT_UNKNOWN,
  EFFECT_NONE,
  EFFECT_COPY,
  EFFECT_FILL,
  EFFECT_COMPARE,
  EFFECT_FIND_BYTE,
  EFFECT_READ_BLOCK,
  EFFECT_READ_STRING,
  EFFECT_READ_STRING_PART,
  EFFECT_READ_STRINGS,
  EFFECT_READ_STRING_PARTS,
  EFFECT_COPY_STRING,
  EFFECT_COPY_STRING_PART,
  EFFECT_APPEND_STRING,
  EFFECT_PARSE_NUMBER,
  EFFECT_SET_INT,
  EFFECT_SET_DOUBLE,
  EFFECT_TREE_STEP,
  EFFECT_TREE_INSERT,
  EFFECT_TREE_ERASE,
  EFFECT_LIST_HOOK,
  EFFECT_LIST_UNHOOK,
  EFFECT_REHASH_POLICY,
  /* A rehearsal answers these from the log. */
  EFFECT_ALLOCATE,
  EFFECT_ALLOCATE_ZEROED,
  EFFECT_REALLOCATE,
  EFFECT_RELEASE,
} library_effect;

typedef struct symbol_shape {
  /* Of a variable. */
  uint64_t size;
  /* The bytes of each register that hold a value. */
  uint8_t argument_masks[ARGUMENT_REGISTERS];
  uint8_t result_masks[RESULT_REGISTERS];
  uint16_t stack_words;
  /* The size of a result that goes where the first argument points. */
  uint32_t result_bytes;
  /* Which of the roots it is, from 1, or 0. */
  uint8_t root;
  uint8_t effect;
  /* Which integer register holds a format like printf's, from 1, or 0. */
  uint8_t format_register;
  bool is_blamed, is_defined, has_prototype;
  /* A compiler may call another of the system's functions in its place, as puts for printf. */
  bool is_of_system;
} symbol_shape;

/* Why a call is not in the log. */
typedef enum call_loss {
  LOSS_NONE,
  LOSS_SHARED_MEMORY,
  LOSS_JUMP,
  LOSS_TOO_LARGE,
  LOSS_KINDS,
} call_loss;

typedef struct log_header {
  uint64_t symbol_count;
  /* Offsets in the file. */
  uint64_t first_record, end;
  /* What each root's calls may take, and have taken, in bytes. */
  uint64_t share[MAX_ROOTS], taken[MAX_ROOTS];
  uint64_t losses[LOSS_KINDS];
  uint64_t blamed_has_run;
  /* The offset of the record that a rehearsal is at. */
  uint64_t rehearsed;
  /* A set of the digests of calls, and of the paths that they took. */
  uint32_t digests[DIGEST_SLOTS];
} log_header;

typedef enum record_kind { RECORD_UNFINISHED, RECORD_IMAGE, RECORD_CALL } record_kind;

typedef struct log_record {
  uint32_t size;
  uint32_t kind;
} log_record;

/* Where each symbol is in one process. */
typedef struct logged_image {
  log_record record;
  uint64_t addresses[];
} logged_image;

/* The later ones are the better to offer. */
typedef enum call_verdict {
  /* Unoptimized, it does not do what it did in the test, so something of its input is missing. */
  CALL_UNFAITHFUL,
  CALL_UNREHEARSED,
  CALL_RIGHT,
  /* It differs only where an optimizer may have had the right, as in what may be padding. */
  CALL_DOUBTFUL,
  CALL_WRONG,
} call_verdict;

/* An aligned word of memory that a call used. */
typedef struct logged_word {
  uint64_t address, before, after;
  /* The bytes that were input, those that were written, and those that must end as `after`. */
  uint8_t read, written, compared;
  /* Those that were written only as part of a block, and so may be padding. */
  uint8_t copied;
  /* It is in a block that the call allocated. */
  bool is_fresh;
} logged_word;

typedef struct logged_outcall {
  uint64_t target;
  uint64_t arguments[ARGUMENT_REGISTERS];
  uint64_t results[RESULT_REGISTERS];
  uint32_t symbol;
  uint8_t compared[ARGUMENT_REGISTERS];
} logged_outcall;

typedef struct logged_change {
  uint64_t address, value;
  uint32_t outcall;
  uint8_t mask;
  /* For one of the call's locals: the integer register that pointed to it, from 1. Else 0. */
  uint8_t through;
} logged_change;

typedef struct logged_block {
  uint64_t address, size;
  /* What was reallocated, or released. */
  uint64_t old_address;
} logged_block;

/* Its parts follow it in the order of their counts. */
typedef struct logged_call {
  log_record record;
  /* The offset of a logged_image. */
  uint32_t image;
  uint32_t symbol;
  /* The registers that its shape uses, and then its words on the stack. */
  uint16_t argument_count;
  uint16_t word_count, outcall_count, change_count, block_count, entered_count;
  uint8_t compared[RESULT_REGISTERS];
  uint64_t results[RESULT_REGISTERS];
  uint8_t verdict;
  /* The first word that goes wrong, from 1, or 0, and the first such byte of it. */
  uint8_t wrong_byte;
  uint16_t wrong_word;
  /* How many loads and stores it made. */
  uint32_t work;
  /* A bit for each way in which it goes wrong, hashed. */
  uint64_t symptoms;
} logged_call;

static inline symbol_shape *log_shapes(const log_header *log) { return (symbol_shape *)(log + 1); }

static inline void *log_at(const log_header *log, uint64_t offset) { return (char *)log + offset; }

/* Returns NULL at the end. A process that was killed may have left a record with no size. */
static inline log_record *log_record_at(const log_header *log, uint64_t offset) {
  if (offset >= log->end || offset > LOG_BYTES - sizeof(log_record))
    return NULL;
  log_record *record = log_at(log, offset);
  return record->size && record->size <= LOG_BYTES - offset ? record : NULL;
}

static inline uint64_t *call_arguments(const logged_call *call) { return (uint64_t *)(call + 1); }

static inline logged_word *call_words(const logged_call *call) {
  return (logged_word *)(call_arguments(call) + call->argument_count);
}

static inline logged_outcall *call_outcalls(const logged_call *call) {
  return (logged_outcall *)(call_words(call) + call->word_count);
}

static inline logged_change *call_changes(const logged_call *call) {
  return (logged_change *)(call_outcalls(call) + call->outcall_count);
}

static inline logged_block *call_blocks(const logged_call *call) {
  return (logged_block *)(call_changes(call) + call->change_count);
}

static inline uint32_t *call_entered(const logged_call *call) {
  return (uint32_t *)(call_blocks(call) + call->block_count);
}

/* Fills in every register, and returns the words on the stack. */
static inline const uint64_t *call_unpack(const logged_call *call, const symbol_shape *shape,
                                          uint64_t registers[ARGUMENT_REGISTERS]) {
  const uint64_t *next = call_arguments(call);
  for (int i = 0; i < ARGUMENT_REGISTERS; i++)
    registers[i] = shape->argument_masks[i] ? *next++ : 0;
  return next;
}

/* The high bits of the result are the well mixed ones. */
static inline uint64_t hash_word(uint64_t hash, uint64_t value) {
  return ((hash >> 29 | hash << 35) ^ value) * 0x9e3779b97f4a7c15;
}

/* Returns the bits of the bytes that a mask names. */
static inline uint64_t mask_bits(unsigned mask) {
  const uint64_t ones = 0x0101010101010101;
  uint64_t one_bit_each = (mask * ones) & 0x8040201008040201;
  return ((one_bit_each + 0x7f * ones) >> 7 & ones) * 0xff;
}

/* Returns the mask of the bytes in which two words differ. */
static inline unsigned mask_of_difference(uint64_t a, uint64_t b) {
  unsigned mask = 0, bit = 1;
  for (uint64_t rest = a ^ b; rest; rest >>= 8, bit <<= 1)
    mask |= rest & 0xff ? bit : 0;
  return mask;
}

static inline uint64_t mask_merge(uint64_t old, uint64_t value, unsigned mask) {
  return old ^ ((old ^ value) & mask_bits(mask));
}

#endif
