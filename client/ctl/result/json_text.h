/* A build's text and numbers as JSON values. */
#ifndef CLIENT_CTL_RESULT_JSON_TEXT_H
#define CLIENT_CTL_RESULT_JSON_TEXT_H

#include <jansson.h>

#include "client/ctl/result/source_finder.h"

/* Returns a new string, or null for an empty value. JSON cannot hold bytes that are not UTF-8, so
 * those become \xNN. */
json_t *text_to_json(bytes value);

/* Returns a new number, or null for 0. */
json_t *number_to_json(uint64_t value);

/* Returns a new list of such strings. */
json_t *texts_to_json(const bytes *values, size_t count);

/* Returns a new {"file", "line"}, or null. `pipeline` is as in source_finder.h. */
json_t *place_to_json(const PB(Place) *place, bytes pipeline, source_finder *sources);

#endif
