/* A Drift in words and as JSON. */
#ifndef CLIENT_CTL_COMPARE_DRIFT_H
#define CLIENT_CTL_COMPARE_DRIFT_H

#include <jansson.h>

#include "client/shared/files.h"

/* Texts are for g_free. */

/* The first and the largest difference, each in an indented line after a newline. It is empty if
 * there is none, and `drift` may be NULL. The names are such as "in the baseline". */
char *drift_describe(const PB(Drift) *drift, const char *expected_name, const char *actual_name);

/* The largest difference in a few words that quote no output, such as "error 2.1e-07". NULL if
 * there is none, and `drift` may be NULL. */
char *drift_summarize(const PB(Drift) *drift);

/* A sentence on the drift with everything on, followed by drift_describe. */
char *drift_describe_all_on(const PB(Drift) *drift);

/* What a result says of the drift, or NULL if nothing. `places` names each culprit's. */
char *drift_describe_conclusion(const PB(Conclusion) *conclusion, const GPtrArray *places);

/* Such as "Segmentation fault" for an exit status that stands for a signal, or else NULL. It is
 * borrowed. */
const char *drift_signal_name(uint64_t status);

/* Returns a new object, or null for NULL. */
json_t *drift_to_json(const PB(Drift) *drift);

#endif
