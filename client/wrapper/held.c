#include "client/wrapper/held.h"

#include <libiberty/libiberty.h>
#include <unistd.h>

#include "client/compiler/baseline.h"
#include "client/compiler/precompiled.h"
#include "client/compiler/recognise.h"
#include "client/shared/held_notes.h"
#include "client/shared/inputs.h"
#include "client/wrapper/toolchains.h"
#include "client/wrapper/trace.h"
#include "lib/common/variables.h"

enum { MAX_COMMAND_BYTES = 128 << 10 };

const Tree__Baseline *held_baseline(const tool_call *self) {
  static const Tree__Baseline unchanged = TREE__BASELINE__INIT;
  return toolchains_is_other(self) ? &unchanged : self->current.trial->baseline;
}

GPtrArray *held_arguments(const tool_call *self, const GPtrArray *arguments) {
  GError *error = NULL;
  g_autofree char *program = path_absolute(self->program);
  GPtrArray *spelled = baseline_spell(held_baseline(self), program, arguments, &error);
  if (!spelled)
    call_fail(error);
  /* Unlike -Wno-error, this also prevails over -Werror=NAME and over a pragma. */
  arguments_add(spelled, "-w", NULL);
  return spelled;
}

GPtrArray *held_without_precompiled(const tool_call *self, const command *compile,
                                    const char *key) {
  AUTO_MESSAGE Tree__Inputs *inputs = inputs_load(self->folder, key);
  g_autofree char *here = g_get_current_dir();
  return precompiled_avoid(self->program, here, compile, inputs);
}

GPtrArray *held_driver(const tool_call *self, const GPtrArray *spelled) {
  GPtrArray *driver = arguments_copy((char **)spelled->pdata);
  g_ptr_array_set_size(driver, MAX((int)held_baseline(self)->n_compiler, 1));
  return driver;
}

