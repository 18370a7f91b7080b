#include "client/ctl/report/script_text.h"

#include <inttypes.h>

#include "client/ctl/result/culprit_text.h"

static const char heading[] =
    "#!/bin/sh\n"
    "# Shows the good and the bad compile with the stock compiler alone. Exits with 0 if they "
    "still\n"
    "# differ, 1 if they do not, and 2 if it cannot tell. COMPILER names another compiler.\n"
    "case ${COMPILER-} in /*) ;; */*) COMPILER=$PWD/$COMPILER ;; esac\n"
    "cd -- \"$(dirname -- \"$0\")\" || exit 2\n"
    "out=$(mktemp -d) || exit 2\n"
    "trap 'rm -rf \"$out\"' EXIT\n"
    "trap 'exit 2' HUP INT TERM\n";

static const char functions[] =
    "\n"
    "compile() {\n"
    "  name=$1\n"
    "  shift\n"
    "  printf '%s: %s %s\\n' \"$name\" \"$compiler\" \"$*\"\n"
    "  timeout -k 5 \"$seconds\" \"$compiler\" \"$@\" -o \"$out/$name$suffix\" >\"$out/log\" 2>&1\n"
    "  status=$?\n"
    "  [ \"$status\" = 0 ] || grep -av '^BISECT: ' \"$out/log\"\n"
    "  return \"$status\"\n"
    "}\n"
    "\n"
    "is_same_version() {\n"
    "  [ \"$(\"$compiler\" --version 2>&1 | sed -n '1s/^[^ ]* //p')\" = \"$version\" ]\n"
    "}\n"
    "\n";

static const char other_version[] =
    "if ! is_same_version; then\n"
    "  echo 'Cannot tell: this is another compiler. Whether its two compiles differ says nothing'\n"
    "  echo 'of the bug. \"bisectctl reduce\" writes a program, and a script that runs it.'\n"
    "  exit 2\n"
    "fi\n";

const char *script_settings(const standalone_compile *compile) {
  uint64_t seconds = (driver_limits(compile->draft->work).timeout_ms + 999) / 1000;
  return draft_printf(compile->draft,
                      "compiler=%s\ncompiler=${COMPILER:-$compiler}\n"
                      "seconds=${TIMEOUT_SECONDS:-%" PRIu64 "}\n",
                      draft_quote(compile->draft, compile->program), seconds);
}

const char *script_failure_test(const standalone_compile *compile, const PB(Culprit) *culprit,
                                const char *output, const char *log) {
  bundle_draft *draft = compile->draft;
  if (culprit->kind == PB_(CULPRIT__KIND__KIND_HANG))
    return "[ \"$status\" = 124 ]";
  for (const char *const *pattern = compile->stock.crash_signatures; *pattern; pattern++) {
    const char *signature = draft_match(draft, *pattern, output);
    if (signature)
      return draft_printf(draft, "[ \"$status\" != 0 ] && grep -aqF -e %s %s",
                          draft_quote(draft, signature), log);
  }
  return "[ \"$status\" -gt 128 ]";
}

GString *script_begin(const standalone_compile *compile, const PB(Culprit) *culprit,
                      const char *suffix) {
  bundle_draft *draft = compile->draft;
  /* GCC's first word is the name that it was called by. */
  const char *version =
      draft_match(draft, "\\A[^ \\n]* (.*)", standalone_ask(compile, "--version"));
  GString *script = g_string_new(heading);
  g_string_append_printf(script, "%sversion=%s\nsuffix=%s\n%s%s", script_settings(compile),
                         draft_quote(draft, version ?: ""), suffix, functions,
                         culprit_is_wrong_code(culprit) ? other_version : "");
  return script;
}

bool script_finish(GString *script, const standalone_compile *compile, const PB(Culprit) *culprit,
                   const char *compare, const char *crash_output) {
  const char *verb = culprit_failure_verb(culprit);
  if (culprit_is_wrong_code(culprit))
    g_string_append_printf(script,
                           "if [ \"$status\" != 0 ]; then\n"
                           "  echo 'They differ: the bad compile fails.'\n"
                           "elif (cd \"$out\" && %s); then\n"
                           "  echo 'The two compiles give the same code.'\n"
                           "  exit 1\n"
                           "else\n"
                           "  echo 'They differ.'\n"
                           "fi\n",
                           compare);
  else
    g_string_append_printf(script,
                           "if %s; then\n"
                           "  echo 'The compiler still %s.'\n"
                           "elif [ \"$status\" = 0 ]; then\n"
                           "  echo 'The compiler no longer %s.'\n"
                           "  exit 1\n"
                           "else\n"
                           "  echo 'Cannot tell: the compile fails in another way.'\n"
                           "  exit 2\n"
                           "fi\n",
                           script_failure_test(compile, culprit, crash_output, "\"$out/log\""),
                           verb, verb);
  draft_write(compile->draft, "reproduce.sh", script->str);
  program_run result;
  return draft_shell(compile->draft, "sh ./reproduce.sh", &result);
}
