/* The variables by which bisectctl, the preload library and the wrapper tell one another what to
 * do. */
#ifndef CLIENT_SHARED_PRELOAD_VARIABLES_H
#define CLIENT_SHARED_PRELOAD_VARIABLES_H

/* The wrapper's path. */
#define ENV_WRAPPER "BISECT_WRAPPER"
/* The id of the process that the wrapper has already dealt with. If a space and a path follow, that
 * holds only for that program, which may yet turn into a compiler. */
#define ENV_WRAPPED "BISECT_WRAPPED"
/* The file in which the wrapper notes what it catches, for a wrapper that watches an ancestor. */
#define ENV_CAUGHT "BISECT_CAUGHT"
/* Set for all that a script named configure starts. */
#define ENV_CONFIGURE "BISECT_CONFIGURE"
/* Set for a test: when the census began, in nanoseconds. A later program is under test. */
#define ENV_BUILT_SINCE "BISECT_BUILT_SINCE"
/* Set for the wrapper when bisectctl runs one compile by itself: its Compiler in base64, a colon,
 * and the work tree's state folder. */
#define ENV_ALONE "BISECT_ALONE"

/* Without this in ASAN_OPTIONS, ASan refuses to start behind the preload library. */
#define ASAN_LINK_OPTION "verify_asan_link_order=0"

/* These turn off the caches of SCons and waf. waf's has no switch, but takes a folder that it
 * cannot use for an empty one. */
#define ENV_SCONS "SCONSFLAGS"
#define SCONS_NO_CACHE "--cache-disable"
#define ENV_WAF_CACHE "WAFCACHE"
#define WAF_NO_CACHE "/dev/null"

#endif
