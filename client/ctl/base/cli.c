#include "client/ctl/base/cli.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/support/text.h"

static bool check_operands(const invocation *call, GError **error) {
  g_auto(GStrv) names = g_strsplit(call->command->operands, " ", -1);
  guint given = g_strv_length(call->operands);
  guint most = g_strv_length(names);
  if (given > most)
    return error_set(error,
                     "'%s' is one argument too many; quote a command that has spaces, and see "
                     "bisectctl %s --help",
                     call->operands[most], call->command->name);
  if (given < most && names[given][0] != '[')
    return error_set(error, "%s is missing; the usage is bisectctl %s %s", names[given],
                     call->command->name, call->command->operands);
  return true;
}

bool cli_parse(invocation *call, const GOptionEntry *options, GError **error) {
  const cli_command *command = call->command;
  const GOptionEntry common[] = {
      {"server", 0, 0, G_OPTION_ARG_FILENAME, &call->server, "The daemon: unix:PATH or HOST:PORT",
       "ADDR"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->operands, NULL, NULL},
      G_OPTION_ENTRY_NULL,
  };
  g_autofree char *program = g_strconcat("bisectctl ", command->name, NULL);
  g_autofree char *example = g_strconcat("Example:\n  ", command->example, NULL);
  g_set_prgname(program);
  g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
  g_option_context_set_summary(context, command->summary);
  g_option_context_set_description(context, example);
  if (options)
    g_option_context_add_main_entries(context, options, NULL);
  g_option_context_add_main_entries(context, common, NULL);

  g_auto(GStrv) words = g_strdupv(call->argv);
  g_autoptr(GError) cause = NULL;
  if (!g_option_context_parse_strv(context, &words, &cause))
    return error_set(error, "%s; see %s --help", cause->message, program);
  if (!call->operands)
    call->operands = g_new0(char *, 1);
  return check_operands(call, error);
}

bool cli_seconds(const char *option, const char *text, uint64_t *ms, GError **error) {
  enum { MAX_SECONDS = 1000000000 };
  char *end = "";
  double seconds = text ? g_ascii_strtod(text, &end) : 0;
  if (text && (*end || !(seconds > 0 && seconds <= MAX_SECONDS)))
    return error_set(error, "%s takes a number of seconds above 0, not '%s'", option, text);
  *ms = (uint64_t)ceil(seconds * 1000);
  return true;
}

bool cli_setting(const char *variable, uint64_t *value, GError **error) {
  const char *text = g_getenv(variable);
  if (text && *text && !g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, value, NULL))
    return error_set(error, "%s must be a whole number, not '%s'", variable, text);
  return true;
}

G_GNUC_PRINTF(2, 0) static void print_line(FILE *stream, const char *format, va_list arguments) {
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  g_autofree char *safe = text_printable_lines(bytes_of(line));
  fprintf(stream, "%s\n", safe);
}

static bool prints_to_stderr;

void cli_print_to_stderr(void) { prints_to_stderr = true; }

void cli_print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line(prints_to_stderr ? stderr : stdout, format, arguments);
  va_end(arguments);
}

void cli_remark(const char *format, ...) {
  fflush(stdout);
  va_list arguments;
  va_start(arguments, format);
  print_line(stderr, format, arguments);
  va_end(arguments);
}

bool cli_is_terminal(void) {
  return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void cli_clear_line(void) {
  if (cli_is_terminal())
    fputs("\r\033[K", stderr);
}

const char *cli_plural(uint64_t count) { return count == 1 ? "" : "s"; }

bool cli_is_blank(const char *text) { return !text[strspn(text, " \t\r\n")]; }
