/* Reading what /proc says of a thread. */
#ifndef CLIENT_CTL_ACTIVITY_PROC_FILES_H
#define CLIENT_CTL_ACTIVITY_PROC_FILES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct proc_status {
  pid_t process;
  pid_t parent;
  pid_t tracer;
  unsigned threads;
  bool running;
  /* The effective ones. */
  uid_t user;
  gid_t group;
  bool has_capabilities;
  /* Sets of signals, for proc_has_signal. */
  uint64_t caught;
  uint64_t ignored;
} proc_status;

/* Both are for g_free. The second gives the file's content, or NULL. `size` may be NULL. */
char *proc_path(pid_t thread, const char *name);
char *proc_read(pid_t thread, const char *name, size_t *size);

/* Returns false if the thread is gone. */
bool proc_read_status(pid_t thread, proc_status *status);

/* Returns the processor time that the thread alone has spent outside the kernel, in ticks. */
uint64_t proc_read_user_time(pid_t thread);

static inline bool proc_has_signal(uint64_t set, int signal_number) {
  return set >> (signal_number - 1) & 1;
}

#endif
