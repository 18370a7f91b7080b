/* The stock flags with which the test has passed, with every step on. They come from an experiment
 * of the diagnosis, or else from a check of stock flags that the session has kept. Either way they
 * are spelled here, and never by the daemon. Where no step explains the failure, they may also be
 * the baseline's, which are only ever printed. */
#ifndef CLIENT_CTL_RESULT_CURE_H
#define CLIENT_CTL_RESULT_CURE_H

#include "client/ctl/result/answer.h"

typedef struct tested_cure {
  /* Quoted for a shell. NULL if there is no cure, and the rest is then NULL too. */
  char *flags;
  /* The sources that were compiled with them. None means the whole build. */
  GPtrArray *sources;
  /* Prose that says what they do, and follows the word "It". May be NULL. */
  char *effect;
  /* Prose with what other compilers of the build were given instead. May be NULL. */
  char *elsewhere;
} tested_cure;

/* There is none for an answer without a cause. */
tested_cure cure_find(const session_answer *answer);
void cure_clear(tested_cure *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tested_cure, cure_clear)

/* Returns the session's check of these flags for the answer's step, or NULL. */
const PB(StockCheck) *cure_find_check(const session_answer *answer, const char *flags);

/* Returns a switch's flags as the answer's compiler spells them, for g_free, or NULL. */
char *cure_spell_switch(const session_answer *answer, PB(Switch) change);

#endif
