/* Text from a user's build must never be read as markup. So an answer or a report is made of
 * "prose": our own words, with each piece of such text between two marks. */
#ifndef CLIENT_CTL_RESULT_PROSE_H
#define CLIENT_CTL_RESULT_PROSE_H

#include <glib.h>

#include "lib/common/protocol.h"

#define CODE_BEGIN "\001"
#define CODE_END "\002"

/* Each result is for g_free. */

/* Puts a user's text between the marks, and escapes any that it holds. */
char *prose_code(bytes text);
/* Such as "a, b and c" for a user's names, of which it spells out `limit` at most. */
char *prose_list(const GPtrArray *names, size_t limit);
/* For the daemon's sentences, which have a user's names among their words. Any word that is not
 * plain English is taken for such a name. */
char *prose_from_sentence(bytes sentence);
/* Takes the marks out, for a terminal. */
char *prose_plain(const char *prose);

#endif
