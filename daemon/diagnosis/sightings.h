/* Lists of sightings. A list is an immutable value whose items borrow from the trials. Those that
 * these functions return belong to the search's state. */
#ifndef DAEMON_DIAGNOSIS_SIGHTINGS_H
#define DAEMON_DIAGNOSIS_SIGHTINGS_H

#include "daemon/bisection/state.h"
#include "daemon/diagnosis/terms.h"

typedef struct sighting_list {
  const PB(Sighting) *const *items;
  size_t count;
} sighting_list;

#define NO_SIGHTINGS ((sighting_list){0})

typedef bool sighting_test(const PB(Sighting) *sighting);

bool sightings_is_checked(const PB(Sighting) *sighting);

sighting_list sightings_of(const PB(Trial) *trial);
sighting_list sightings_join(search_state *search, sighting_list first, sighting_list second);
sighting_list sightings_where(search_state *search, sighting_list all, sighting_test *wanted);
sighting_list sightings_with_promise(search_state *search, sighting_list all, PB(Promise) promise);

/* Two sightings are of one fault if they have the same promise and line. */

sighting_list sightings_among(search_state *search, sighting_list all, sighting_list faults);
sighting_list sightings_without(search_state *search, sighting_list all, sighting_list faults);
/* Returns the first sighting of each fault. */
sighting_list sightings_distinct(search_state *search, sighting_list all);

/* Whether it was seen in the pipeline, or in or below a function of its source. */
bool sightings_touch_pipeline(const PB(Sighting) *sighting, const PB(Pipeline) *pipeline);
bool sightings_touch_symbol(const PB(Sighting) *sighting, bytes symbol);
/* Puts first those of the culprit's function, and then those of its pipeline. */
sighting_list sightings_nearest_first(search_state *search, sighting_list all,
                                      const PB(Culprit) *culprit);

/* Whether the place is in the pipeline's source. Compilers and sanitizers name one file by
 * different paths, so only the last part of each counts. */
bool sightings_in_source(const PB(Place) *place, const PB(Pipeline) *pipeline);

/* Such as "an overflow at a.c:12, and 2 more", or "nothing". */
const char *sightings_describe(search_state *search, sighting_list seen);

#endif
