/* The files of a reduction. Its reproduce.sh compiles and runs the program, so it can tell whether
 * any compiler has the bug. */
#ifndef CLIENT_CTL_REPORT_REDUCTION_FILES_H
#define CLIENT_CTL_REPORT_REDUCTION_FILES_H

#include "client/ctl/report/reduction.h"

/* Puts its files into the draft, and reproduce.sh unless it needs the project. */
void reduction_write(const reduction *self, bundle_draft *draft, const session_answer *answer);

/* Keeps it in the draft's work tree. Then puts those files into the user's folder, less any secret,
 * and leaves the other files of a bundle there as they are. */
bool reduction_publish(const reduction *self, bundle_draft *draft, const char *folder,
                       GError **error);

typedef enum script_status { SCRIPT_SHOWS, SCRIPT_DOES_NOT_SHOW, SCRIPT_CANNOT_TELL } script_status;

typedef struct script_run {
  script_status status;
  /* The script's last line, which is a sentence, and all that it printed. */
  const char *verdict, *output;
} script_run;

/* Runs the script that reduction_write has put into the draft. Either string may be empty. */
script_run reduction_try(bundle_draft *draft, const char *compiler, const char *extra_flags);

/* Returns the flags with which the program exits with 0. */
const char *reduction_reference_flags(const reduction *reduced, bundle_draft *draft);
/* Returns what follows the flags in a command that shows the failure, up to any -o. */
const char *reduction_input(const reduction *reduced, bundle_draft *draft,
                            const session_answer *answer);

#endif
