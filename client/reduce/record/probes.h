/* Makes the object that records calls. The source is compiled unoptimized and as for
 * ThreadSanitizer, which reports each load and store. Probes in its assembly report the rest. */
#ifndef CLIENT_REDUCE_RECORD_PROBES_H
#define CLIENT_REDUCE_RECORD_PROBES_H

#include "client/reduce/record/probed_symbols.h"

source_listing *probes_compile(const parsed_source *source, GError **error);
/* Returns the path of an object that holds the recorder too, or NULL. */
const char *probes_make_object(const probed_symbols *symbols, const source_listing *listing,
                               const char *log_path, GError **error);

/* Returns the source's text, changed so that it compiles std::string's functions itself. They would
 * otherwise be outcalls. It belongs to the draft. */
const char *probes_text(const reduce_subject *subject, const char *text);

#endif
