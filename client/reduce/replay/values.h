/* Writes what memory holds, as an initializer where that can be done, and else as assignments. */
#ifndef CLIENT_REDUCE_REPLAY_VALUES_H
#define CLIENT_REDUCE_REPLAY_VALUES_H

#include "client/reduce/replay/writer.h"

typedef struct value_writer value_writer;

/* Returns the value of a pointer, a reference or a word as a pointer to `target`, or NULL if it is
 * not to be had yet. In that case it sees to an assignment to the place. */
typedef const char *values_pointer_fn(const value_writer *values, named_value place,
                                      uint64_t address, const shape *target);
/* Is told the path of the vector or string that holds an object. */
typedef void values_container_fn(const value_writer *values, const memory_object *object,
                                 const char *path);

struct value_writer {
  replay_writer *writer;
  const memory_image *image;
  /* Of strings: where assignments go. An entry may be NULL. */
  GPtrArray *statements;
  /* The memory has other values already, which must stay. Otherwise it is new, and zero. */
  bool is_change;
  /* The initializer is one of C's, which must be constant. */
  bool is_constant;
  values_pointer_fn *pointer;
  values_container_fn *container;
  void *data;
};

/* These return NULL if there is nothing to say. Those for an array take a place as
 * writer_element does. */
const char *values_initializer(const value_writer *self, named_value place);
const char *values_array_initializer(const value_writer *self, named_value array, uint64_t count);
/* Returns a string literal, or NULL unless that suits characters of which the last is a NUL. */
const char *values_text(const value_writer *self, named_value array, uint64_t length);

void values_assign(const value_writer *self, named_value place);
void values_assign_array(const value_writer *self, named_value array, uint64_t count);

/* Notes the classes that an object of this shape is made of. */
void values_note_classes(replay_writer *writer, const shape *form);

#endif
