/* reproduce.sh for a step that runs in a link: it compiles all of the link's sources, and links
 * them in a good and a bad way with the stock compiler alone. */
#ifndef CLIENT_CTL_REPORT_LINK_REPRODUCER_H
#define CLIENT_CTL_REPORT_LINK_REPRODUCER_H

#include "client/ctl/diagnose/standalone_link.h"
#include "client/ctl/report/reproducer.h"

typedef struct link_request {
  const standalone_link *link;
  const PB(Culprit) *culprit;
  /* For trials with either link in place of the build's. */
  experiment_runner *runner;
  /* The blamed file's compile, and flags for it with which the test passes. Either may be NULL. */
  const standalone_compile *blamed;
  const char *cure;
} link_request;

/* Writes the script, and fills in `self` and its `commands`. The error says why there is none. */
bool link_reproducer_write(reproducer *self, const link_request *request, GError **error);

#endif
