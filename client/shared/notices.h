/* What the wrapper has to tell the user. A build's output goes to a log, so bisectctl prints these.
 * Many jobs may have the same thing to say, and it is said once in a search. */
#ifndef CLIENT_SHARED_NOTICES_H
#define CLIENT_SHARED_NOTICES_H

#include "client/shared/files.h"

/* The subfolder of a work tree's state folder in which they are kept. */
#define NOTICES_FOLDER "notices"

/* `folder` is the work tree's state folder. */
void notices_add(const char *folder, const char *text);

/* Returns an array that owns the texts which have not been taken before. */
GPtrArray *notices_take(const char *folder);

#endif
