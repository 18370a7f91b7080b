/* The files that a compile read: its source, its headers, and files that its options name. */
#ifndef BISECT_INPUTS_H
#define BISECT_INPUTS_H

#include "shared/command.h"

/* Returns the prerequisites of the first rule in a dependency file. It owns its strings. */
GPtrArray *inputs_parse_rule(const char *text);

/* After a compile, in its folder. `dependency_file` may be absent. Returns a message to free. */
Tree__Inputs *inputs_collect(const command *compile, const char *dependency_file);

/* Keeps or fetches the latest list of a job. Loading gives NULL if there is none. */
bool inputs_store(const char *folder, const char *key, const Tree__Inputs *list, GError **error);
Tree__Inputs *inputs_load(const char *folder, const char *key);

/* Digests the command with the names and contents of its inputs, and the system's headers by size
 * and time. Returns false if that does not cover all that the compile reads: a file is gone, or the
 * assembler includes one by itself. */
bool inputs_digest(const command *compile, const Tree__Inputs *list, digest *sum);

#endif
