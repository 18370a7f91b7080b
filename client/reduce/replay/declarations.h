/* Questions about a declaration that only a replay asks. */
#ifndef CLIENT_REDUCE_REPLAY_DECLARATIONS_H
#define CLIENT_REDUCE_REPLAY_DECLARATIONS_H

#include "client/reduce/source/cursors.h"

bool declaration_equal(CXCursor a, CXCursor b);
/* The array is of CXCursor. */
bool declaration_is_among(const GArray *cursors, CXCursor declaration);
/* Of a template's instance, which shows none of its own, these are the template's. */
GArray *declaration_members(CXCursor record);

bool declaration_is_system(CXCursor declaration);
/* Whether it is a function that has a `this`. */
bool declaration_has_this(CXCursor function);
/* Whether the source defines the variable, if only tentatively. */
bool declaration_is_defined(CXCursor variable);
/* Whether it is inside a function. */
bool declaration_is_local(CXCursor declaration);

/* These return names as code at the end of the file has to spell them, for g_free. */
char *declaration_full_name(CXCursor declaration);
char *declaration_type_name(CXType type);

#endif
