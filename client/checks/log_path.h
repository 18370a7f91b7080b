/* checks.o holds the path of its log in an array of CHECK_LOG_PATH_SIZE bytes, which begins with
 * the marker and is zero after it. The marker is nowhere else in the file. bisectctl copies the
 * object and overwrites the array with an absolute path and a zero. */
#ifndef CLIENT_CHECKS_LOG_PATH_H
#define CLIENT_CHECKS_LOG_PATH_H

#define CHECK_LOG_PATH_MARKER "bisectd-sightings-path-placeholder"
enum { CHECK_LOG_PATH_SIZE = 4096 };
/* Where the checks are compiled for one work tree, the path itself is given. */
#ifndef CHECK_LOG_PATH
#define CHECK_LOG_PATH CHECK_LOG_PATH_MARKER
#endif

/* Within the folder of sightings. */
#define CHECK_LOG_NAME "log"

/* The sanitizers report to files whose names begin with the log's path, this and a dot. */
#define CHECK_SANITIZER_LOG_SUFFIX ".sanitizer"

/* These give the sanitizers their options, in place of any that the program has. The object does
 * not do so itself, since a sanitizer that is the user's own must behave as usual. */
#define CHECK_ASAN_LINKER_FLAG "--defsym=__asan_default_options=bisect_check_asan_options"
#define CHECK_UBSAN_LINKER_FLAG "--defsym=__ubsan_default_options=bisect_check_ubsan_options"

#endif
