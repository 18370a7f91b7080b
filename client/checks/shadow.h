/* What checked code last did to each byte of memory. Code without checks writes too, so a cell also
 * has the value that the byte was left with, and says nothing once the byte has another. */
#ifndef CLIENT_CHECKS_SHADOW_H
#define CLIENT_CHECKS_SHADOW_H

#include "client/checks/system.h"

typedef enum cell_state {
  CELL_UNKNOWN,
  CELL_WRITTEN,
  CELL_UNINITIALIZED,
  CELL_DEAD,
  /* It changed between setjmp and longjmp. */
  CELL_INDETERMINATE,
} cell_state;

/* From the low bits up: the byte's value, its state, and the number of the state's origin. A cell
 * without the value is a *mark*. */
typedef uint32_t shadow_cell;

static inline shadow_cell cell_mark(cell_state state, uint32_t origin) {
  return origin << 12 | (uint32_t)state << 8;
}
static inline shadow_cell cell_mark_of(shadow_cell cell) { return cell & ~0xffU; }
static inline cell_state cell_state_of(shadow_cell cell) { return (cell_state)(cell >> 8 & 0xf); }
static inline uint32_t cell_origin_of(shadow_cell cell) { return cell >> 12; }
static inline bool cell_holds(shadow_cell cell, uintptr_t address) {
  return (unsigned char)cell == *(const unsigned char *)address;
}

/* The cells are in chunks, which a table lists by the high bits of an address. */
enum { SHADOW_CHUNK_BITS = 24, SHADOW_CHUNK = 1 << SHADOW_CHUNK_BITS, SHADOW_CHUNKS = 1 << 24 };
INTERNAL extern shadow_cell **shadow_chunks;

/* Returns NULL if nothing in the chunk has been marked. */
static inline shadow_cell *shadow_find(uintptr_t address) {
  uintptr_t index = address >> SHADOW_CHUNK_BITS;
  shadow_cell *chunk = shadow_chunks && index < SHADOW_CHUNKS ? shadow_chunks[index] : NULL;
  return chunk ? chunk + address % SHADOW_CHUNK : NULL;
}

static inline shadow_cell shadow_get(uintptr_t address) {
  const shadow_cell *cell = shadow_find(address);
  return cell ? *cell : 0;
}

/* Returns how many of the bytes are in the first one's chunk. */
static inline size_t shadow_span(uintptr_t start, size_t size) {
  size_t room = SHADOW_CHUNK - start % SHADOW_CHUNK;
  return size < room ? size : room;
}

/* Gives the bytes this mark, with the values that they have now. */
INTERNAL void shadow_set(uintptr_t start, size_t size, shadow_cell mark);
INTERNAL void shadow_clear(uintptr_t start, size_t size);

INTERNAL extern PER_THREAD uintptr_t shadow_stack_end;
INTERNAL void shadow_move_stack_end(uintptr_t end);

/* Forgets the frames that have gone since this thread's last check. Those that longjmp or an
 * exception left have had no other chance to say so. */
static inline void shadow_follow_stack(uintptr_t end) {
  if (!system_is_ready)
    return;
  if (end > shadow_stack_end)
    shadow_move_stack_end(end);
  else
    shadow_stack_end = end;
}

#endif
