/* One answer of a session: a culprit, its cause, or both. */
#ifndef CLIENT_CTL_RESULT_ANSWER_H
#define CLIENT_CTL_RESULT_ANSWER_H

#include "client/ctl/tree/tree.h"

/* All is borrowed. */
typedef struct session_answer {
  const PB(Session) *session;
  const PB(Conclusion) *conclusion;
  /* May be NULL. */
  const work_tree *tree;
  /* NULL if no plan cured the test. */
  const PB(Culprit) *culprit;
  /* NULL without a diagnosis. */
  const PB(Cause) *cause;
  /* The compiler's step at fault, or else the culprit. It is the same pointer as `culprit` if the
   * two are one step. */
  const PB(Culprit) *step;
} session_answer;

size_t answer_count(const PB(Conclusion) *conclusion);
session_answer answer_at(const PB(Session) *session, const PB(Conclusion) *conclusion,
                         const work_tree *tree, size_t index);

/* Whether there is a cause, and it is more than likely. */
bool answer_is_shown(const session_answer *self);

/* Whether the program or one of its flags is at fault, so that there is nothing to tell the
 * compiler's makers. */
bool answer_clears_compiler(const session_answer *self);

/* Whether it is about how a file or the links differ from the baseline's, and about no step. */
bool answer_is_difference(const session_answer *self);

/* Returns the culprit, with its checks of stock flags, if `step` is the same step. Otherwise
 * returns `step`. */
const PB(Culprit) *answer_known_step(const session_answer *self, const PB(Culprit) *step);

/* Returns the compile that the code of `step` came from, or NULL if that is not known. */
const build_job *answer_compile(const session_answer *self);

/* Returns the key of the pipeline that named one of the cause's places. It may be empty. */
bytes answer_pipeline_of(const session_answer *self, const PB(Place) *place);

/* Whether both are present, and are one line. */
bool answer_same_place(const PB(Place) *a, const PB(Place) *b);

#endif
