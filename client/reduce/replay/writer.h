/* What the parts of one replay are written into. */
#ifndef CLIENT_REDUCE_REPLAY_WRITER_H
#define CLIENT_REDUCE_REPLAY_WRITER_H

#include <inttypes.h>

#include "client/reduce/replay/cut.h"

/* A variable of the source, and the initializer that it is to have instead of its own. */
typedef struct new_initializer {
  CXCursor variable;
  const char *text;
} new_initializer;

/* It stands for a class that only another file knows. */
typedef struct made_up_class {
  const char *name;
  const shape *base;
  /* The address of the real class's table of virtual functions. */
  uint64_t table;
} made_up_class;

/* All texts that its users return live as long as it does. */
typedef struct replay_writer {
  const call_scene *scene;
  const object_set *objects;
  const input_cut *cut;
  /* A set of the names that the source and its headers declare. */
  GHashTable *reserved;

  /* What goes before `main`. */
  GString *definitions;
  /* Of strings: `main` starts with the first list, and goes on with the second. */
  GPtrArray *allocations, *statements;
  /* Of CXCursor: the source's declarations that all this names. */
  GArray *needed;
  /* Of shape: the C++ classes that it makes objects of. */
  GPtrArray *classes;
  /* Of made_up_class. */
  GArray *subclasses;
  /* Of new_initializer. */
  GArray *initializers;
  /* Of CXCursor: the functions and variables that it defines. */
  GArray *defined;

  /* Private. */
  GStringChunk *texts;
  GHashTable *names, *callbacks;
  bool has_word;
} replay_writer;

/* Takes the fields up to `reserved` from the model. */
replay_writer *writer_new(replay_writer model);
void writer_free(replay_writer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(replay_writer, writer_free)

/* Returns the set for `reserved`. */
GHashTable *writer_reserved_names(const parsed_source *source);

const char *writer_text(replay_writer *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Frees its argument. */
const char *writer_keep(replay_writer *self, char *text);
/* Joins an array of strings with commas. */
const char *writer_list(replay_writer *self, const GPtrArray *items);
/* A name like the hint, for something at file scope. */
const char *writer_name(replay_writer *self, const char *hint);
/* A name like the hint that hides none of those. */
const char *writer_local_name(replay_writer *self, const char *hint);

/* The name of the function that stands for a foreign one. */
const char *writer_callback_name(replay_writer *self, const scene_outcall *first);

/* These see to it that the slice has the type. */
const char *writer_type(replay_writer *self, const shape *form);
const char *writer_declare(replay_writer *self, const shape *form, const char *name);
/* Likewise for the declaration, whose full name it returns. */
const char *writer_mention(replay_writer *self, CXCursor declaration);

/* A value in memory, and the expression that names it. */
typedef struct named_value {
  const shape *shape;
  uint64_t address;
  /* NULL if it has none. That of a reference names the pointer that it is made of. */
  const char *path;
  /* Of a bit-field. */
  unsigned first_bit, bits;
  bool is_const;
  /* Of a base or an anonymous member, which shares the path of its record: the offset in that. */
  uint64_t offset_in_path;
  bool shares_path;
} named_value;

named_value writer_member(replay_writer *self, named_value record, const shape_member *member);
/* `array` has the path and address of something that can be indexed, and its element's shape. */
named_value writer_element(replay_writer *self, named_value array, uint64_t index);
const char *writer_index(replay_writer *self, const char *path, const char *index);
const char *writer_address_of(replay_writer *self, const char *path);
/* Appends steps such as ".next" or "[2]". */
const char *writer_step(replay_writer *self, const char *path, const char *steps);
bool writer_is_in(const memory_image *image, named_value place);

#endif
