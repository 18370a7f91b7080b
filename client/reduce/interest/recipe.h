/* The test of interest as data: ways to build a candidate, and what must come of each. It goes into
 * a file for bisect-interest, which C-Vise starts for every try. */
#ifndef CLIENT_REDUCE_INTEREST_RECIPE_H
#define CLIENT_REDUCE_INTEREST_RECIPE_H

#include "client/shared/files.h"

/* What the commands of a check write, in the folder where they run. */
#define RECIPE_OBJECT "candidate.o"
#define RECIPE_PROGRAM "program"
#define RECIPE_SIGHTINGS "sightings"

typedef enum recipe_expectation {
  /* The program exits with 0, and what it observes is the right result. */
  EXPECT_REFERENCE,
  EXPECT_WRONG,
  EXPECT_RIGHT,
  /* It breaks just the check's `promises`, whatever its result. */
  EXPECT_PROMISES,
  /* These three run no program. */
  EXPECT_BUILD,
  EXPECT_CRASH,
  EXPECT_HANG,
} recipe_expectation;

/* It owns its members. No vector is NULL, but any may be empty. */
typedef struct recipe_check {
  /* Such as "with clang 19 at -O0". It tells the check from the others. */
  char *way;
  recipe_expectation expectation;
  char **compile, **link;
  /* NAME=VALUE, for those two commands and for the program. */
  char **tool_variables, **program_variables;
  uint64_t compile_limit_ms, run_limit_ms;
  /* A bit for each Promise that must be seen broken. No other may be. */
  uint64_t promises;
  /* With EXPECT_WRONG: a bit for each sandbox_ending that counts as the failure. */
  uint64_t endings;
  /* With a crash or a hang: texts that the compiler must print. */
  char **signatures;
} recipe_check;

typedef struct interest_recipe {
  char *file_name;
  /* Of recipe_check, in the order in which they are made. */
  GPtrArray *checks;
  /* Of strings: the names of the warnings that the first candidate had. */
  GPtrArray *tolerated;
} interest_recipe;

recipe_check *recipe_check_new(const char *way, recipe_expectation expectation);
void recipe_check_free(recipe_check *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recipe_check, recipe_check_free)
bool recipe_check_runs(const recipe_check *self);
void recipe_check_drop_link(recipe_check *self);

/* Appends a copy of `word` to a vector. */
void recipe_append(char ***words, const char *word);
/* Removes the words in which a regular expression is found. */
void recipe_remove(char **words, const char *pattern);

interest_recipe *recipe_new(const char *file_name);
interest_recipe *recipe_copy(const interest_recipe *self);
void recipe_free(interest_recipe *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(interest_recipe, recipe_free)

/* Returns the first check that expects the failure, or NULL. */
recipe_check *recipe_failure(const interest_recipe *self);

bool recipe_save(const interest_recipe *self, const char *path, GError **error);
interest_recipe *recipe_load(const char *path, GError **error);

#endif
