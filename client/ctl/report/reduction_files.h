/* The files of a reduction. Its reproduce.sh compiles and runs the program, so it can tell whether
 * any compiler has the bug. */
#ifndef CLIENT_CTL_REPORT_REDUCTION_FILES_H
#define CLIENT_CTL_REPORT_REDUCTION_FILES_H

#include "client/ctl/report/reduction.h"

/* The statuses of every reproduce.sh. Its last line says the same in a sentence. */
enum { SCRIPT_SHOWS = 0, SCRIPT_DOES_NOT_SHOW = 1, SCRIPT_CANNOT_TELL = 2 };

/* Puts its files into the draft, and reproduce.sh unless it needs the project. */
void reduction_write(const reduction *self, bundle_draft *draft, const session_answer *answer);

/* Keeps it in the draft's work tree. Then puts those files into the user's folder, less any secret,
 * and leaves the other files of a bundle there as they are. */
bool reduction_publish(const reduction *self, bundle_draft *draft, const char *folder,
                       GError **error);

/* Returns the flags with which the program exits with 0. */
const char *reduction_reference_flags(const reduction *reduced, bundle_draft *draft);
/* Returns what follows the flags in a command that shows the failure, up to any -o. */
const char *reduction_input(const reduction *reduced, bundle_draft *draft,
                            const session_answer *answer);

#endif
