/* Turns a call of the log, with its registers and words, into one in the source's terms. */
#ifndef CLIENT_REDUCE_RECORD_UNPACK_H
#define CLIENT_REDUCE_RECORD_UNPACK_H

#include "client/reduce/record/probed_symbols.h"
#include "client/reduce/record/recorded_call.h"

/* Whatever it holds of a secret is overwritten. */
recorded_call unpack_call(const probed_symbols *symbols, const log_header *log,
                          const logged_call *call);
void unpack_clear(recorded_call *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(recorded_call, unpack_clear)

#endif
