/* How a step_list holds its steps. It is only for step_list.c and step_prior.c. */
#ifndef DAEMON_PLAN_STEP_ROWS_H
#define DAEMON_PLAN_STEP_ROWS_H

#include <glib.h>

#include "lib/common/names.h"

typedef struct step_row {
  /* Pipeline.steps_digest of the steps up to this one. */
  uint64_t digest;
  uint64_t stock_number;
  /* These three index the names. */
  uint32_t pass;
  uint32_t symbol;
  uint32_t file;
  uint32_t line;
  uint32_t occurrence;
  uint8_t unit;
  uint8_t change;
  uint8_t flags;
} step_row;

struct step_list {
  GArray *rows;
  names names;
  /* In the order of their steps. */
  GArray *sequences;
  /* The results of step_prior.h for every count from 0. Each is empty until it is first needed. */
  GArray *priors;
  GArray *priors_by_activity;
  /* Points to the `passing` of the activity_prior that the second is for. */
  uint32_t *priors_passing;
};

static inline const step_row *step_row_at(const struct step_list *self, uint64_t number) {
  return &g_array_index(self->rows, step_row, number - 1);
}

static inline bool step_row_is_in_back_end(const step_row *row) {
  return row->unit == PB_(UNIT__UNIT_MACHINE_FUNCTION) ||
         row->flags & PB_(STEP_BATCH__FLAG__FLAG_BACK_END);
}

#endif
