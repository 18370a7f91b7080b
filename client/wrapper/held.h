/* Compiles and links that are held: built as the session's baseline is, with the good compiler or
 * the good flags. They open no pipeline. Arrays of arguments are as in arguments.h. */
#ifndef CLIENT_WRAPPER_HELD_H
#define CLIENT_WRAPPER_HELD_H

#include "client/job/call.h"

/* Set for all that the driver of a held link starts. Of those, only a linker is a job. */
#define ENV_HELD_LINK "BISECT_HELD_LINK"

/* Returns the session's baseline, or one that changes nothing if the call's driver makes the tools
 * of a cross build. */
const Tree__Baseline *held_baseline(const tool_call *self);

/* Returns the baseline's form of a driver's command, with warnings off. Its first word is the path
 * to run. Fails the job if there is none. */
GPtrArray *held_arguments(const tool_call *self, const GPtrArray *arguments);

/* Returns a compile's arguments without its precompiled headers. `key` is its job's. */
GPtrArray *held_without_precompiled(const tool_call *self, const command *compile, const char *key);

/* Returns the words at the start of such a command that name the compiler. */
GPtrArray *held_driver(const tool_call *self, const GPtrArray *spelled);

/* Adds what changes when the baseline or its driver does. */
void held_digest(const tool_call *self, const GPtrArray *spelled, digest *sum);

/* These run what held_arguments gave, and return the wait status. A compile is no job of its own,
 * and is traced if that was asked for. If the good compiler rejects a flag, a note says which. */
int held_run_compile(const tool_call *self, const GPtrArray *spelled, const char *source);
int held_run_link(const tool_call *self, const GPtrArray *spelled, const char *output);

/* As held_run_compile, for any driver, where a failure is nothing to report. */
int held_run_silently(const tool_call *self, const GPtrArray *spelled);

/* Fails the job if a compile that succeeded has not written its output, since an object of the
 * build's own would then pass for the baseline's. `before` is NULL if there was no such file. */
void held_check_output(const GPtrArray *spelled, const char *output, const Tree__Stamp *before);

#endif
