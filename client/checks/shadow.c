#include "client/checks/shadow.h"

INTERNAL shadow_cell **shadow_chunks;
INTERNAL PER_THREAD uintptr_t shadow_stack_end;

static shadow_cell *make_cell(uintptr_t address) {
  uintptr_t index = address >> SHADOW_CHUNK_BITS;
  if (index < SHADOW_CHUNKS &&
      system_map_once((void **)&shadow_chunks, SHADOW_CHUNKS * sizeof *shadow_chunks))
    system_map_once((void **)&shadow_chunks[index], SHADOW_CHUNK * sizeof(shadow_cell));
  return shadow_find(address);
}

void shadow_set(uintptr_t start, size_t size, shadow_cell mark) {
  for (size_t span; size; start += span, size -= span) {
    span = shadow_span(start, size);
    shadow_cell *cells = shadow_find(start);
    if (!cells && !(cells = make_cell(start)))
      return;
    for (size_t i = 0; i < span; i++)
      cells[i] = mark | ((const unsigned char *)start)[i];
  }
}

static void zero_cells(shadow_cell *cell, const shadow_cell *end) {
  typedef shadow_cell four_cells __attribute__((vector_size(16), aligned(4), may_alias));
  for (; end - cell >= 4; cell += 4)
    *(four_cells *)cell = (four_cells){0};
  for (; cell < end; cell++)
    *cell = 0;
}

void shadow_clear(uintptr_t start, size_t size) {
  /* Whole blocks go back to the system, so a large allocation that is little used costs little. */
  const uintptr_t block = 256 << 10;
  for (size_t span; size; start += span, size -= span) {
    span = shadow_span(start, size);
    shadow_cell *cells = shadow_find(start);
    if (!cells)
      continue;
    uintptr_t first = ((uintptr_t)cells + block - 1) & -block;
    uintptr_t last = (uintptr_t)(cells + span) & -block;
    if (first < last && system_zero_pages((void *)first, last - first)) {
      zero_cells(cells, (shadow_cell *)first);
      zero_cells((shadow_cell *)last, cells + span);
    } else {
      zero_cells(cells, cells + span);
    }
  }
}

void shadow_move_stack_end(uintptr_t end) {
  /* A longer way is taken for a switch to another stack. */
  const uintptr_t longest_return = 8 << 20;
  if (end - shadow_stack_end <= longest_return)
    shadow_clear(shadow_stack_end, end - shadow_stack_end);
  shadow_stack_end = end;
}
