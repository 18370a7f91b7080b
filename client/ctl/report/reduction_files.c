#include "client/ctl/report/reduction_files.h"

#include <inttypes.h>

#include "client/compiler/stock_flags.h"
#include "client/ctl/result/result.h"

/* ---- The script ---- */

/* A user's words reach the script only as quoted words, never in a comment. */
static const char heading[] =
    "#!/bin/sh\n"
    "# Tries the reduced program with the stock compiler, or with the one that COMPILER names.\n"
    "# Exits with 0 if the failure shows, 1 if it does not, and 2 if it cannot tell.\n"
    "# EXTRA_FLAGS are added to those with which it fails.\n"
    "here=$(cd -- \"$(dirname -- \"$0\")\" && pwd) || exit 2\n"
    "out=$(mktemp -d) || exit 2\n"
    "trap 'rm -rf \"$out\"' EXIT\n"
    "trap 'exit 2' HUP INT TERM\n";

static const char functions[] =
    "case $compiler in /*) ;; */*) compiler=$PWD/$compiler ;; esac\n"
    "cp -- \"$here/$source\" \"$out\" && cd \"$out\" || exit 2\n"
    "export LLVM_DISABLE_SYMBOLIZATION=1 ASAN_OPTIONS=detect_leaks=0 TMPDIR=\"$out\"\n"
    "flags= left_out=\n"
    "\n"
    "finish() {\n"
    "  printf '%s\\n' \"$2${left_out:+ Flags that it does not take were left out:$left_out}\"\n"
    "  exit \"$1\"\n"
    "}\n"
    "\n"
    "# Takes seconds and a command, and sets $status. The command's output goes to the file log.\n"
    "limited() {\n"
    "  (\n"
    "    ulimit -c 0\n"
    "    ulimit -f 2000000\n"
    "    case $flags in *-fsanitize=*) ;; *) ulimit -v 8000000 ;; esac\n"
    "    timeout -k 5 \"$@\"\n"
    "    exit\n"
    "  ) </dev/null >log 2>&1\n"
    "  status=$?\n"
    "  return \"$status\"\n"
    "}\n"
    "\n"
    "takes() {\n"
    "  echo 'int probe;' >\"probe-$source\"\n"
    "  eval \"limited 60 \\\"\\$compiler\\\" $1 -w -S probe-$source\"\n"
    "}\n"
    "\n"
    "# Sets $flags to those of its arguments that the compiler takes.\n"
    "choose() {\n"
    "  flags=\" $*\" left_out=\n"
    "  if [ \"$compiler\" = \"$original\" ] || takes \"$flags\"; then return; fi\n"
    "  flags=\n"
    "  for flag; do\n"
    "    if takes \"$flags $flag\"; then flags=\"$flags $flag\"; else left_out=\"$left_out "
    "$flag\"; fi\n"
    "  done\n"
    "}\n"
    "\n"
    "compile() {\n"
    "  printf '$ %s\\n' \"$compiler$flags $*\"\n"
    "  eval \"limited \\\"\\$seconds\\\" \\\"\\$compiler\\\" $flags \\\"\\$@\\\"\" || head -n 60 "
    "log\n"
    "  return \"$status\"\n"
    "}\n"
    "\n";

static const char run_function[] =
    "run() {\n"
    "  printf '$ %s\\n' \"./$1\"\n"
    "  limited \"${TIMEOUT_SECONDS:-10}\" \"./$1\"\n"
    "  head -n 20 log\n"
    "  if [ \"$status\" = 124 ]; then\n"
    "    outcome='never ends'\n"
    "  elif [ \"$status\" -gt 128 ] && signal=$(kill -l \"$status\" 2>/dev/null); then\n"
    "    outcome=\"dies of SIG$signal\"\n"
    "  else\n"
    "    outcome=\"exits with $status\"\n"
    "  fi\n"
    "  return \"$status\"\n"
    "}\n"
    "\n";

/* Compilers also trap with an illegal instruction, so the processor that has shown the failure is
 * believed. */
static const char other_processor[] =
    "[ \"$status\" = 132 ] && [ \"$(processor)\" != \"$original_processor\" ] &&\n"
    "  finish 2 'Cannot tell: this processor may lack an instruction that the flags allow.'\n";
