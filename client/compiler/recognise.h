/* Tells what a program is without running it, whatever it is called: by the marks in its
 * executable, or else by what the wrapper has seen it do.
 *
 * `folder` is a work tree's state folder, or any other with a subfolder "compilers", where answers
 * are remembered. If it is NULL, the executable is read every time. */
#ifndef CLIENT_COMPILER_RECOGNISE_H
#define CLIENT_COMPILER_RECOGNISE_H

#include "client/compiler/tools.h"

/* The name in families.def of a compiler that is in no other family. */
#define ANY_CC "cc"

/* For any program of a build. A compiler's name alone does not make it one. */
tool_identity recognise_program(const char *path, const char *folder);

/* For a program that the user or distcc gives as a compiler. An executable that is in no other
 * family is any other cc. A script, a cache and the wrapper are TOOL_NONE. */
tool_identity recognise_given_compiler(const char *path, const char *folder);

/* How a program without marks came by an object, when it was given a source. */
typedef enum program_conduct {
  CONDUCT_UNKNOWN,
  /* It made the object itself. */
  CONDUCT_COMPILES,
  /* It started a compiler that the wrapper caught. */
  CONDUCT_LAUNCHES,
  /* The same, but only when it was given shims. */
  CONDUCT_NEEDS_SHIMS,
} program_conduct;

program_conduct recognise_conduct(const char *path, const char *folder);

/* Every trial must treat a program alike, so the first conduct to be noted stands. Returns it. */
program_conduct recognise_note_conduct(const char *path, const char *folder, program_conduct seen);

#endif
