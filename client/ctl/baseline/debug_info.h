/* Reading an object's DWARF, in terms that do not depend on which compiler wrote it. */
#ifndef CLIENT_CTL_BASELINE_DEBUG_INFO_H
#define CLIENT_CTL_BASELINE_DEBUG_INFO_H

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>

typedef struct debug_info {
  Dwfl *session;
  /* NULL if the object cannot be read. */
  Dwfl_Module *module;
  /* What other files can share: the types from headers and Fortran's modules, and the external
   * functions and data. It maps a key that is the same for any compiler to a Dwarf_Die. */
  GHashTable *shared;
  /* Those keys, in the order of the object. */
  GPtrArray *keys;
} debug_info;

/* `source` is the absolute path of the object's source. Without one, what only the file's own
 * functions see counts as shared too. An object that cannot be read shares nothing. */
void debug_info_open(debug_info *self, const char *object, const char *source);
void debug_info_close(debug_info *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(debug_info, debug_info_close)

/* Loops over an entry's children, as the Dwarf_Die `name`. */
#define DEBUG_INFO_EACH_CHILD(parent, name)                                                        \
  for (Dwarf_Die name, *more_ = dwarf_child(parent, &(name)) == 0 ? &(name) : NULL; more_;         \
       more_ = dwarf_siblingof(&(name), &(name)) == 0 ? more_ : NULL)

/* Finds an entry's type, with its typedefs and qualifiers. Returns false if it has none. */
bool debug_info_type(Dwarf_Die *entry, Dwarf_Die *type);

/* Returns an attribute that is a constant, or -1. */
int64_t debug_info_number(Dwarf_Die *entry, unsigned attribute);

/* Returns where a member or a base class begins, in bits, or -1 if that is not fixed. */
int64_t debug_info_bit_offset(Dwarf_Die *member);

#endif
