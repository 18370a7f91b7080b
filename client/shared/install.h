/* Where bisectd's other parts are, and this user's state. Paths are absolute, and for g_free. */
#ifndef CLIENT_SHARED_INSTALL_H
#define CLIENT_SHARED_INSTALL_H

#define PRELOAD_NAME "preload.so"

/* These are found from this program's own place, in a build tree or under a prefix that has moved.
 */
char *install_daemon(void);
char *install_wrapper(void);
char *install_reducer(void);
/* The folder with the preload library and the adapters. */
char *install_modules(void);
char *install_preload(void);
/* The object with the run-time checks. */
char *install_checks(void);

/* A path within $XDG_STATE_HOME/bisectd. */
char *install_state(const char *name);

/* $XDG_CACHE_HOME/bisectd. */
char *install_cache(void);

#endif
