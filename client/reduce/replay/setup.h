/* Writes the objects and values that a replayed call starts from. An object is written when the
 * first pointer to it is, so that it comes before its user. What cannot be said in an initializer,
 * such as the pointer that closes a cycle, becomes an assignment in `main`. */
#ifndef CLIENT_REDUCE_REPLAY_SETUP_H
#define CLIENT_REDUCE_REPLAY_SETUP_H

#include "client/reduce/replay/writer.h"

typedef struct call_setup call_setup;

call_setup *setup_new(replay_writer *writer);
void setup_free(call_setup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(call_setup, setup_free)

/* Gives the source's variables their values, and defines those that it only declares. */
void setup_symbols(call_setup *self);
/* Returns an expression for the value, which may be the name of a new variable. */
const char *setup_passed(call_setup *self, const passed_value *value);
/* Returns an expression for a pointer to a `target`. */
const char *setup_pointer(call_setup *self, uint64_t address, const shape *target);
/* Adds to `statements`, which is of strings, those that make an outcall's changes. */
void setup_changes(call_setup *self, const memory_image *changes, GPtrArray *statements);
/* Likewise for what it writes through a parameter, whose place has scene_output_address. */
void setup_output(call_setup *self, const memory_image *changes, named_value parameter,
                  GPtrArray *statements);
/* Writes what had to wait for other objects. Call it after all of the above. */
void setup_finish(call_setup *self);

/* Where an object is in the replay. For an array it has the element's shape, and can be indexed.
 * The path is NULL if the replay lacks the object. */
named_value setup_place(const call_setup *self, const memory_object *object);

#endif
