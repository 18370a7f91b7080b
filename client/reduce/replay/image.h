/* What is known of a process's memory. */
#ifndef CLIENT_REDUCE_REPLAY_IMAGE_H
#define CLIENT_REDUCE_REPLAY_IMAGE_H

#include "client/reduce/record/recorded_call.h"

#define IMAGE_END UINT64_MAX

typedef struct memory_image memory_image;

memory_image *image_new(void);
void image_free(memory_image *self);

/* The image borrows the bytes. Where two additions overlap, it has the bytes of either. */
void image_add(memory_image *self, uint64_t address, GBytes *content);
/* Takes an array of recorded_bytes, or NULL. */
void image_add_all(memory_image *self, const GArray *pieces);
/* Call this between the last addition and the first question. */
void image_sort(memory_image *self);

/* The first known address from `address` on, or IMAGE_END. */
uint64_t image_next(const memory_image *self, uint64_t address);
/* The first unknown address from `address` on. */
uint64_t image_run_end(const memory_image *self, uint64_t address);
bool image_touches(const memory_image *self, uint64_t address, uint64_t size);
/* How many bytes of the range are known. */
uint64_t image_count(const memory_image *self, uint64_t address, uint64_t size);
/* The index of the first element from `index` on that has a known byte, or `count`. */
uint64_t image_next_element(const memory_image *self, uint64_t address, uint64_t element_size,
                            uint64_t index, uint64_t count);

/* Unknown bytes read as 0. */
void image_read(const memory_image *self, uint64_t address, uint64_t size, void *copy);
/* Reads a little-endian number of at most 8 bytes. */
uint64_t image_number(const memory_image *self, uint64_t address, uint64_t size);

/* Whether a process may have memory there. */
bool image_is_address(uint64_t value);

#endif
