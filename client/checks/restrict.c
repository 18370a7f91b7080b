/* The check of restrict pointers. Each thread has a cache of what each run has done to each word.
 * It may forget an access, and so miss a fault, but it never makes one up. */
#include "client/checks/checks.h"
#include "client/checks/log.h"

enum { WORD_BYTES = 8, CACHE_BITS = 14, USES = 4, MOST_BYTES = 4096 };

typedef struct restrict_use {
  const char *site;
  int base;
  unsigned char access;
  /* A bit for each byte of the word. */
  unsigned char bytes;
} restrict_use;

typedef struct restrict_word {
  uintptr_t run;
  uintptr_t word;
  size_t count;
  restrict_use uses[USES];
} restrict_word;

static PER_THREAD void *cache;
static PER_THREAD uintptr_t last_run;
/* Keeps a signal handler out of an entry that is half written. */
static PER_THREAD volatile bool busy;

/* A run is only a number, so one that longjmp or an exception ends leaves nothing behind. */
EXPORTED void *bisect_check_restrict_enter(void) {
  return system_is_ready ? (void *)++last_run : NULL;
}

static void add_use(restrict_word *entry, restrict_use use) {
  restrict_use *same = NULL;
  for (size_t i = 0; i < entry->count && i < USES; i++) {
    restrict_use *earlier = &entry->uses[i];
    if (earlier->base == use.base && earlier->access == use.access)
      same = earlier;
    if (earlier->base != use.base && earlier->bytes & use.bytes &&
        (earlier->access | use.access) & CHECK_WRITE)
      log_sighting(&(log_line){
          .promise = LOG_RESTRICT,
          .site = use.site,
          .other = earlier->site,
          .detail = "memory that changes is reached through a restrict pointer and another"});
  }
  if (same && same->site == use.site)
    same->bytes |= use.bytes;
  else
    *(same ? same : &entry->uses[entry->count++ % USES]) = use;
}

EXPORTED void bisect_check_restrict_access(void *run, int base, const void *start, size_t size,
                                           int access, const char *site) {
  if (!system_is_ready)
    return;
  restrict_word *entries = system_thread_memory(&cache, sizeof *entries << CACHE_BITS);
  if (!entries || busy)
    return;
  busy = true;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  uintptr_t end = (uintptr_t)start + (size < MOST_BYTES ? size : MOST_BYTES);
  for (uintptr_t at = (uintptr_t)start, length; at < end; at += length) {
    uintptr_t word = at / WORD_BYTES, offset = at % WORD_BYTES;
    length = end - at < WORD_BYTES - offset ? end - at : WORD_BYTES - offset;
    uint64_t hash = hash_add(hash_add(0, (uintptr_t)run), word);
    restrict_word *entry = &entries[hash >> (64 - CACHE_BITS)];
    if (entry->run != (uintptr_t)run || entry->word != word) {
      entry->run = (uintptr_t)run;
      entry->word = word;
      entry->count = 0;
    }
    add_use(entry, (restrict_use){site, base, access, ((1U << length) - 1) << offset});
  }
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  busy = false;
}
