/* What a person is told about a cause. The terminal and a bundle's report lay out the same story.
 * All of its text is prose, as in prose.h, unless a comment says otherwise. */
#ifndef CLIENT_CTL_RESULT_CAUSE_STORY_H
#define CLIENT_CTL_RESULT_CAUSE_STORY_H

#include "client/ctl/result/answer.h"
#include "client/ctl/result/source_finder.h"

typedef enum story_length {
  /* One line of source for each place, and the experiments that matter most. */
  STORY_BRIEF,
  STORY_FULL,
} story_length;

typedef struct story_excerpt {
  /* The place, and what was seen there. */
  const char *caption;
  /* Not prose: numbered lines of source, with no newline after the last. Among several, that of
   * the place begins with '>'. May be NULL. */
  const char *lines;
} story_excerpt;

/* It owns all of its strings. */
typedef struct cause_story {
  /* Whose fault it is and how sure, such as "the program is at fault (shown)". */
  const char *verdict;
  /* Sentences on what goes wrong. */
  GPtrArray *explanation;
  /* Of story_excerpt. */
  GArray *excerpts;
  /* The first of their places, or NULL. */
  const char *first_place;
  /* Sentences that begin "add FLAGS to" or "build FILE with", or NULL if no cure has been tested.
   */
  const char *cure;
  /* What to do about the fault itself, or NULL. */
  const char *advice;
  /* A line for each experiment, suspect, and piece of harmless undefined behaviour. */
  GPtrArray *evidence, *suspects, *harmless;
  /* What to call the last two. */
  const char *suspects_heading, *harmless_heading;

  /* Private. */
  GPtrArray *texts;
} cause_story;

/* The answer has a cause. */
cause_story cause_story_tell(const session_answer *answer, source_finder *sources,
                             story_length length);
void cause_story_clear(cause_story *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cause_story, cause_story_clear)

#endif
