/* The objects that a file brings to a link. */
#ifndef CLIENT_SHARED_LINK_OBJECTS_H
#define CLIENT_SHARED_LINK_OBJECTS_H

#include "client/shared/files.h"

/* Appends the file to an owning record if it is an object, or its members if it is an archive. A
 * shared library brings nothing: the program picks up its changes without a new link. */
void link_objects_add(Tree__Record *record, const char *path);

/* Whether the file is an object by itself. */
bool link_objects_is_object(const char *path);

/* Appends the file as one object, whatever it holds. */
void link_objects_add_whole(Tree__Record *record, const char *path);

#endif
