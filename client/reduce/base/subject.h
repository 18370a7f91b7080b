/* The failure that is to be reduced, and the time that there is for it. */
#ifndef CLIENT_REDUCE_BASE_SUBJECT_H
#define CLIENT_REDUCE_BASE_SUBJECT_H

#include "client/ctl/diagnose/standalone.h"
#include "client/ctl/result/answer.h"

typedef enum reduce_goal {
  /* The compiler is at fault, or nobody is known to be. */
  GOAL_WRONG_CODE,
  /* The compiler dies or never ends. */
  GOAL_CRASH,
  GOAL_HANG,
  /* The program or one of its flags is at fault, as the answer's cause says. */
  GOAL_OWN_FAULT,
} reduce_goal;

/* Its strings belong to the draft, whose folder is only scratch space. */
typedef struct reduce_subject {
  bundle_draft *draft;
  session_answer answer;
  reduce_goal goal;
  /* Of the file that holds the blamed function. The step runs in it, unless `at_link_time`. */
  standalone_compile compile;
  bool at_link_time;
  bool cplusplus;
  /* Of strings: the blamed functions as the linker spells them, the culprit's first. It is empty
   * for a step on a whole module. */
  GPtrArray *symbols;
  /* On GLib's monotonic clock, or 0. */
  int64_t deadline_us;
} reduce_subject;

/* Fails with the reason if the answer is none that can be reduced. */
bool subject_init(reduce_subject *self, bundle_draft *draft, session_answer answer, GError **error);
void subject_clear(reduce_subject *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reduce_subject, subject_clear)

/* Whether there is time left, and there has been no interrupt. */
bool subject_may_go_on(const reduce_subject *self);
/* Returns the time left, which is at least 1, or 0 if there is no limit. */
uint64_t subject_time_left_ms(const reduce_subject *self);

/* A candidate is one source file with a `main` that takes no arguments. It shows what it has
 * computed by calling these, which it declares and does not define:
 *
 *     void observe_integer(long long);
 *     void observe_real(double);
 *
 * In C++ they have C++ linkage. Unoptimized, it exits with 0. It fails if it observes anything else
 * with the build's flags, or ends in another way. */
#define OBSERVE_DECLARATIONS "void observe_integer(long long);\nvoid observe_real(double);\n"

/* Is offered a candidate, and words on where it comes from, such as "a call of measure". Returns
 * true if it takes that one, and wants no more. */
typedef bool candidate_fn(const char *candidate, const char *origin, void *data);

#endif
