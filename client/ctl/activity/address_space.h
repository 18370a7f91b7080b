/* The code that a traced process has mapped, and the breakpoints in it. Only the process's private
 * copy of a page changes, never the file.
 *
 * Nothing records which breakpoints are in place. A trap at the start of a function is taken to be
 * ours, so it does not matter that a child inherits breakpoints or that two threads reach one at
 * once. Wherever a `thread` is asked for, any of the process's will do that is in a ptrace stop. */
#ifndef CLIENT_CTL_ACTIVITY_ADDRESS_SPACE_H
#define CLIENT_CTL_ACTIVITY_ADDRESS_SPACE_H

#include "client/ctl/activity/code_file.h"
#include "client/ctl/activity/entries.h"

typedef struct code_mapping {
  uint64_t start;
  uint64_t end;
  uint64_t offset;
  uint64_t inode;
  /* Borrowed. */
  code_file *file;
  /* It has been given whatever breakpoints it is to have. */
  bool settled;
} code_mapping;

/* An array of code_mapping. */
typedef GArray address_space;

/* Returns a copy of `parent`, or an empty one for NULL. It is for g_array_unref. */
address_space *address_space_new(const address_space *parent);

/* Brings it up to date with the process, if that can be read. */
void address_space_refresh(address_space *self, pid_t thread, code_files *files);

static inline code_mapping *address_space_mapping(const address_space *self, guint index) {
  return &g_array_index(self, code_mapping, index);
}

/* Returns NULL if no file's code is there. */
const code_mapping *address_space_find(const address_space *self, uint64_t address);
bool address_space_has_built_code(const address_space *self);

static inline uint64_t mapping_offset_of(const code_mapping *self, uint64_t address) {
  return address - self->start + self->offset;
}

static inline uint64_t mapping_address_of(const code_mapping *self, uint64_t offset) {
  return offset - self->offset + self->start;
}

/* These return false if the process's memory could not be changed. */
bool mapping_plant_hook(const code_mapping *self, pid_t thread);
bool mapping_plant_unentered(const code_mapping *self, pid_t thread, const entry_list *entered);
bool mapping_clear_entered(const code_mapping *self, pid_t thread, const entry_list *entered);
bool mapping_clear_one(const code_mapping *self, pid_t thread, const code_function *function);
bool mapping_clear_all(const code_mapping *self, pid_t thread);

#endif
