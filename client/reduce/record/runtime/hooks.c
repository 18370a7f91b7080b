/* What the probes call. Each thread has a stack of the calls that it is recording. */
#include "client/reduce/record/runtime/recording.h"

typedef struct recording_thread {
  /* The first `count` are open, the outermost first. The rest are spare, or NULL. */
  open_call *calls[MAX_OPEN_CALLS];
  unsigned count;
  /* A signal handler has interrupted a hook. */
  bool is_busy;
} recording_thread;

/* A library that is opened late has room for only a few such bytes. */
static __thread __attribute__((tls_model("initial-exec"))) recording_thread *this_thread;
/* How many threads are recording. While none is, a probe costs next to nothing. */
HIDDEN unsigned bisect_record_threads;

enum { INT_MASK = 0xf };

#define UNLESS_IDLE "cmpl $0, bisect_record_threads(%rip)\nje 1f\n"
#define DEFINE_HOOK(name, first)                                                                   \
  HIDDEN void bisect_record_on_##name(saved_registers *saved, uintptr_t stack);                    \
  DEFINE_ENTRY(bisect_record_##name, first, bisect_record_on_##name);                              \
  void bisect_record_on_##name(saved_registers *saved, uintptr_t stack)

/* A function that is not known is likely to have a few arguments. */
static const symbol_shape *shape_of(uint64_t symbol) {
  static const symbol_shape unknown = {
      .argument_masks = {INT_MASK, INT_MASK, INT_MASK, [INTEGER_REGISTERS] = INT_MASK},
      .result_masks = {WHOLE_WORD, WHOLE_WORD, WHOLE_WORD, WHOLE_WORD}};
  return symbol == NO_SYMBOL ? &unknown : &log_shapes(log_open())[symbol];
}

static void close_call(recording_thread *self, unsigned index) {
  open_call *call = self->calls[index];
  if (call->loss && call->reached_blamed)
    __atomic_fetch_add(&log_open()->losses[call->loss], 1, __ATOMIC_RELAXED);
  for (self->count--; index < self->count; index++)
    self->calls[index] = self->calls[index + 1];
  self->calls[index] = call;
  if (!self->count)
    __atomic_fetch_sub(&bisect_record_threads, 1, __ATOMIC_RELAXED);
}

/* Returns NULL if the hook has nothing to do, and else end_hook must follow. `stack` is that of
 * the probed code, and shows which calls a longjmp or an exception has left. */
static recording_thread *begin_hook(uintptr_t stack) {
  recording_thread *self = this_thread;
  if (!self || self->is_busy)
    return NULL;
  self->is_busy = true;
  for (unsigned i = self->count; i--;) {
    open_call *call = self->calls[i];
    if (!call->loss &&
        (stack > call->stack || (call->outcall_stack && stack >= call->outcall_stack)))
      call->loss = LOSS_JUMP;
    if (call->loss)
      close_call(self, i);
  }
  return self;
}

static void end_hook(recording_thread *self) { self->is_busy = false; }

/* What runs within an outcall is part of that. */
#define FOR_RUNNING_CALLS(call, self)                                                              \
  for (open_call **next = (self)->calls, *(call); next < (self)->calls + (self)->count; next++)    \
    if (((call) = *next)->outcall_stack == 0)

static void pass_place(open_call *call, uint64_t place) {
  unsigned bit = (unsigned)(hash_word(0, place) >> 56);
  call->path[bit / 64] |= 1ULL << bit % 64;
}

/* ---- Functions ---- */

static void note_entry(recording_thread *self, uint32_t symbol) {
  FOR_RUNNING_CALLS(call, self) {
    if (call->entered_by[symbol] == call->serial)
      continue;
    call->entered_by[symbol] = call->serial;
    call->reached_blamed |= shape_of(symbol)->is_blamed;
    pass_place(call, symbol);
    if (call->head.entered_count == MAX_ENTERED)
      call->loss = LOSS_TOO_LARGE;
    else
      call->entered[call->head.entered_count++] = symbol;
  }
}

/* A recursive root must leave room for the others. Returns NULL if there is none for it. */
static open_call *spare_call(recording_thread *self, uint32_t symbol) {
  enum { MAX_RECURSION = 3 };
  unsigned depth = 0;
  for (unsigned i = 0; i < self->count; i++)
    depth += self->calls[i]->head.symbol == symbol;
  if (self->count == MAX_OPEN_CALLS || depth == MAX_RECURSION)
    return NULL;
  open_call **spare = &self->calls[self->count];
  return *spare ?: (*spare = system_map(sizeof **spare, -1));
}

/* Clang takes a narrow integer to be extended to 32 bits. */
static uint64_t argument_in(saved_registers *saved, int i, unsigned mask) {
  return *saved_argument(saved, i) & (mask >> sizeof(int) ? UINT64_MAX : UINT32_MAX);
}

static void open_root(recording_thread *self, saved_registers *saved, uintptr_t stack) {
  uint32_t symbol = (uint32_t)saved->r11;
  open_call *call = spare_call(self, symbol);
  if (!call)
    return;
  const symbol_shape *shape = call->shape = shape_of(symbol);
  logged_call *head = &call->head;
  head->symbol = symbol;
  head->verdict = CALL_UNREHEARSED;
  head->argument_count = head->word_count = head->outcall_count = head->change_count = 0;
  head->block_count = head->entered_count = 0;
  head->work = call->dirty_count = 0;
  call->path[0] = call->path[1] = call->path[2] = call->path[3] = 0;
  call->serial++;
  call->loss = LOSS_NONE;
  call->reached_blamed = false;
  call->outcall_stack = 0;
  call->stack = stack;
  call->stack_end = stack + (uintptr_t)(1 + shape->stack_words) * WORD_BYTES;
  for (int i = 0; i < ARGUMENT_REGISTERS; i++)
    if (shape->argument_masks[i])
      call->arguments[head->argument_count++] = argument_in(saved, i, shape->argument_masks[i]);
  for (unsigned i = 1; i <= shape->stack_words; i++)
    call->arguments[head->argument_count++] = ((const uint64_t *)stack)[i];
  if (!self->count++)
    __atomic_fetch_add(&bisect_record_threads, 1, __ATOMIC_RELAXED);
}

DEFINE_HOOK(enter, UNLESS_IDLE) {
  recording_thread *self = begin_hook(stack);
  if (!self)
    return;
  note_entry(self, (uint32_t)saved->r11);
  end_hook(self);
}

/* For the roots, and for the blamed functions even if they are none. */
DEFINE_HOOK(enter_root, "") {
  log_header *log = log_open();
  if (!log)
    return;
  if (!this_thread)
    this_thread = system_map(sizeof *this_thread, -1);
  /* A call that is still open at this very depth has been left. */
  recording_thread *self = begin_hook(stack + 1);
  if (!self)
    return;
  const symbol_shape *shape = shape_of(saved->r11);
  if (shape->is_blamed && !log->blamed_has_run)
    log->blamed_has_run = true;
  if (shape->root && log->taken[shape->root - 1] < log->share[shape->root - 1])
    open_root(self, saved, stack);
  note_entry(self, (uint32_t)saved->r11);
  end_hook(self);
}

DEFINE_HOOK(leave_root, UNLESS_IDLE) {
  recording_thread *self = begin_hook(stack);
  if (!self)
    return;
  open_call *call = self->count ? self->calls[self->count - 1] : NULL;
  if (call && call->stack == stack) {
    shadow_settle(call);
    for (int i = 0; i < RESULT_REGISTERS; i++) {
      call->head.results[i] = *saved_result(saved, i);
      call->head.compared[i] = call->shape->result_masks[i];
    }
    if (call->reached_blamed)
      log_add(call);
    close_call(self, self->count - 1);
  }
  end_hook(self);
}

/* ---- Calls that leave the file ---- */

/* The probe of a call through a pointer gives an address, which is never that small. */
static uint32_t symbol_at(uint64_t target) {
  uint64_t count = log_open()->symbol_count;
  if (target < count)
    return (uint32_t)target;
  for (uint32_t i = 0; i < count; i++)
    if (bisect_record_addresses[i] == target)
      return i;
  return NO_SYMBOL;
}

static bool is_own_code(uint64_t target) {
  return target >= (uintptr_t)bisect_record_code && target < (uintptr_t)bisect_record_code_end;
}

static bool is_among(char letter, const char *letters) {
  while (*letters && *letters != letter)
    letters++;
  return *letters;
}

/* The arguments that a format asks for are often all that a wrong call gives away. */
static void compare_formatted(logged_outcall *outcall, int format_register) {
  int integer = format_register, vector = INTEGER_REGISTERS;
  for (const char *at = (const char *)outcall->arguments[format_register - 1]; at && *at; at++) {
    if (*at != '%')
      continue;
    bool is_long = false;
    while (is_among(*++at, "0123456789.-+ #hlzjt"))
      is_long |= is_among(*at, "lzjt");
    if (is_among(*at, "aAeEfFgG") && vector < ARGUMENT_REGISTERS)
      outcall->compared[vector++] = WHOLE_WORD;
    else if (is_among(*at, "cdiouxXsp") && integer < INTEGER_REGISTERS)
      outcall->compared[integer++] = is_long || is_among(*at, "sp") ? WHOLE_WORD : INT_MASK;
    else if (*at != '%')
      return;
  }
}

static void begin_outcall(open_call *call, uint32_t symbol, saved_registers *saved) {
  shadow_settle(call);
  if (call->head.outcall_count == MAX_OUTCALLS) {
    call->loss = LOSS_TOO_LARGE;
    return;
  }
  const symbol_shape *shape = shape_of(symbol);
  logged_outcall *outcall = &call->outcalls[call->head.outcall_count++];
  outcall->symbol = symbol;
  outcall->target = symbol == NO_SYMBOL ? saved->r11 : bisect_record_addresses[symbol];
  for (int i = 0; i < ARGUMENT_REGISTERS; i++) {
    outcall->arguments[i] = *saved_argument(saved, i);
    outcall->compared[i] = shape->argument_masks[i];
  }
  if (shape->format_register)
    compare_formatted(outcall, shape->format_register);
  pass_place(call, symbol);
}

/* A result in memory is a change, whether or not it is read. */
static void end_outcall(open_call *call, saved_registers *saved) {
  uint32_t index = call->head.outcall_count - 1U;
  logged_outcall *outcall = &call->outcalls[index];
  const symbol_shape *shape = shape_of(outcall->symbol);
  for (int i = 0; i < RESULT_REGISTERS; i++)
    outcall->results[i] =
        shape->has_prototype && !shape->result_masks[i] ? 0 : *saved_result(saved, i);
  uint64_t start = outcall->arguments[0], end = start + shape->result_bytes;
  for (uint64_t at = start; at < end; at = (at | (WORD_BYTES - 1)) + 1) {
    uint64_t word = at - at % WORD_BYTES;
    unsigned mask = WHOLE_WORD << (at - word) & WHOLE_WORD;
    if (end - word < WORD_BYTES)
      mask &= (1U << (end - word)) - 1;
    shadow_add_change(call, (logged_change){word, *(const uint64_t *)word & mask_bits(mask), index,
                                            (uint8_t)mask, .through = 1});
  }
}

static bool is_allocator(library_effect effect) { return effect >= EFFECT_ALLOCATE; }

static logged_block block_for(library_effect effect, const uint64_t *request, uint64_t result) {
  if (effect == EFFECT_RELEASE)
    return (logged_block){.old_address = request[0]};
  if (effect == EFFECT_REALLOCATE)
    return (logged_block){result, result ? request[1] : 0, request[0]};
  uint64_t size = effect == EFFECT_ALLOCATE ? request[0] : request[0] * request[1];
  return (logged_block){.address = result, .size = result ? size : 0};
}

/* The program may have an allocator of its own, so a call waits for one as for an outcall. */
DEFINE_HOOK(call, UNLESS_IDLE) {
  recording_thread *self = is_own_code(saved->r11) ? NULL : begin_hook(stack);
  if (!self)
    return;
  uint32_t symbol = symbol_at(saved->r11);
  const symbol_shape *shape = shape_of(symbol);
  FOR_RUNNING_CALLS(call, self) {
    if (shape->effect)
      effects_apply(call, shape->effect, saved->integers);
    else if (!shape->is_defined)
      begin_outcall(call, symbol, saved);
    if (is_allocator(shape->effect) || (!shape->effect && !shape->is_defined)) {
      call->outcall_stack = stack;
      call->awaited = symbol;
      call->request[0] = saved->integers[0];
      call->request[1] = saved->integers[1];
    }
  }
  end_hook(self);
}

/* r11 holds the callee's symbol, or NO_SYMBOL. A setjmp returns in the place of another callee. */
DEFINE_HOOK(return, UNLESS_IDLE) {
  recording_thread *self = begin_hook(stack - 1);
  if (!self)
    return;
  for (unsigned i = 0; i < self->count; i++) {
    open_call *call = self->calls[i];
    if (call->outcall_stack != stack)
      continue;
    call->outcall_stack = 0;
    library_effect effect = shape_of(call->awaited)->effect;
    if (saved->r11 != NO_SYMBOL && saved->r11 != call->awaited)
      call->loss = LOSS_JUMP;
    else if (effect)
      shadow_add_block(call, block_for(effect, call->request, saved->rax));
    else
      end_outcall(call, saved);
  }
  end_hook(self);
}

/* ---- Loads and stores that the compiler does not report ---- */

/* Most of a local's accesses have no probe, so one that has would only mislead. */
static void note_unreported(uintptr_t stack, uintptr_t address, uint64_t size, access_kind kind) {
  recording_thread *self = begin_hook(stack);
  if (!self)
    return;
  FOR_RUNNING_CALLS(call, self) {
    if (address < stack || address >= call->stack_end)
      shadow_access(call, address, size, kind);
  }
  end_hook(self);
}

/* The address is in r11, and the size on the stack. */
DEFINE_HOOK(load, UNLESS_IDLE) {
  note_unreported(stack, saved->r11, *(const uint64_t *)stack, ACCESS_READ);
}

DEFINE_HOOK(store, UNLESS_IDLE) {
  uint64_t size = *(const uint64_t *)stack;
  note_unreported(stack, saved->r11, size, size < WORD_BYTES ? ACCESS_WRITE : ACCESS_WRITE_BLOCK);
}

DEFINE_HOOK(copy_words, UNLESS_IDLE) {
  enum { RDI, RSI, RCX = 3 };
  uint64_t size = saved->integers[RCX] * WORD_BYTES;
  note_unreported(stack, saved->integers[RSI], size, ACCESS_READ);
  note_unreported(stack, saved->integers[RDI], size, ACCESS_WRITE_BLOCK);
}

/* ---- Loads and stores that the compiler reports, as it would to ThreadSanitizer ---- */

static void note_access(const volatile void *address, uint64_t size, access_kind kind,
                        void *const *frame) {
  recording_thread *self = begin_hook((uintptr_t)(frame + 2));
  if (!self)
    return;
  FOR_RUNNING_CALLS(call, self) {
    pass_place(call, (uintptr_t)frame[1] - (uintptr_t)bisect_record_code);
    shadow_access(call, (uintptr_t)address, size, kind);
  }
  end_hook(self);
}

#define NOTE(address, size, kind)                                                                  \
  (bisect_record_threads ? note_access(address, size, kind, __builtin_frame_address(0)) : (void)0)

#define CALLBACK(type, name, ...)                                                                  \
  HIDDEN type bisect_record_tsan_##name(__VA_ARGS__);                                              \
  type bisect_record_tsan_##name(__VA_ARGS__)

#define DEFINE_ACCESSES(size)                                                                      \
  CALLBACK(void, read##size, void *address) { NOTE(address, size, ACCESS_READ); }                  \
  CALLBACK(void, write##size, void *address) {                                                     \
    NOTE(address, size, (size) > WORD_BYTES ? ACCESS_WRITE_BLOCK : ACCESS_WRITE);                  \
  }

DEFINE_ACCESSES(1)
DEFINE_ACCESSES(2)
DEFINE_ACCESSES(4)
DEFINE_ACCESSES(8)
DEFINE_ACCESSES(16)

CALLBACK(void, read_range, void *address, size_t size) { NOTE(address, size, ACCESS_READ); }
CALLBACK(void, write_range, void *address, size_t size) { NOTE(address, size, ACCESS_WRITE_BLOCK); }
CALLBACK(void, vptr_update, void *address) { NOTE(address, sizeof(void *), ACCESS_WRITE); }
CALLBACK(void, vptr_read, void *address) { NOTE(address, sizeof(void *), ACCESS_READ); }

/* The compiler leaves atomic operations to the callbacks. */
#define DEFINE_UPDATE(bits, name, operation)                                                       \
  CALLBACK(uint##bits##_t, atomic##bits##_##name, uint##bits##_t *address, uint##bits##_t value) { \
    NOTE(address, sizeof value, ACCESS_READ);                                                      \
    NOTE(address, sizeof value, ACCESS_WRITE);                                                     \
    return operation(address, value, __ATOMIC_SEQ_CST);                                            \
  }

#define DEFINE_ATOMICS(bits)                                                                       \
  DEFINE_UPDATE(bits, store, __atomic_exchange_n)                                                  \
  DEFINE_UPDATE(bits, exchange, __atomic_exchange_n)                                               \
  DEFINE_UPDATE(bits, fetch_add, __atomic_fetch_add)                                               \
  DEFINE_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                               \
  DEFINE_UPDATE(bits, fetch_and, __atomic_fetch_and)                                               \
  DEFINE_UPDATE(bits, fetch_or, __atomic_fetch_or)                                                 \
  DEFINE_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                               \
  CALLBACK(uint##bits##_t, atomic##bits##_load, uint##bits##_t *address) {                         \
    NOTE(address, sizeof *address, ACCESS_READ);                                                   \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                             \
  }                                                                                                \
  CALLBACK(uint##bits##_t, atomic##bits##_compare_exchange_val, uint##bits##_t *address,           \
           uint##bits##_t expected, uint##bits##_t value) {                                        \
    NOTE(address, sizeof value, ACCESS_READ);                                                      \
    NOTE(address, sizeof value, ACCESS_WRITE);                                                     \
    return __sync_val_compare_and_swap(address, expected, value);                                  \
  }                                                                                                \
  CALLBACK(int, atomic##bits##_compare_exchange_strong, uint##bits##_t *address,                   \
           uint##bits##_t *expected, uint##bits##_t value) {                                       \
    uint##bits##_t old = *expected;                                                                \
    *expected = bisect_record_tsan_atomic##bits##_compare_exchange_val(address, old, value);       \
    return *expected == old;                                                                       \
  }

DEFINE_ATOMICS(8)
DEFINE_ATOMICS(16)
DEFINE_ATOMICS(32)
DEFINE_ATOMICS(64)

CALLBACK(void, atomic_thread_fence, void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
