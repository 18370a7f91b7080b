/* Outputs saved under their compiler, arguments, input and plan. They are private to one session
 * and work tree. Saving and serving are only ever shortcuts, so neither reports an error. */
#ifndef CLIENT_WRAPPER_SAVED_OUTPUTS_H
#define CLIENT_WRAPPER_SAVED_OUTPUTS_H

#include "client/job/call.h"

/* Keeps a job's output and its dependency file, which may be NULL, unless that would pass the size
 * limit. */
void saved_keep(const tool_call *self, digest name, const char *output, const char *dependency_file,
                const Tree__Absences *absences);

/* Returns the entry, for message_free, or NULL if there is none that still holds. */
Tree__Saved *saved_find(const tool_call *self, digest name);

/* Writes the job's files from an entry. Returns false if it must run after all. */
bool saved_serve(const Tree__Saved *entry, const char *output, const char *dependency_file);
/* The same for the dependency file alone. */
bool saved_serve_dependency_file(const Tree__Saved *entry, const char *dependency_file);

#endif
