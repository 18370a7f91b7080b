/* The layout of a type, as far as it matters for reading and writing its values. */
#ifndef CLIENT_REDUCE_REPLAY_SHAPE_H
#define CLIENT_REDUCE_REPLAY_SHAPE_H

#include "client/reduce/source/source.h"

enum { WORD_SIZE = 8 };

typedef enum shape_kind {
  /* Also an incomplete type. */
  SHAPE_VOID,
  SHAPE_FUNCTION,
  SHAPE_INTEGER,
  SHAPE_REAL,
  /* Also a reference. */
  SHAPE_POINTER,
  /* Also a std::array, and a vector of the processor's. */
  SHAPE_ARRAY,
  SHAPE_RECORD,
  /* std::vector, std::string, std::unique_ptr, and std::span or std::string_view. */
  SHAPE_VECTOR,
  SHAPE_STRING,
  SHAPE_OWNER,
  SHAPE_VIEW,
  /* std::shared_ptr, which begins with its pointer, and std::optional, with its value. */
  SHAPE_SHARER,
  SHAPE_OPTIONAL,
  /* Memory of no known type, which holds a number or an address. */
  SHAPE_WORD,
  /* A type whose parts cannot be named, and is filled in by offset. */
  SHAPE_OPAQUE,
} shape_kind;

typedef struct shape shape;
typedef struct shape_table shape_table;

typedef struct shape_member {
  /* Empty for a base, and for an anonymous struct or union. */
  char *name;
  CXCursor declaration;
  shape *shape;
  uint64_t offset;
  /* Of a bit-field, from `offset` on. Otherwise `bits` is 0. */
  unsigned first_bit, bits;
  bool is_base, is_const;
  /* Which of the constructor's parameters it takes, from 1, or 0. */
  unsigned parameter;
} shape_member;

struct shape {
  shape_kind kind;
  shape_table *table;
  /* Canonical, and without qualifiers. */
  CXType type;
  char *spelling;
  uint64_t size;
  bool is_signed, is_bool, is_char, is_enum, is_reference, is_union, is_polymorphic;
  /* It is of the C++ library. */
  bool is_standard;
  /* Of an array. */
  uint64_t count;
  /* Of a view: where its address and its length are. */
  uint64_t data_offset, length_offset;
  /* Of shape_member, the bases first. It is empty but for a record. */
  GArray *members;
  /* The record has been given room for more elements of its last member. */
  bool is_stretched;
  /* These depend on the slice, so code.c sets them: the record is no aggregate, and the number of
   * parameters of a constructor that does nothing but give them to members, or 0. */
  bool is_constructed;
  unsigned parameter_count;
  /* Private. */
  CXType element_type;
};

#define SHAPE_EACH_MEMBER(record, member)                                                          \
  for (const shape_member *(member) = (const shape_member *)(record)->members->data;               \
       (member) &&                                                                                 \
       (member) < (const shape_member *)(record)->members->data + (record)->members->len;          \
       (member)++)

/* The table owns its shapes. */
shape_table *shape_table_new(void);
void shape_table_free(shape_table *self);

shape *shape_of(shape_table *table, CXType type);
shape *shape_of_word(shape_table *table);
shape *shape_of_byte(shape_table *table);
/* What it points to, or holds several of. */
shape *shape_element(const shape *self);
bool shape_equal(const shape *a, const shape *b);

/* The array at a record's end that may be longer than it is declared, or NULL. */
const shape_member *shape_flexible_member(const shape *self);
/* The same record, with at least `size` bytes. */
shape *shape_stretch(const shape *self, uint64_t size);

typedef bool shape_test_fn(const shape *self);
/* Whether the test holds for the shape or for any part, not counting what it points to. */
bool shape_contains(const shape *self, shape_test_fn *test);
/* Whether it is a record with a pointer to its own kind. */
bool shape_is_linked(const shape *self);
/* Whether a `part` starts at that offset. If so, appends the way to it to `path`, which is
 * optional: ".corners[2]". */
bool shape_find_part(const shape *self, uint64_t offset, const shape *part, GString *path);

bool shape_has_destructor(const shape *self);
/* Returns the declaration of a name such as "table[4]" or "*next", for g_free. */
char *shape_declare(const shape *self, const char *name);

#endif