void held_digest(const tool_call *self, const GPtrArray *spelled, digest *sum) {
  g_autoptr(GBytes) packed = message_pack(self->current.trial->baseline);
  digest_add(sum, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
  g_autoptr(GPtrArray) driver = held_driver(self, spelled);
  for (guint i = 0; i < driver->len; i++)
    file_digest_identity(driver->pdata[i], sum);
}

/* ---- Flags that the good compiler rejects ---- */

typedef struct rejection {
  const GPtrArray *spelled;
  /* Both are NULL until a message names a flag. */
  const char *flag;
  char *message;
} rejection;

static bool has_word(const char *line, const char *word) {
  for (const char *at = line; *word && (at = strstr(at, word)); at++) {
    char next = at[strlen(word)];
    bool begins = at == line || !(g_ascii_isalnum(at[-1]) || strchr("-_./", at[-1]));
    if (begins && !g_ascii_isalnum(next) && (!next || !strchr("-_=+/", next)))
      return true;
  }
  return false;
}

/* Some messages have only the value, as in "unknown target CPU 'znver9'". */
static const char *find_named_flag(const GPtrArray *spelled, const char *line, bool by_value) {
  for (guint i = spelled->len; i-- > 1;) {
    const char *flag = spelled->pdata[i];
    const char *value = strpbrk(flag, "=,");
    if (flag[0] != '-' || strlen(flag) <= strlen("-c") || (by_value && !value))
      continue;
    if (has_word(line, by_value ? value + 1 : flag))
      return flag;
  }
  return NULL;
}

/* A call_line_fn. A complaint about the command has no place in a source. */
static bool look_for_rejection(bytes text, void *data) {
  rejection *found = data;
  g_autofree char *line = g_strchomp(bytes_to_text(text));
  if (found->flag ||
      !g_regex_match_simple("^(?!\\s|.*:[0-9]+:|.*warning:).*(unrecogni[sz]ed|unknown|unsupported|"
                            "invalid|bad value|not (supported|allowed|compatible|valid)|"
                            "does not support|missing argument|should be)",
                            line, G_REGEX_RAW | G_REGEX_CASELESS, 0))
    return false;
  /* What follows may suggest another flag. */
  g_autofree char *complaint = g_strndup(line, strcspn(line, ";"));
  found->flag = find_named_flag(found->spelled, complaint, false)
                    ?: find_named_flag(found->spelled, complaint, true);
  if (found->flag)
    found->message = g_steal_pointer(&line);
  return false;
}

static bool is_among(const bytes *words, size_t count, const char *word) {
  for (size_t i = 0; i < count; i++)
    if (bytes_equal(words[i], bytes_of(word)))
      return true;
  return false;
}

static void note_rejection(const tool_call *self, const rejection *found, const char *file) {
  const Tree__Baseline *baseline = held_baseline(self);
  const char *origin = "of the build";
  const char *advice = "Take it out of the build, or choose a good compiler that knows it";
  if (is_among(baseline->flags, baseline->n_flags, found->flag)) {
    origin = "of --good-flags";
    advice = "Correct --good-flags";
  } else if (is_among(baseline->compiler, baseline->n_compiler, found->flag)) {
    origin = "of --good-compiler";
    advice = "Correct --good-compiler";
  } else if (!baseline->n_compiler) {
    advice = "It does not go with --good-flags, so change those";
  }
  g_autofree char *path = path_absolute(file);
  g_autofree char *shown = path_relative(path, self->root);
  g_autoptr(GPtrArray) driver = held_driver(self, found->spelled);
  g_autofree char *name = arguments_quote(driver);
  g_autofree char *text =
      g_strdup_printf("the %scompiler %s rejects the flag %s %s, for %s. %s.\n  %s",
                      baseline->n_compiler ? "good " : "", name, found->flag, origin, shown, advice,
                      found->message);
  held_notes_add(self->folder, HELD_NOTE_REJECTION, text);
}

/* ---- Running ---- */

/* The build may have needed its response files. The words that name the compiler stay. */
static GPtrArray *fit_command_line(const tool_call *self, const GPtrArray *spelled,
                                   const char *path) {
  GPtrArray *arguments = arguments_copy((char **)spelled->pdata);
  size_t size = 0;
  for (guint i = 0; i < spelled->len; i++)
    size += strlen(spelled->pdata[i]) + 1;
  FILE *file = size > MAX_COMMAND_BYTES ? fopen(path, "we") : NULL;
  if (!file)
    return arguments;
  guint kept = MAX((guint)held_baseline(self)->n_compiler, 1) + 1;
  bool written = writeargv((char **)spelled->pdata + kept, file) == 0;
  if (fclose(file) == 0 && written) {
    g_ptr_array_set_size(arguments, (int)kept);
    g_ptr_array_add(arguments, g_strconcat("@", path, NULL));
  }
  return arguments;
}

/* Without a `file` to speak of, it is silent. */
static int run(const tool_call *self, const GPtrArray *spelled, const char *file) {
  tool_call good = *self;
  good.program = spelled->pdata[0];
  good.tool_name = NULL;
  g_autofree char *path = g_strdup_printf("%s/scratch/%d.rsp", self->folder, (int)getpid());
  g_autoptr(GPtrArray) arguments = fit_command_line(self, spelled, path);
  rejection found = {.spelled = spelled};
  char **argv = (char **)arguments->pdata;
  int status = file ? call_run_filtered(&good, argv, look_for_rejection, &found)
                    : call_run_silently(&good, argv);
  unlink(path);
  if (status != 0 && found.flag)
    note_rejection(self, &found, file);
  g_free(found.message);
  return status;
}

int held_run_compile(const tool_call *self, const GPtrArray *spelled, const char *source) {
  g_autofree char *trial_file = g_strdup(getenv(ENV_TRIAL_FILE));
  setenv(ENV_JOB, "held", 1);
  /* What a script or a cache writes is no part of the compile. So the wrapper meets the compiler
   * that it starts, as one within a job, and the trace begins there. */
  if (recognise_given_compiler(spelled->pdata[0], self->folder).kind != TOOL_NONE) {
    trace_join(self->current.trial->modules);
    setenv(ENV_TRIAL_FILE, "", 1);
  }
  int status = run(self, spelled, source);
  unsetenv(ENV_JOB);
  setenv(ENV_TRIAL_FILE, trial_file, 1);
  return status;
}

int held_run_silently(const tool_call *self, const GPtrArray *spelled) {
  return held_run_compile(self, spelled, NULL);
}

int held_run_link(const tool_call *self, const GPtrArray *spelled, const char *output) {
  setenv(ENV_HELD_LINK, "1", 1);
  return run(self, spelled, output);
}

void held_check_output(const GPtrArray *spelled, const char *output, const Tree__Stamp *before) {
  Tree__Stamp after;
  bool is_file = file_stamp(output, &after);
  if (is_file ? !stamp_equal(before, &after) : g_file_test(output, G_FILE_TEST_EXISTS))
    return;
  GError *error = NULL;
  error_set(&error,
            "the baseline's compiler %s did not write %s; check --good-compiler and --good-flags",
            (const char *)spelled->pdata[0], output);
  call_fail(error);
}
