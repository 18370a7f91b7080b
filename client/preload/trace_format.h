/* How the tracing library tells the wrapper which files a compile used. */
#ifndef CLIENT_PRELOAD_TRACE_FORMAT_H
#define CLIENT_PRELOAD_TRACE_FORMAT_H

/* The file that it appends to. Each entry is one of these letters, a path and a NUL. */
#define ENV_TRACE_FILE "BISECT_TRACE_FILE"

/* The wrapper spells the paths of its own files so. They are neither inputs nor outputs. */
#define TRACE_OWN_FILES "/proc/self/./fd/"

typedef enum trace_event {
  TRACE_READ = 'r',
  TRACE_WRITTEN = 'w',
  /* It was asked about, as by stat, and is there. */
  TRACE_FOUND = 'f',
  TRACE_ABSENT = 'a',
  /* The path is relative to some other folder than the current one. */
  TRACE_UNKNOWN = '?',
} trace_event;

#endif
