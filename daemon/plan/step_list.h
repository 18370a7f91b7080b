/* The steps that one pipeline reported in one trial. The protocol calls such a listing a
 * "detail". A link can have millions of steps, so each is held as a small row, and made into a
 * message only on request.
 *
 * A list owns its data, and is for one thread at a time. */
#ifndef DAEMON_PLAN_STEP_LIST_H
#define DAEMON_PLAN_STEP_LIST_H

#include "lib/common/protocol.h"

typedef struct step_list step_list;

step_list *step_list_new(void);
void step_list_free(step_list *self);

/* Checks a batch from a client: column lengths, name indexes and enum values. */
bool step_list_batch_valid(const PB(StepBatch) *batch);

/* Adds a valid batch. Steps from its first number on are replaced, so a repeated batch counts once
 * and a repeated compile starts over. Returns false, and changes nothing, if it leaves a gap. */
bool step_list_add(step_list *self, const PB(StepBatch) *batch);

uint64_t step_list_count(const step_list *self);

/* Returns the step with this number, from 1, for message_free. */
PB(Step) *step_list_get(const step_list *self, uint64_t number);

/* Returns only its pass, which the list owns. */
bytes step_list_pass(const step_list *self, uint64_t number);

/* Returns the number of the step with this identity, or 0. */
uint64_t step_list_find(const step_list *self, const PB(StepId) *id);

/* Returns the number of the first step after `number` that runs on this symbol, or 0. */
uint64_t step_list_next_on_symbol(const step_list *self, uint64_t number, bytes symbol);

/* Returns how many of the first `count` steps are not the back end's. */
uint64_t step_list_count_outside_back_end(const step_list *self, uint64_t count);

/* Returns Pipeline.steps_digest for the first `count` steps. */
uint64_t step_list_digest(const step_list *self, uint64_t count);

#endif
