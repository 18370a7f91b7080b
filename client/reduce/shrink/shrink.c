#include "client/reduce/shrink/shrink.h"

#include <inttypes.h>
#include <stdio.h>

#include "client/ctl/base/capture.h"
#include "client/ctl/base/cli.h"
#include "client/ctl/compare/tokens.h"
#include "client/ctl/tree/environment.h"
#include "client/reduce/interest/memo.h"
#include "client/reduce/shrink/rounds.h"
#include "client/shared/arguments.h"

/* The finished program has two lines more, and perhaps a few for its checks. */
enum { SHORT_ENOUGH = 44 };
/* The rounds are repeated only if they have taken off this much. */
enum { WORTHWHILE_PERCENT = 25, WORTHWHILE_IF_LONG_PERCENT = 2 };
enum { LOOK_EVERY_US = G_USEC_PER_SEC, LOG_EVERY_US = 10 * G_USEC_PER_SEC };

typedef struct text_size {
  unsigned lines;
  size_t letters;
} text_size;

typedef struct shrinker {
  const reduce_subject *subject;
  interest_test *test;
  shrink_progress_fn *improved;
  void *data;
  const char *cvise, *folder, *path;
  /* The latest text that C-Vise has come to, formatted, and the same without its layout. */
  char *current, *stripped;
  text_size size, best;
  int64_t began_us, looked_us, logged_us;
} shrinker;

static void shrinker_clear(shrinker *self) {
  g_free(self->current);
  g_free(self->stripped);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shrinker, shrinker_clear)

/* ---- Following C-Vise ---- */

static void set_current(shrinker *self, const char *text) {
  shrinker_clear(self);
  self->current = interest_format(self->test, text);
  self->stripped = memo_strip_layout(text);
  self->size =
      (text_size){.lines = (unsigned)tokens_count_lines(self->current, strlen(self->current)),
                  .letters = strlen(self->stripped)};
}

static bool is_smaller(text_size a, text_size b) {
  return a.lines != b.lines ? a.lines < b.lines : a.letters < b.letters;
}

/* C-Vise writes its file in place, so only a text that the test has taken is whole. */
static void look(shrinker *self) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(self->path, &text, NULL, NULL) || !interest_has_taken(self->test, text))
    return;
  g_autofree char *stripped = memo_strip_layout(text);
  if (g_str_equal(stripped, self->stripped))
    return;
  set_current(self, text);
  /* An interrupt stops the formatter too, and the lines are then not those that a person sees. */
  if (process_check(NULL) ? is_smaller(self->size, self->best)
                          : self->size.letters < self->best.letters) {
    self->best = self->size;
    self->improved(self->current, self->data);
  }
}

static void show_progress(shrinker *self) {
  int64_t now_us = g_get_monotonic_time();
  g_autofree char *time = progress_describe_time(now_us - self->began_us);
  g_autofree char *words = g_strdup_printf("shrinking: %u lines, %" PRIu64 " tries, %s",
                                           self->best.lines, interest_tries(self->test), time);
  if (cli_is_terminal()) {
    cli_clear_line();
    fputs(words, stderr);
  } else if (now_us - self->logged_us >= LOG_EVERY_US) {
    self->logged_us = now_us;
    cli_remark("%s", words);
  }
}

static bool tick(void *context, GError **error) {
  shrinker *self = context;
  if (!subject_may_go_on(self->subject))
    return error_set(error, "the time is up");
  if (g_get_monotonic_time() - self->looked_us >= LOOK_EVERY_US) {
    look(self);
    self->looked_us = g_get_monotonic_time();
  }
  show_progress(self);
  return true;
}

/* ---- Rounds ---- */

static GPtrArray *cvise_arguments(const shrinker *self, const char *group, const char *program) {
  GPtrArray *arguments = arguments_copy(
      (char *[]){(char *)self->cvise, "--tidy", "--shaddap", "--skip-key-off", NULL});
  arguments_add(arguments, "--n", draft_printf(self->subject->draft, "%u", g_get_num_processors()));
  arguments_add(arguments, "--pass-group-file", group);
  /* Otherwise some passes parse the file once for each standard. */
  arguments_add(arguments, "--clang-delta-std", "c++20");
  arguments_add(arguments, program, interest_file_name(self->test));
  return arguments;
}

