/* The verdicts so far, in a folder that all tries share. A reducer comes to the same text again and
 * again in other layouts, so comments and spacing do not count. */
#ifndef CLIENT_REDUCE_INTEREST_MEMO_H
#define CLIENT_REDUCE_INTEREST_MEMO_H

#include "client/shared/files.h"

typedef enum memo_verdict { MEMO_UNKNOWN, MEMO_REFUSED, MEMO_TAKEN } memo_verdict;

/* A text whose brackets do not match is refused without ever having been tried. */
memo_verdict memo_look_up(const char *folder, const char *text);
void memo_record(const char *folder, const char *text, bool is_taken);

/* How many verdicts have been recorded. */
uint64_t memo_count(const char *folder);

/* Returns the text without comments, and with only the spacing that it needs, for g_free. */
char *memo_strip_layout(const char *text);

#endif
