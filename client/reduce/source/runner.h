/* Writes a program that runs one function which needs no input. */
#ifndef CLIENT_REDUCE_SOURCE_RUNNER_H
#define CLIENT_REDUCE_SOURCE_RUNNER_H

#include "client/reduce/source/source.h"

/* What a `main` is called once another takes its place. */
#define RUNNER_OLD_MAIN "program_main"

/* A compiler treats `main` as run once and never called, and draws conclusions from seeing every
 * use of a name. A failure may need either, or the lack of either. */
typedef enum runner_form {
  RUNNER_CALL,
  /* The function becomes `main`, and its result is the exit status. */
  RUNNER_AS_MAIN,
  /* It is called through a volatile pointer, and what it shares with the rest stays visible. */
  RUNNER_HIDDEN_CALL,
  /* It becomes `main`, and its result is observed. */
  RUNNER_AS_OBSERVING_MAIN,
  /* A hidden call, after which the variables are observed too. */
  RUNNER_WITH_VARIABLES,
  RUNNER_FORMS,
} runner_form;

/* Whether it is `main`, or a plain function that uses none of its parameters. */
bool runner_needs_no_input(const parsed_source *source, CXCursor function);

/* Returns a candidate for g_free, or NULL if the form does not suit the function. What the source
 * does not define gets a definition that traps. */
char *runner_write(const parsed_source *source, CXCursor function, runner_form form);

#endif
