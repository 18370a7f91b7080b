/* Chooses which finished calls go into the log, and puts them there. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "client/reduce/record/runtime/recording.h"

static log_header *the_log;
static uint32_t the_image;

static long system_call(long number, long a, long b, long c, long d, long e) {
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

/* Without a file, which is -1, the memory is zeroed and private. Returns NULL if there is none. */
static void *system_map(size_t size, int file) {
  int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  long start = system_call(SYS_mmap, 0, (long)size, PROT_READ | PROT_WRITE, flags, file);
  return start < 0 ? NULL : (void *)start;
}

/* Returns NULL if the log is full. The caller sets the kind last. */
static log_record *reserve(log_header *log, uint64_t size) {
  size = (size + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES;
  uint64_t offset = __atomic_fetch_add(&log->end, size, __ATOMIC_RELAXED);
  if (offset + size > LOG_BYTES)
    return NULL;
  log_record *record = log_at(log, offset);
  record->size = (uint32_t)size;
  return record;
}

static log_header *log_open(void) {
  static bool has_tried;
  if (the_log || __atomic_exchange_n(&has_tried, true, __ATOMIC_ACQ_REL))
    return the_log;
  long file = system_call(SYS_open, (long)bisect_record_log_path, O_RDWR | O_CLOEXEC, 0, 0, 0);
  if (file < 0)
    return NULL;
  __atomic_store_n(&the_log, system_map(LOG_BYTES, (int)file), __ATOMIC_RELEASE);
  system_call(SYS_close, file, 0, 0, 0, 0);
  return the_log;
}

/* Returns the offset of this process's image, or 0. */
static uint32_t image_offset(log_header *log) {
  if (the_image)
    return the_image;
  logged_image *image = (void *)reserve(log, sizeof *image + log->symbol_count * WORD_BYTES);
  if (!image)
    return 0;
  for (uint64_t i = 0; i < log->symbol_count; i++)
    image->addresses[i] = bisect_record_addresses[i];
  image->record.kind = RECORD_IMAGE;
  return the_image = (uint32_t)((char *)image - (char *)log);
}

/* Returns whether the digest is new. Once the set is crowded, it takes the place of another. */
static bool add_digest(log_header *log, uint64_t digest) {
  enum { PROBES = 8 };
  digest = hash_word(digest, digest >> 32);
  uint32_t mark = (uint32_t)(digest >> 10) | 1;
  uint32_t *slot = NULL;
  for (uint64_t i = 0; i < PROBES; i++) {
    slot = &log->digests[((digest >> 42) + i) % DIGEST_SLOTS];
    if (*slot == mark)
      return false;
    if (!*slot)
      break;
  }
  *slot = mark;
  return true;
}

static uint64_t digest_input(const open_call *call) {
  const logged_call *head = &call->head;
  uint64_t digest = hash_word(1, head->symbol);
  for (unsigned i = 0; i < head->argument_count; i++)
    digest = hash_word(digest, call->arguments[i]);
  for (unsigned i = 0; i < head->word_count; i++)
    if (call->words[i].logged.read)
      digest = hash_word(digest, call->words[i].logged.before);
  for (unsigned i = 0; i < head->outcall_count; i++)
    for (int r = 0; r < RESULT_REGISTERS; r++)
      digest = hash_word(digest, call->outcalls[i].results[r]);
  for (unsigned i = 0; i < head->change_count; i++)
    digest = hash_word(digest, call->changes[i].value);
  return digest;
}

/* Calls that pass the same places, and work about as long, are alike. */
static uint64_t digest_path(const open_call *call) {
  uint64_t digest = hash_word(call->head.symbol, (uint64_t)__builtin_clz(call->head.work | 1));
  for (size_t i = 0; i < sizeof call->path / sizeof *call->path; i++)
    digest = hash_word(digest, call->path[i]);
  return digest;
}

/* A failing run stops at its first wrong call, so the first half of a root's share goes to calls
 * as they come. After that the chance of a call halves again and again, so that there is room to
 * the end of the run, but one that takes a new path is always kept. */
static bool is_worth_keeping(log_header *log, const open_call *call) {
  enum { HALVINGS = 32 };
  unsigned root = call->shape->root - 1U;
  uint64_t half = log->share[root] / 2, taken = log->taken[root], digest = digest_input(call);
  if (taken >= 2 * half || !add_digest(log, digest))
    return false;
  if (add_digest(log, digest_path(call)) || taken < half)
    return true;
  return !(hash_word(digest, 0) >> (63 - (taken - half) * HALVINGS / half));
}

/* Returns the end of the copy. */
static void *copy_bytes(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size / sizeof(uint32_t); i++)
    ((uint32_t *)to)[i] = ((const uint32_t *)from)[i];
  return (char *)to + size;
}

static bool is_logged(const tracked_word *word) {
  return !word->is_local && (word->logged.read || word->logged.written);
}

static void log_add(open_call *call) {
  log_header *log = the_log;
  if (!is_worth_keeping(log, call))
    return;
  logged_call *head = &call->head;
  unsigned tracked = head->word_count;
  for (unsigned i = 0; i < tracked; i++)
    head->word_count -= !is_logged(&call->words[i]);
  size_t size = (size_t)((char *)(call_entered(head) + head->entered_count) - (char *)head);
  head->image = image_offset(log);
  log_record *record = head->image ? reserve(log, size) : NULL;
  if (!record)
    return;
  __atomic_fetch_add(&log->taken[call->shape->root - 1], size, __ATOMIC_RELAXED);
  head->record = *record;
  void *next = copy_bytes(record, head, sizeof *head);
  next = copy_bytes(next, call->arguments, head->argument_count * sizeof *call->arguments);
  for (unsigned i = 0; i < tracked; i++)
    if (is_logged(&call->words[i]))
      next = copy_bytes(next, &call->words[i].logged, sizeof(logged_word));
  next = copy_bytes(next, call->outcalls, head->outcall_count * sizeof *call->outcalls);
  next = copy_bytes(next, call->changes, head->change_count * sizeof *call->changes);
  next = copy_bytes(next, call->blocks, head->block_count * sizeof *call->blocks);
  copy_bytes(next, call->entered, head->entered_count * sizeof *call->entered);
  __atomic_store_n(&record->kind, RECORD_CALL, __ATOMIC_RELEASE);
}
