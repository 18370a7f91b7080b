/* The options that shape a search, which `run` and `session create` both take. */
#ifndef BISECT_SEARCH_OPTIONS_H
#define BISECT_SEARCH_OPTIONS_H

#include "ctl/cli.h"
#include "ctl/connection.h"

/* Parses the command line with these options after `own`, which may be NULL. Returns a message to
 * free. */
PB(Options) *search_options_parse(invocation *call, const GOptionEntry *own, GError **error);

/* Returns the session, to free. With `join` it may be an existing one. */
PB(Session) *search_options_create(connection *daemon, const char *name, PB(Options) *options,
                                   bool join, GError **error);

#endif
