/* The checks of types, lifetimes and values that were never written. */
#include "client/checks/checks.h"
#include "client/checks/log.h"
#include "client/checks/origin.h"
#include "client/checks/shadow.h"

static void report(int promise, const char *site, shadow_cell cell, const char *detail) {
  const char *other = origin_of(cell_origin_of(cell))->site;
  log_sighting(&(log_line){.promise = promise, .site = site, .other = other, .detail = detail});
}

/* Whether the bytes just around an access that have this mark still have their values. Code without
 * checks may write one byte with the value that it had, but hardly all of these. */
static bool neighbours_hold(uintptr_t start, size_t size, shadow_cell mark) {
  enum { REACH = 4 };
  for (uintptr_t i = 0; i < REACH; i++) {
    uintptr_t sides[] = {start - 1 - i, start + size + i};
    for (int side = 0; side < 2; side++) {
      shadow_cell cell = shadow_get(sides[side]);
      if (cell_mark_of(cell) == mark && sides[side] / PAGE_BYTES == start / PAGE_BYTES &&
          !cell_holds(cell, sides[side]))
        return false;
    }
  }
  return true;
}

static __attribute__((noinline)) void examine_load(uintptr_t start, size_t size, const char *type,
                                                   bool needs_value, const char *site) {
  shadow_cell dead = 0, indeterminate = 0, mistyped = 0;
  size_t unwritten = 0;
  for (size_t i = 0; i < size; i++) {
    shadow_cell cell = shadow_get(start + i);
    cell_state state = cell_state_of(cell);
    if (state != CELL_UNKNOWN && !cell_holds(cell, start + i))
      return;
    if (state == CELL_UNINITIALIZED)
      unwritten++;
    else if (state == CELL_DEAD && i == 0)
      dead = cell;
    else if (state == CELL_INDETERMINATE)
      indeterminate = cell;
    else if (state == CELL_WRITTEN && !origin_may_alias(origin_of(cell_origin_of(cell)), type))
      mistyped = cell;
  }

  shadow_cell first = shadow_get(start);
  if (dead) {
    if (neighbours_hold(start, size, cell_mark_of(dead)))
      report(LOG_LIFETIME, site, dead, "a local is read after the end of its block");
  } else if (needs_value && unwritten == size) {
    if (size >= 4 || neighbours_hold(start, size, cell_mark_of(first)))
      report(LOG_INITIALIZED, site, first, "a local is read before it is written");
  } else if (needs_value && indeterminate) {
    report(LOG_SETJMP, site, indeterminate,
           "a local that is not volatile changed after setjmp, and is read after longjmp");
  } else if (mistyped) {
    origin_report_mistyped(origin_of(cell_origin_of(mistyped)), type, site);
  }
}

EXPORTED void bisect_check_load(const void *start, size_t size, const char *type, int needs_value,
                                const char *site) {
  shadow_follow_stack(STACK_END());
  const shadow_cell *cells = shadow_find((uintptr_t)start);
  if (!cells || !size)
    return;
  /* Nearly every load is of bytes that one store wrote, or that none did. */
  shadow_cell first = cells[0], differences = 0;
  for (size_t i = shadow_span((uintptr_t)start, size) - 1; i; i--)
    differences |= cells[i] ^ first;
  if (!cell_mark_of(differences) &&
      (!first || (cell_state_of(first) == CELL_WRITTEN &&
                  (!type || origin_may_alias(origin_of(cell_origin_of(first)), type)))))
    return;
  examine_load((uintptr_t)start, size, type, needs_value, site);
}

/* Returns whether the write, which has been made, was to a dead local. That stays dead. */
static bool wrote_dead_local(uintptr_t start, size_t size, const char *site) {
  shadow_cell cell = shadow_get(start);
  if (cell_state_of(cell) != CELL_DEAD || !neighbours_hold(start, size, cell_mark_of(cell)))
    return false;
  report(LOG_LIFETIME, site, cell, "a local is written after the end of its block");
  for (size_t i = 0; i < size && cell_mark_of(shadow_get(start + i)) == cell_mark_of(cell); i++)
    shadow_set(start + i, 1, cell_mark_of(cell));
  return true;
}

EXPORTED void bisect_check_store(const void *start, size_t size, const char *type,
                                 const char *site) {
  shadow_follow_stack(STACK_END());
  if (size && !wrote_dead_local((uintptr_t)start, size, site))
    shadow_set((uintptr_t)start, size,
               cell_mark(CELL_WRITTEN, type ? origin_number(site, type) : 0));
}

static bool has_unwritten_bytes(uintptr_t start, size_t size) {
  for (size_t span; size; start += span, size -= span) {
    span = shadow_span(start, size);
    const shadow_cell *cells = shadow_find(start);
    for (size_t i = 0; cells && i < span; i++)
      if (cell_state_of(cells[i]) == CELL_UNINITIALIZED)
        return true;
  }
  return false;
}

