/* How --good-compiler and --good-flags reach a work tree. They name what will be run, so they come
 * only from this user's command line or state folder. The daemon's copy is only compared. */
#ifndef CLIENT_CTL_TREE_TREE_BASELINE_H
#define CLIENT_CTL_TREE_TREE_BASELINE_H

#include "client/ctl/tree/tree.h"

/* Sets the two fields of `options` from the values on the command line, which may be NULL. */
bool tree_baseline_spell_options(char **compilers, char **flags, PB(Options) *options,
                                 GError **error);

/* `given` must be from the command line, and not from the daemon. Each fails if there is no such
 * compiler. The second gives the baseline to the tree, and the third keeps it for the session's
 * trees that are yet to be opened. */
bool tree_baseline_check(const PB(Options) *given, GError **error);
bool tree_baseline_set(work_tree *tree, const PB(Options) *given, GError **error);
bool tree_baseline_remember(const PB(Session) *session, const PB(Options) *given, GError **error);
void tree_baseline_forget(const PB(Session) *session);

/* For a session by hand. Sees to it that the tree has the session's baseline: that of `given` if
 * it has one, or else the tree's own, or else the one that was remembered. `given` may be NULL. */
bool tree_baseline_attach(work_tree *tree, const PB(Session) *session, const PB(Options) *given,
                          GError **error);

#endif
