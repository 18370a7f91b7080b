/* Owning protobuf messages and their fields, for the programs. Running out of memory aborts, as
 * everywhere in GLib, so libbisect uses nothing from this folder. */
#ifndef BISECT_MESSAGE_H
#define BISECT_MESSAGE_H

#include <glib.h>

#include "common/protocol.h"

/* Every function here takes or returns a pointer to any generated message type. */

/* An initialized message that owns its fields, as an unpacked one does. Give it only memory from
 * g_malloc, and free it with message_free. */
void *message_new(const ProtobufCMessageDescriptor *type);
/* A deep copy. NULL gives NULL. */
void *message_copy(const void *message);
/* Frees an unpacked message, or one from this file. Accepts NULL. */
void message_free(void *message);

GBytes *message_pack(const void *message);
/* Returns NULL if the data is malformed. */
void *message_unpack(const ProtobufCMessageDescriptor *type, const void *data, size_t size);

/* Declares a pointer that is freed when it leaves its scope: AUTO_MESSAGE PB(Trial) *trial = ... */
#define AUTO_MESSAGE __attribute__((cleanup(message_clear)))
void message_clear(void *pointer_to_message);

/* Appends to a repeated field of an owning message, which takes `value`. The size doubles at
 * powers of two, so only start from an empty field. */
#define MESSAGE_APPEND(message, field, value)                                                      \
  do {                                                                                             \
    size_t count_ = (message)->n_##field;                                                          \
    if ((count_ & (count_ - 1)) == 0)                                                              \
      (message)->field = g_realloc_n((message)->field, count_ ? 2 * count_ : 1,                    \
                                     sizeof(__typeof__(*(message)->field)));                       \
    (message)->field[count_] = (value);                                                            \
    (message)->n_##field++;                                                                        \
  } while (0)

/* Copies for an owning message. */
bytes bytes_copy(bytes value);
bytes bytes_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A copy with a NUL after it, for g_free. */
char *bytes_to_text(bytes value);

#endif
