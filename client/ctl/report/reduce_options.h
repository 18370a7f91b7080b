/* The command line of `reduce`. bisectctl checks it, and the program that does the work reads it
 * again. */
#ifndef CLIENT_CTL_REPORT_REDUCE_OPTIONS_H
#define CLIENT_CTL_REPORT_REDUCE_OPTIONS_H

#include "client/ctl/base/cli.h"

typedef struct reduce_options {
  /* Absolute. */
  char *folder;
  /* 0 means none. */
  uint64_t time_limit_ms;
  /* NULL for those that `run` kept. */
  char *build, *test;
} reduce_options;

bool reduce_options_parse(reduce_options *self, invocation *call, GError **error);
void reduce_options_clear(reduce_options *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reduce_options, reduce_options_clear)

#endif