/* A copy has no type, since memcpy is how a program may read one type as another. */
EXPORTED void bisect_check_copy(const void *to, const void *from, size_t size, const char *site) {
  shadow_follow_stack(STACK_END());
  uintptr_t target = (uintptr_t)to, source = (uintptr_t)from;
  if (!size || wrote_dead_local(target, size, site))
    return;
  if (from && cell_state_of(shadow_get(source)) == CELL_DEAD)
    examine_load(source, size, NULL, false, site);

  if (from && has_unwritten_bytes(source, size)) {
    for (size_t done = 0; done < size; done++) {
      size_t i = target < source ? done : size - 1 - done;
      shadow_cell cell = shadow_get(source + i);
      bool unwritten = cell_state_of(cell) == CELL_UNINITIALIZED && cell_holds(cell, target + i);
      shadow_set(target + i, 1, unwritten ? cell_mark_of(cell) : cell_mark(CELL_WRITTEN, 0));
    }
  } else if (size <= PAGE_BYTES || shadow_get(target + size - 1)) {
    shadow_set(target, size, cell_mark(CELL_WRITTEN, 0));
  } else {
    /* This is no local, and a large buffer needs no cells until it has a type. */
    shadow_clear(target, size);
  }
}

EXPORTED void bisect_check_allocated(const void *start, size_t size) {
  if (start && size <= PTRDIFF_MAX)
    shadow_clear((uintptr_t)start, size);
}

/* The call may fill only a part of a local, so the rest of a small one stays unwritten. */
EXPORTED void bisect_check_overwritten(const void *start, size_t size) {
  if (size > PAGE_BYTES) {
    bisect_check_allocated(start, size);
    return;
  }
  for (size_t i = 0; i < size; i++) {
    shadow_cell *cell = shadow_find((uintptr_t)start + i);
    if (cell && cell_state_of(*cell) == CELL_WRITTEN)
      *cell = cell_mark(CELL_WRITTEN, 0) | (unsigned char)*cell;
  }
}

EXPORTED void bisect_check_passed(const void *pointer, const char *site) {
  shadow_follow_stack(STACK_END());
  uintptr_t address = (uintptr_t)pointer;
  shadow_cell cell = shadow_get(address);
  if (cell_state_of(cell) != CELL_DEAD)
    return;
  cell_state before = cell_state_of(shadow_get(address - 1));
  bool may_end_live_object = before != CELL_DEAD && before != CELL_UNKNOWN;
  if (!may_end_live_object && cell_holds(cell, address) &&
      neighbours_hold(address, 1, cell_mark_of(cell)))
    report(LOG_LIFETIME, site, cell, "a pointer to a local is passed after the end of its block");
}

EXPORTED void bisect_check_local_begins(void *start, size_t size, const char *site) {
  /* No text, small number, valid pointer or fill of one byte looks like this. */
  static const unsigned char pattern[] = {0xab, 0xc1, 0x9d, 0xf7, 0xb5, 0x8f, 0xd9, 0xa6};
  shadow_follow_stack(STACK_END());
  for (size_t i = 0; i < size; i++)
    ((unsigned char *)start)[i] = pattern[i % sizeof pattern];
  shadow_set((uintptr_t)start, size, cell_mark(CELL_UNINITIALIZED, origin_number(site, NULL)));
}

/* A static object is zero before its constructor runs, without any store. */
EXPORTED void bisect_check_constructed(void *start, size_t size, const char *site) {
  shadow_follow_stack(STACK_END());
  const unsigned char *bytes = start;
  for (size_t i = 0; i < size; i++)
    if (bytes[i] || shadow_get((uintptr_t)start + i)) {
      bisect_check_local_begins(start, size, site);
      return;
    }
}

EXPORTED void bisect_check_value_initialized(void *start, size_t size) {
  for (size_t i = 0; i < size; i++)
    ((unsigned char *)start)[i] = 0;
  shadow_clear((uintptr_t)start, size);
}

EXPORTED void bisect_check_local_ends(const void *start, size_t size, const char *site) {
  shadow_follow_stack(STACK_END());
  shadow_set((uintptr_t)start, size, cell_mark(CELL_DEAD, origin_number(site, NULL)));
}

EXPORTED void bisect_check_local_freed(const void *start, size_t size) {
  shadow_clear((uintptr_t)start, size);
}

EXPORTED void bisect_check_setjmp(int result, const void *local, void *saved, size_t size,
                                  const char *site) {
  shadow_follow_stack(STACK_END());
  const unsigned char *now = local;
  unsigned char *before = saved;
  for (size_t i = 0; i < size; i++) {
    uintptr_t address = (uintptr_t)(now + i);
    if (!result)
      before[i] = now[i];
    else if (before[i] != now[i] && cell_state_of(shadow_get(address)) != CELL_DEAD)
      shadow_set(address, 1, cell_mark(CELL_INDETERMINATE, origin_number(site, NULL)));
  }
}
