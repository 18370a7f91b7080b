/* What a person is told about a baseline, and about a culprit that no step explains: a file, a
 * function or the links, which fail as the build has them and pass as the baseline does. The
 * terminal and a bundle's report lay out the same story. All of its text is prose, as in prose.h.
 */
#ifndef CLIENT_CTL_RESULT_DIFFERENCE_STORY_H
#define CLIENT_CTL_RESULT_DIFFERENCE_STORY_H

#include "client/ctl/result/answer.h"
#include "client/ctl/result/source_finder.h"

/* These return text for g_free, and take an answer with a culprit. */

/* Such as "gcc-11 and -O1". */
char *difference_story_baseline(const session_answer *answer);

/* Returns the sentences on which other files were held in the search, or NULL if none were. */
char *difference_story_company(const session_answer *answer);

/* Returns sentences that begin "build FILE with" or the like. Returns NULL unless the culprit has a
 * difference, and holding it cures the whole build. */
char *difference_story_cure(const session_answer *answer);

/* These return arrays that own their strings, and take a culprit with a difference. */

/* Sentences on what the search saw. */
GPtrArray *difference_story_explain(const session_answer *answer);

/* A line for each of the first `limit` findings, and then one that counts the rest. */
GPtrArray *difference_story_findings(const session_answer *answer, source_finder *sources,
                                     size_t limit);
/* What to call those. It is static. */
const char *difference_story_heading(const session_answer *answer);

#endif
