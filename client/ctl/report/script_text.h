/* The parts that the scripts share which compile a project's preprocessed sources. A user's words
 * reach a script only as quoted words, never in a comment. */
#ifndef CLIENT_CTL_REPORT_SCRIPT_TEXT_H
#define CLIENT_CTL_REPORT_SCRIPT_TEXT_H

#include "client/ctl/diagnose/standalone.h"

/* Returns lines that set $compiler and $seconds. */
const char *script_settings(const standalone_compile *compile);

/* Returns a shell's test of $status and of the file `log`. It is true if the compiler hangs, or
 * crashes in the way that printed `output`. */
const char *script_failure_test(const standalone_compile *compile, const PB(Culprit) *culprit,
                                const char *output, const char *log);

/* Begins reproduce.sh. After this, `compile NAME ARGUMENT...` writes "$out/NAME" with that suffix,
 * and sets $status. `is_same_version` tests the compiler. */
GString *script_begin(const standalone_compile *compile, const PB(Culprit) *culprit,
                      const char *suffix);

/* Ends it after the bad compile, writes it, runs it, and returns whether it shows the failure.
 * `compare` is a command in $out that succeeds if good and bad are the same. */
bool script_finish(GString *script, const standalone_compile *compile, const PB(Culprit) *culprit,
                   const char *compare, const char *crash_output);

#endif
