#include "client/ctl/activity/entries.h"

typedef struct first_entry {
  uint32_t hash;
  unsigned process;
} first_entry;

entry_list *entries_new(void) {
  entry_list *self = g_new(entry_list, 1);
  *self = (entry_list){.hashes = g_hash_table_new(NULL, NULL),
                       .in_order = g_array_new(false, false, sizeof(first_entry))};
  return self;
}

void entries_free(entry_list *self) {
  g_hash_table_unref(self->hashes);
  g_array_unref(self->in_order);
  g_free(self);
}

bool entries_have(const entry_list *self, uint32_t hash) {
  return g_hash_table_contains(self->hashes, GUINT_TO_POINTER(hash));
}

bool entries_add(entry_list *self, uint32_t hash, unsigned process) {
  if (!g_hash_table_add(self->hashes, GUINT_TO_POINTER(hash)))
    return false;
  g_array_append_vals(self->in_order, &(first_entry){hash, process}, 1);
  return true;
}

void entries_note_failure(entry_list *self, unsigned process) {
  if (!self->failed)
    self->failed = process;
}

/* Fills `hashes` backwards from `end`, and returns the new end. */
static size_t list_backwards(const entry_list *self, bool of_failed, uint32_t *hashes, size_t end) {
  for (guint i = self->in_order->len; i-- > 0 && end > 0;) {
    const first_entry *entry = &g_array_index(self->in_order, first_entry, i);
    if ((entry->process == self->failed) == of_failed)
      hashes[--end] = entry->hash;
  }
  return end;
}

size_t entries_list(const entry_list *self, uint32_t *hashes, size_t room) {
  size_t count = MIN(room, self->in_order->len);
  list_backwards(self, false, hashes, list_backwards(self, true, hashes, count));
  return count;
}
