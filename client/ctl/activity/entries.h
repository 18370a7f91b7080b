/* The functions that a test has entered, by their hashes, and which process entered each first. */
#ifndef CLIENT_CTL_ACTIVITY_ENTRIES_H
#define CLIENT_CTL_ACTIVITY_ENTRIES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct entry_list {
  GHashTable *hashes;
  GArray *in_order;
  /* The first process that failed, or 0. Processes are numbered from 1, since ids are reused. */
  unsigned failed;
} entry_list;

entry_list *entries_new(void);
void entries_free(entry_list *self);

bool entries_have(const entry_list *self, uint32_t hash);
/* Returns whether it is new. */
bool entries_add(entry_list *self, uint32_t hash, unsigned process);
void entries_note_failure(entry_list *self, unsigned process);

/* Writes the last `room` of them, and returns how many that is. They are in the order of their
 * first entry, except that those of the process that failed come last. */
size_t entries_list(const entry_list *self, uint32_t *hashes, size_t room);

#endif
