/* bisectctl [--server ADDR] COMMAND */
#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "client/ctl/commands/commands.h"

static const cli_command commands[] = {
    {"run", cmd_run, "", "Build and test until the pass that causes a failure is found.",
     "bisectctl run --clean 'make clean' --build 'make -j8' --test ./run-tests"},
    {"audit", cmd_audit, "", "Find the passes that lose debug info or leave invalid code.",
     "bisectctl audit --clean 'make clean' --build 'make -j8' --debug-info synthetic --verify"},
    {"session create", cmd_session_create, "NAME", "Create a session, to search by hand.",
     "bisectctl session create boot-hang"},
    {"session env", cmd_session_env, "NAME",
     "Print the shell commands that bring builds into a session.",
     "eval \"$(bisectctl session env boot-hang)\""},
    {"good", cmd_good, "NAME", "Say that this trial's build passed the test.",
     "make && ./run-tests && bisectctl good boot-hang"},
    {"bad", cmd_bad, "NAME", "Say that this trial's build showed the bug.",
     "bisectctl bad boot-hang"},
    {"skip", cmd_skip, "NAME", "Say that this trial cannot be judged.",
     "make || bisectctl skip boot-hang"},
    {"undo", cmd_undo, "NAME", "Retract the latest verdict.", "bisectctl undo boot-hang"},
    {"limit", cmd_limit, "NAME N", "Make the next build run steps 1 to N and skip the rest.",
     "bisectctl limit boot-hang 51234 && make"},
    {"session reset", cmd_session_reset, "NAME",
     "Put the work tree back, so that its next build is an ordinary one.",
     "bisectctl session reset boot-hang && make"},
    {"session list", cmd_session_list, "", "List the sessions.", "bisectctl session list"},
    {"session show", cmd_session_show, "NAME", "Show a session's progress or its answer.",
     "bisectctl session show boot-hang --json result.json"},
    {"session delete", cmd_session_delete, "NAME",
     "Delete a session with its logs and saved outputs.", "bisectctl session delete boot-hang"},
    {"session share", cmd_session_share, "NAME USER",
     "Let a login, uid:N or cert:NAME read, judge and delete a session.",
     "bisectctl session share boot-hang cert:alice"},
    {"steps", cmd_steps, "NAME [FILE]", "List the pipelines, or the steps of one source file.",
     "bisectctl steps boot-hang src/measure.c"},
    {"dump", cmd_dump, "NAME N", "Show the code just before and just after step N.",
     "bisectctl dump boot-hang 51234 --later run"},
    {"report", cmd_report, "NAME", "Write a bundle for a bug report, with a workaround.",
     "bisectctl report boot-hang --bundle bug"},
    {"reduce", cmd_reduce, "NAME", "Write a short program that shows the failure by itself.",
     "bisectctl reduce boot-hang --output bug --time-limit 600"},
    {"log", cmd_log, "NAME", "List the trials and their verdicts.", "bisectctl log boot-hang"},
    {"watch", cmd_watch, "NAME", "Print a session's events as they happen, until it has an answer.",
     "bisectctl watch boot-hang"},
    {"counter next", cmd_counter_next, "SESSION COUNTER", "Take a counter's next number.",
     "bisectctl counter next boot-hang inlines --check"},
    {"counter show", cmd_counter_show, "SESSION COUNTER", "Show a counter's value and limit.",
     "bisectctl counter show boot-hang inlines"},
    {"counter limit", cmd_counter_limit, "SESSION COUNTER N",
     "Set a counter's limit, or remove it with 'none'.",
     "bisectctl counter limit boot-hang inlines 500"},
    {"doctor", cmd_doctor, "", "Check the setup, and say how each compiler would be searched.",
     "bisectctl doctor --compiler clang-19"},
    {"pki init", cmd_pki_init, "DIR", "Make a certificate authority, for TCP.",
     "bisectctl pki init pki"},
    {"pki issue", cmd_pki_issue, "DIR ROLE NAME", "Issue a server, user or worker certificate.",
     "bisectctl pki issue pki worker node1 --server build.example.org:7461"},
    {"pki revoke", cmd_pki_revoke, "DIR ROLE NAME", "Revoke someone's certificates.",
     "bisectctl pki revoke pki worker node1"},
    {"pki list", cmd_pki_list, "DIR", "List the certificates issued.", "bisectctl pki list pki"},
};

enum { USAGE_WIDTH = 21 };

/* Lists the commands whose names begin with `group`. */
static void print_help(FILE *stream, const char *group) {
  fputs("Usage: bisectctl [--server ADDR] COMMAND [OPTION...]\n\n"
        "Finds the optimization pass execution that broke a program, across a whole build.\n\n",
        stream);
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    g_autofree char *usage = g_strjoin(" ", commands[i].name, commands[i].operands, NULL);
    if (!g_str_has_prefix(commands[i].name, group))
      continue;
    bool fits = strlen(usage) <= USAGE_WIDTH;
    if (!fits)
      fprintf(stream, "  %s\n", usage);
    fprintf(stream, "  %-*s %s\n", USAGE_WIDTH, fits ? usage : "", commands[i].summary);
  }
  fprintf(stream, "\nExample:\n  %s\n\nbisectctl COMMAND --help gives a command's options.\n",
          commands[0].example);
}

/* Help that was not asked for stands in for a missing command, which is an error. */
static int show_help(bool was_asked_for, const char *group) {
  print_help(was_asked_for ? stdout : stderr, group);
  return was_asked_for ? EXIT_DONE : EXIT_ERROR;
}

static bool asks_for_help(const char *word) {
  return word && g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word);
}

/* A command's name is one word, or the name of a group and one word, as in "session list". */
static int dispatch(invocation *call, char **words, GError **error) {
  g_autofree char *group = g_strconcat(words[0], " ", NULL);
  g_autofree char *pair = g_strconcat(group, words[1], NULL);
  bool is_group = false;
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    const char *name = commands[i].name;
    is_group |= g_str_has_prefix(name, group);
    if (g_str_equal(name, words[0]) || g_str_equal(name, pair)) {
      call->command = &commands[i];
      call->argv = g_str_equal(name, pair) ? words + 1 : words;
      return commands[i].run(call, error);
    }
  }
  if (is_group && (!words[1] || asks_for_help(words[1])))
    return show_help(words[1], group);
  error_set(error, "'%s' is not a command; see bisectctl --help", is_group ? pair : words[0]);
  return EXIT_ERROR;
}

static int interpret(invocation *call, char **words, GError **error) {
  if (words[0] && g_str_has_prefix(words[0], "--server=")) {
    call->server = g_strdup(strchr(*words++, '=') + 1);
  } else if (words[0] && words[1] && g_str_equal(words[0], "--server")) {
    call->server = g_strdup(words[1]);
    words += 2;
  }
  if (!words[0] || asks_for_help(words[0]))
    return show_help(words[0], "");
  if (!g_str_equal(words[0], "--version"))
    return dispatch(call, words, error);
  puts("bisectctl " PACKAGE_VERSION);
  return EXIT_DONE;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
  /* All output is UTF-8, whatever the locale. This has GLib agree. */
  setlocale(LC_CTYPE, "C.UTF-8");
  invocation call = {0};
  g_autoptr(GError) error = NULL;
  int status = interpret(&call, argv + 1, &error);
  if (!error && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
    error_set(&error, "cannot write to standard output: %s", g_strerror(errno));
  if (error)
    cli_remark("bisectctl: error: %s", error->message);
  g_free(call.server);
  g_strfreev(call.operands);
  return error ? EXIT_ERROR : status;
}
