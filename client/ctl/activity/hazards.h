/* Telling when tracing would change what a process does. */
#ifndef CLIENT_CTL_ACTIVITY_HAZARDS_H
#define CLIENT_CTL_ACTIVITY_HAZARDS_H

#include "client/ctl/activity/code_file.h"

typedef enum hazard {
  HAZARD_NONE,
  /* It must run untraced. */
  HAZARD_SENSITIVE,
  /* So must this one, and it may also want to attach to a process that is traced. */
  HAZARD_DEBUGGER,
  /* The harm is done: it was started without the privileges that its file gives. */
  HAZARD_LOST_PRIVILEGES,
} hazard;

/* For a process that is stopped at the end of an exec. */
hazard hazard_of_program(pid_t process, code_files *files);
hazard hazard_of_library(const code_file *library);

/* Whether a number in the process's arguments is among `ids`, whose keys are integers. */
bool hazard_names_process(pid_t process, GHashTable *ids);

/* For a thread that is stopped with a signal. The kernel drops an ignored signal at once unless the
 * thread is traced, and so only then does it make a call such as epoll_wait fail. */
bool hazard_signal_broke_call(pid_t thread, int signal_number);

/* Whether a seccomp filter would kill this process for calling ptrace. */
bool hazard_ptrace_is_fatal(void);

#endif