#define PROCESSOR "grep -E -m 1 '^(flags|Features|isa)' /proc/cpuinfo 2>/dev/null | cksum"

static const char check_compiler[] =
    "limited 60 \"$compiler\" --version || finish 2 \"Cannot tell: $compiler does not run.\"\n"
    "head -n 1 log\n";

static bool takes_next_word(const char *word) {
  return g_str_equal(word, "-mllvm") || g_str_has_prefix(word, "-X");
}

/* Returns each flag with its values as one word, which a compiler takes or refuses as a whole. */
static const char *group_flags(bundle_draft *draft, const char *flags) {
  g_auto(GStrv) words = flags_split(flags);
  GString *groups = g_string_new(NULL);
  for (char **word = words; *word;) {
    const char *first = *word;
    const char *group = draft_quote(draft, first);
    for (word++; *word && (**word != '-' || takes_next_word(word[-1]) ||
                           (g_str_equal(*word, "-Xclang") && g_str_equal(first, *word)));
         word++)
      group = draft_printf(draft, "%s %s", group, draft_quote(draft, *word));
    g_string_append_printf(groups, " %s", draft_quote(draft, group));
  }
  return draft_keep(draft, g_string_free(groups, FALSE));
}

const char *reduction_reference_flags(const reduction *reduced, bundle_draft *draft) {
  return reduced->reference_flags ?: draft_printf(draft, "%s -O0", reduced->flags);
}

static bool is_linked(const reduction *reduced, const session_answer *answer) {
  return reduced->failure == REDUCTION_RUNS_WRONG ||
         (answer->step && answer->step->pipeline->stage == PB_(STAGE__STAGE_LINK));
}

const char *reduction_input(const reduction *reduced, bundle_draft *draft,
                            const session_answer *answer) {
  if (!is_linked(reduced, answer))
    return draft_printf(draft, "-c %s", reduced->name);
  return draft_printf(draft, "%s%s%s", reduced->name, *reduced->libraries ? " " : "",
                      reduced->libraries);
}

static void add_settings(GString *script, const reduction *reduced, bundle_draft *draft) {
  /* A sound compiler needs far less for a reduced program. */
  enum { HANG_SECONDS = 10 };
  uint64_t seconds = (driver_limits(draft->work).timeout_ms + 999) / 1000;
  if (reduced->failure == REDUCTION_HANGS_COMPILER)
    seconds = MIN(seconds ?: HANG_SECONDS, HANG_SECONDS);
  g_string_append_printf(script,
                         "source=%s\n"
                         "original=%s\n"
                         "compiler=${COMPILER:-$original}\n"
                         "seconds=${TIMEOUT_SECONDS:-%" PRIu64 "}\n",
                         reduced->name, draft_quote(draft, reduced->compiler), seconds);
}

static void add_runs(GString *script, const reduction *reduced, bundle_draft *draft,
                     const session_answer *answer) {
  const char *input = reduction_input(reduced, draft, answer);
  if (g_str_has_suffix(reduced->name, ".cc")) {
    g_string_append(
        script, "case ${compiler##*/} in *++*) runtime= ;; *) runtime='-lstdc++ -lm' ;; esac\n");
    input = draft_printf(draft, "%s $runtime", input);
  }
  bool has_target_flags = g_regex_match_simple("(^| )-m(?!llvm)", reduced->flags, G_REGEX_RAW, 0);
  program_run processor;
  if (has_target_flags && draft_shell(draft, PROCESSOR, &processor))
    g_string_append_printf(script, "processor() { " PROCESSOR "; }\noriginal_processor=%s\n",
                           draft_quote(draft, draft_match(draft, "(.*)", processor.output) ?: ""));
  bool is_own = answer_clears_compiler(answer);
  const char *good_way = reduced->reference_flags ? "with the cure" : "unoptimized";
  g_string_append_printf(
      script,
      "choose%s\n"
      "flags=$flags${EXTRA_FLAGS:+ $EXTRA_FLAGS}\n"
      "compile %s -o good || finish 2 'Cannot tell: the program does not compile.'\n"
      "run good || finish 2 \"Cannot tell: the program $outcome even %s.\"\n"
      "choose%s\n"
      "flags=$flags${EXTRA_FLAGS:+ $EXTRA_FLAGS}\n"
      "compile %s -o bad || finish 2 'Cannot tell: the program compiles only %s.'\n"
      "run bad && finish 1 '%s: the program exits with 0.'\n"
      "%sfinish 0 \"%s: the program $outcome, and %s it exits with 0.\"\n",
      group_flags(draft, reduction_reference_flags(reduced, draft)), input, good_way,
      group_flags(draft, reduced->flags), input, good_way,
      is_own ? "The failure does not show" : "This compiler does not show the bug",
      has_target_flags ? other_processor : "",
      is_own ? "The failure shows" : "This compiler has the bug", good_way);
}

