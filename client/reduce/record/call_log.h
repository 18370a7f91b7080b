/* The log of calls, as bisect-reduce sees it. It holds the user's data, so it lies in the draft's
 * private folder, and lasts no longer than this. */
#ifndef CLIENT_REDUCE_RECORD_CALL_LOG_H
#define CLIENT_REDUCE_RECORD_CALL_LOG_H

#include "client/reduce/record/probed_symbols.h"

typedef struct call_log {
  const char *path;
  log_header *header;
} call_log;

bool call_log_create(call_log *self, const probed_symbols *symbols, GError **error);
void call_log_clear(call_log *self);

/* Counts the calls that have this verdict or a later one. */
uint64_t call_log_count(const call_log *self, call_verdict least);
/* Returns an array of logged_call: a few with this verdict that are most worth a try, the nearest
 * root's first. */
GPtrArray *call_log_choose(const call_log *self, call_verdict verdict);

#endif
