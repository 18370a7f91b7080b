/* Makes the object that records calls. The source is compiled unoptimized and as for
 * ThreadSanitizer, which reports each load and store. Probes in its assembly report the rest. */
#ifndef CLIENT_REDUCE_RECORD_PROBES_H
#define CLIENT_REDUCE_RECORD_PROBES_H

#include "client/reduce/record/probed_symbols.h"

source_listing *probes_compile(const parsed_source *source, GError **error);
/* Returns the path of an object that holds the recorder too, or NULL. */
const char *probes_make_object(const probed_symbols *symbols, const source_listing *listing,
                               const char *log_path, GError **error);

/* Compiles a form of the source's text, with `flags` after the build's own. The listing also has
 * the code of std::string and of C's inline functions, which would otherwise be outcalls. */
source_listing *probes_list(const parsed_source *source, const char *text, const char *flags,
                            GError **error);

#endif
