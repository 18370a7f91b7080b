/* The check of types where only some of the code has checks. Each thread has a cache of its typed
 * stores, which it forgets whenever other code may have written. */
#include "client/checks/checks.h"
#include "client/checks/log.h"
#include "client/checks/origin.h"

enum { TYPED_BYTES = 8, TYPES_CACHE_BITS = 14, MOST_TYPED_BYTES = 4096 };

typedef struct typed_word {
  uint64_t era;
  uintptr_t word;
  /* For each byte, and 0 for one without a type. */
  uint32_t origins[TYPED_BYTES];
  unsigned char values[TYPED_BYTES];
} typed_word;

static PER_THREAD void *typed_words;
/* Only the entries of this era count. */
static PER_THREAD uint64_t era;
/* The function that checked code is about to call or to return from, or NULL. */
static PER_THREAD const void *crossed_function;
static PER_THREAD int crossing;

static typed_word *entry_for(typed_word *entries, uintptr_t address) {
  return &entries[hash_add(0, address / TYPED_BYTES) >> (64 - TYPES_CACHE_BITS)];
}

static bool is_for(const typed_word *entry, uintptr_t address) {
  return entry->era == era && entry->word == address / TYPED_BYTES;
}

EXPORTED void bisect_check_types_forget(void) {
  if (!system_is_ready)
    return;
  era++;
  crossed_function = NULL;
}

EXPORTED void bisect_check_types_depart(const void *function, int way) {
  if (!system_is_ready)
    return;
  crossed_function = function;
  crossing = way;
}

EXPORTED void bisect_check_types_arrive(const void *function, int way) {
  if (!system_is_ready)
    return;
  era += crossed_function != function || crossing != way;
  crossed_function = NULL;
}

EXPORTED void bisect_check_types_store(const void *start, size_t size, const char *type,
                                       const char *site) {
  if (!system_is_ready)
    return;
  typed_word *entries = system_thread_memory(&typed_words, sizeof *entries << TYPES_CACHE_BITS);
  if (!entries || size > MOST_TYPED_BYTES) {
    era++;
    return;
  }
  uint32_t origin = type ? origin_number(site, type) : 0;
  for (uintptr_t at = (uintptr_t)start, end = at + size; at < end;) {
    typed_word *entry = entry_for(entries, at);
    uintptr_t word_end = (at / TYPED_BYTES + 1) * TYPED_BYTES;
    if (!is_for(entry, at)) {
      if (!origin) {
        at = word_end;
        continue;
      }
      *entry = (typed_word){.era = era, .word = at / TYPED_BYTES};
    }
    for (; at < end && at < word_end; at++) {
      entry->origins[at % TYPED_BYTES] = origin;
      entry->values[at % TYPED_BYTES] = *(const unsigned char *)at;
    }
  }
}

EXPORTED void bisect_check_types_load(const void *start, size_t size, const char *type,
                                      const char *site) {
  if (!system_is_ready)
    return;
  uint32_t allowed = 0, mistyped = 0;
  for (uintptr_t at = (uintptr_t)start; typed_words && at < (uintptr_t)start + size; at++) {
    const typed_word *entry = entry_for(typed_words, at);
    uint32_t origin = is_for(entry, at) ? entry->origins[at % TYPED_BYTES] : 0;
    if (!origin || origin == allowed)
      continue;
    if (origin_may_alias(origin_of(origin), type))
      allowed = origin;
    else if (entry->values[at % TYPED_BYTES] == *(const unsigned char *)at)
      mistyped = origin;
    else
      return; /* A signal's handler or another process has written it. */
  }
  if (mistyped)
    origin_report_mistyped(origin_of(mistyped), type, site);
}
