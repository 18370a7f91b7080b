/* Which files are outputs of ninja, as its logs tell. */
#ifndef BISECT_NINJA_LOG_H
#define BISECT_NINJA_LOG_H

#include "shared/files.h"

typedef struct ninja_logs ninja_logs;

/* `root` is the work tree's. Each log is read once, when it is first needed. */
ninja_logs *ninja_logs_new(const char *root);
void ninja_logs_free(ninja_logs *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ninja_logs, ninja_logs_free)

/* Whether a log in the root, or in a folder around the file, lists it. */
bool ninja_logs_list(ninja_logs *self, const char *path);

#endif