static bool run_cvise(shrinker *self, const GPtrArray *arguments, GError **error) {
  const char *log_path = draft_scratch(self->subject->draft, ".log");
  g_auto(GStrv) environment = g_environ_setenv(environment_outside(), "TMPDIR", self->folder, TRUE);
  process_result ran;
  bool has_ended = process_run(&(process_spec){.program = self->cvise,
                                               .arguments = arguments,
                                               .folder = self->folder,
                                               .environment = environment,
                                               .log_path = log_path,
                                               .tick = tick,
                                               .context = self},
                               &ran, error);
  look(self);
  if (!has_ended || !process_failed(&ran))
    return has_ended;
  error_set(error, "cvise failed");
  capture_quote(log_path, error);
  return false;
}

static bool run_round(shrinker *self, shrink_round round, GError **error) {
  g_autofree char *text = rounds_prepare(round, self->current);
  if (!text)
    return true;
  const char *program = interest_program(self->test, self->current, error);
  if (!program)
    return false;
  if (!interest_has_taken(self->test, text))
    return true;
  g_autofree char *passes = rounds_pass_group(round, text);
  const char *group = draft_scratch(self->subject->draft, ".json");
  g_autoptr(GPtrArray) arguments = cvise_arguments(self, group, program);
  return file_write(group, bytes_of(passes), false, error) &&
         file_write(self->path, bytes_of(text), false, error) && run_cvise(self, arguments, error);
}

static bool is_short(const shrinker *self) { return self->size.lines <= SHORT_ENOUGH; }

static bool has_gained(const shrinker *self, text_size before) {
  unsigned percent = is_short(self) ? WORTHWHILE_PERCENT : WORTHWHILE_IF_LONG_PERCENT;
  return self->size.letters * 100 <= before.letters * (100 - percent);
}

static bool drop_calls(shrinker *self, GError **error) {
  while (!is_short(self)) {
    text_size before = self->size;
    if (!run_round(self, ROUND_CALLS, error))
      return false;
    if (!has_gained(self, before))
      break;
  }
  return true;
}

/* What costs readability or much time runs only while the program is too long, and only once the
 * other rounds gain little. */
static bool run_rounds(shrinker *self, GError **error) {
  if (!drop_calls(self, error))
    return false;
  for (;;) {
    text_size before = self->size;
    for (shrink_round round = ROUND_STATEMENTS; round <= ROUND_TIDY; round++)
      if (!run_round(self, round, error))
        return false;
    if (has_gained(self, before))
      continue;
    if (is_short(self))
      return true;
    before = self->size;
    for (shrink_round drastic = ROUND_RESTRUCTURE; !has_gained(self, before); drastic++) {
      if (drastic > ROUND_TOKENS)
        return true;
      if (!run_round(self, drastic, error))
        return false;
    }
  }
}

bool shrink_candidate(const reduce_subject *subject, interest_test *test, const char *candidate,
                      shrink_progress_fn *improved, void *data, GError **error) {
  bundle_draft *draft = subject->draft;
  int64_t now_us = g_get_monotonic_time();
  g_auto(shrinker) self = {.subject = subject,
                           .test = test,
                           .improved = improved,
                           .data = data,
                           .cvise = draft_keep(draft, g_find_program_in_path("cvise")),
                           .folder = draft_scratch(draft, ""),
                           .began_us = now_us,
                           .logged_us = now_us};
  if (!subject_may_go_on(subject))
    return true;
  if (!self.cvise)
    return error_set(error, "that needs C-Vise; install the package cvise");
  self.path = draft_printf(draft, "%s/%s", self.folder, interest_file_name(test));
  g_mkdir_with_parents(self.folder, 0700);
  set_current(&self, candidate);
  self.best = self.size;
  g_autoptr(GError) failure = NULL;
  bool has_ended = run_rounds(&self, &failure);
  cli_clear_line();
  if (has_ended || !subject_may_go_on(subject))
    return true;
  g_propagate_error(error, g_steal_pointer(&failure));
  return false;
}