static void add_compile(GString *script, const reduction *reduced, bundle_draft *draft,
                        const session_answer *answer) {
  g_string_append_printf(
      script,
      "choose%s\n"
      "compile %s -o bad &&\n"
      "  finish 1 'This compiler does not show the bug: the program compiles.'\n",
      group_flags(draft, reduced->flags), reduction_input(reduced, draft, answer));
  if (reduced->failure == REDUCTION_HANGS_COMPILER) {
    g_string_append(script, "[ \"$status\" = 124 ] &&\n"
                            "  finish 0 \"This compiler has the bug: it has not ended after "
                            "$seconds s.\"\n");
  } else {
    const char *test = reduced->crash_signature
                           ? draft_printf(draft, "grep -aqF -e %s log",
                                          draft_quote(draft, reduced->crash_signature))
                           : "[ \"$status\" -gt 128 ]";
    g_string_append_printf(
        script,
        "%s && finish 0 'This compiler has the bug: it crashes.'\n"
        "grep -aqE 'internal compiler error|Stack dump|error in backend|LLVM ERROR' log &&\n"
        "  finish 2 'Cannot tell: the compiler crashes, but with another message.'\n",
        test);
  }
  g_string_append(script, "finish 2 'Cannot tell: the program does not compile.'\n");
}

static void write_script(const reduction *reduced, bundle_draft *draft,
                         const session_answer *answer) {
  bool runs = reduced->failure == REDUCTION_RUNS_WRONG;
  g_autoptr(GString) script = g_string_new(heading);
  add_settings(script, reduced, draft);
  g_string_append_printf(script, "%s%s%s", functions, runs ? run_function : "", check_compiler);
  if (runs)
    add_runs(script, reduced, draft, answer);
  else
    add_compile(script, reduced, draft, answer);
  draft_write(draft, "reproduce.sh", script->str);
}

script_run reduction_try(bundle_draft *draft, const char *compiler, const char *extra_flags) {
  program_run result;
  draft_shell(draft,
              draft_printf(draft, "COMPILER=%s EXTRA_FLAGS=%s sh ./reproduce.sh",
                           draft_quote(draft, compiler), draft_quote(draft, extra_flags)),
              &result);
  draft->compiles += 2;
  const char *last = draft_match(draft, "^(.+)\\n\\z", result.output);
  bool has_ended = last && !result.ran.timed_out && result.ran.status <= SCRIPT_CANNOT_TELL;
  return (script_run){.status = has_ended ? (script_status)result.ran.status : SCRIPT_CANNOT_TELL,
                      .verdict = has_ended ? last : "Cannot tell: the script did not end.",
                      .output = result.output};
}

/* ---- The files ---- */

void reduction_write(const reduction *self, bundle_draft *draft, const session_answer *answer) {
  draft->parts |= OUTPUT_REDUCTION;
  draft_write(draft, self->name, self->text);
  if (self->ir)
    draft_write(draft, "reduced.ll", self->ir);
  if (self->failure != REDUCTION_NEEDS_PROJECT)
    write_script(self, draft, answer);
}

bool reduction_publish(const reduction *self, bundle_draft *draft, const char *folder,
                       GError **error) {
  const local_trial *current = &draft->work->current;
  session_answer answer =
      answer_at(current->session, result_so_far(current->session), current->tree, 0);
  if (!reduction_save(self, &answer, draft->secrets, error))
    return false;
  g_autoptr(reduction) kept = reduction_load(&answer);
  if (!kept)
    return error_set(error, "the reduced program could not be kept in %s", answer.tree->folder);
  g_autoptr(bundle_draft) files = draft_new(draft->work, error);
  if (!files)
    return false;
  files->parts = OUTPUT_REDUCTION;
  reduction_write(kept, files, &answer);
  return draft_publish(files, folder, error);
}
