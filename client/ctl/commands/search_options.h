/* The options that shape a search, which `run` and `session create` both take. */
#ifndef CLIENT_CTL_COMMANDS_SEARCH_OPTIONS_H
#define CLIENT_CTL_COMMANDS_SEARCH_OPTIONS_H

#include "client/ctl/base/cli.h"
#include "client/ctl/base/connection.h"

/* Parses the command line with these options after `own`, which may be NULL. Returns a message to
 * free. */
PB(Options) *search_options_parse(invocation *call, const GOptionEntry *own, GError **error);

/* The same with no others than --good-compiler and --good-flags. */
PB(Options) *search_options_parse_baseline(invocation *call, GError **error);

/* Returns the session, to free. With `join` it may be an existing one. */
PB(Session) *search_options_create(daemon_connection *daemon, const char *name,
                                   PB(Options) *options, bool join, GError **error);

#endif
