/* The part of the page that shows the search closing in. */
#ifndef BISECT_HISTORY_H
#define BISECT_HISTORY_H

#include "support/message.h"

/* `trials` is the session's log. */
void history_draw(GString *page, const PB(Session) *session, const GPtrArray *trials);

#endif
