/* Learns which files a compile or a link reads, writes and looks for in vain, from trace_library.c.
 */
#ifndef CLIENT_WRAPPER_TRACE_H
#define CLIENT_WRAPPER_TRACE_H

#include "client/shared/command.h"

typedef struct trace {
  /* Sets of paths as the compiler spelled them. None has a file that the compile itself wrote. */
  GHashTable *read;
  GHashTable *found;
  GHashTable *absent;
  /* As from path_absolute. */
  GHashTable *written;
  /* It used a file whose path is not known. */
  bool has_gaps;
} trace;

/* Makes a file in memory that other processes can append to, and names it in the variable. It lasts
 * as long as this process. */
void trace_make_file(const char *variable);

/* Asks for a trace of the next compile that this process starts, directly or through distcc. */
void trace_begin(void);

/* Call this in the process that starts the compiler itself. If a trace was asked for, it puts the
 * tracing library in the place of the one that brings in the wrapper. */
void trace_join(bytes modules);
/* The same for a linker, which may start tools that need the wrapper. */
void trace_join_beside_wrapper(bytes modules);

/* Returns what has been traced. It is empty if the library did not run. */
trace *trace_end(void);
void trace_free(trace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace, trace_free)

/* Returns the paths of the files that the compile's output depends on, in order. The array borrows
 * them from the trace. */
GPtrArray *trace_inputs(const trace *self, bool succeeded);
/* The same for a link. It has the tools that the link asked about too, such as GCC's lto1. */
GPtrArray *trace_link_inputs(const trace *self);

/* Whether those are all that it depends on, and it wrote nothing but its output and its dependency
 * file. Through distcc, it is not the compiler that writes the output. */
bool trace_covers(const trace *self, const command *compile, bool remote);
/* `scratch` is a file that the link writes for its driver to remove, or NULL. */
bool trace_covers_link(const trace *self, const char *output, const char *scratch);

/* Returns a message to free. */
Tree__Absences *trace_absences(const trace *self);

#endif
