#include "client/reduce/replay/image.h"

typedef struct span {
  uint64_t start, end;
  const uint8_t *bytes;
} span;

struct memory_image {
  GArray *spans;
};

static span *span_at(const memory_image *self, guint index) {
  return &g_array_index(self->spans, span, index);
}

memory_image *image_new(void) {
  memory_image *self = g_new(memory_image, 1);
  self->spans = g_array_new(false, false, sizeof(span));
  return self;
}

void image_free(memory_image *self) {
  g_array_unref(self->spans);
  g_free(self);
}

void image_add(memory_image *self, uint64_t address, GBytes *content) {
  size_t size = 0;
  const uint8_t *start = content ? g_bytes_get_data(content, &size) : NULL;
  if (size)
    g_array_append_vals(self->spans, &(span){address, address + size, start}, 1);
}

void image_add_all(memory_image *self, const GArray *pieces) {
  for (guint i = 0; pieces && i < pieces->len; i++) {
    const recorded_bytes *piece = &g_array_index(pieces, recorded_bytes, i);
    image_add(self, piece->address, piece->content);
  }
}

static int compare_starts(const void *left, const void *right) {
  const span *a = left, *b = right;
  return (a->start > b->start) - (a->start < b->start);
}

void image_sort(memory_image *self) {
  g_array_sort(self->spans, compare_starts);
  guint kept = 0;
  uint64_t end = 0;
  for (guint i = 0; i < self->spans->len; i++) {
    span next = *span_at(self, i);
    if (next.end <= end)
      continue;
    uint64_t overlap = end > next.start ? end - next.start : 0;
    *span_at(self, kept++) = (span){next.start + overlap, next.end, next.bytes + overlap};
    end = next.end;
  }
  g_array_set_size(self->spans, kept);
}

/* The index of the first span that ends after the address. */
static guint search(const memory_image *self, uint64_t address) {
  guint low = 0, high = self->spans->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (span_at(self, middle)->end <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

uint64_t image_next(const memory_image *self, uint64_t address) {
  guint index = search(self, address);
  return index < self->spans->len ? MAX(address, span_at(self, index)->start) : IMAGE_END;
}

uint64_t image_run_end(const memory_image *self, uint64_t address) {
  for (guint i = search(self, address); i < self->spans->len; i++) {
    if (span_at(self, i)->start > address)
      break;
    address = span_at(self, i)->end;
  }
  return address;
}

bool image_touches(const memory_image *self, uint64_t address, uint64_t size) {
  uint64_t next = image_next(self, address);
  return next != IMAGE_END && next - address < size;
}

uint64_t image_next_element(const memory_image *self, uint64_t address, uint64_t element_size,
                            uint64_t index, uint64_t count) {
  if (index >= count || !element_size)
    return count;
  uint64_t next = image_next(self, address + index * element_size);
  return next == IMAGE_END ? count : MIN((next - address) / element_size, count);
}

/* Returns how many bytes are known. `copy` is optional. */
static uint64_t gather(const memory_image *self, uint64_t address, uint64_t size, uint8_t *copy) {
  uint64_t count = 0;
  for (guint i = search(self, address); i < self->spans->len; i++) {
    const span *known = span_at(self, i);
    uint64_t start = MAX(address, known->start), end = MIN(address + size, known->end);
    if (start >= end)
      break;
    if (copy)
      memcpy(copy + (start - address), known->bytes + (start - known->start), end - start);
    count += end - start;
  }
  return count;
}

uint64_t image_count(const memory_image *self, uint64_t address, uint64_t size) {
  return gather(self, address, size, NULL);
}

void image_read(const memory_image *self, uint64_t address, uint64_t size, void *copy) {
  memset(copy, 0, size);
  gather(self, address, size, copy);
}

uint64_t image_number(const memory_image *self, uint64_t address, uint64_t size) {
  uint64_t value = 0;
  gather(self, address, MIN(size, sizeof value), (uint8_t *)&value);
  return value;
}

bool image_is_address(uint64_t value) { return value >= 1 << 16 && value < UINT64_C(1) << 48; }
