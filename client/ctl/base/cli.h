/* What every command shares: its arguments, its exit statuses and its remarks. */
#ifndef CLIENT_CTL_BASE_CLI_H
#define CLIENT_CTL_BASE_CLI_H

#include "client/shared/files.h"

enum { EXIT_DONE = 0, EXIT_NO_CULPRIT = 1, EXIT_ERROR = 2 };

typedef struct invocation invocation;

typedef struct cli_command {
  /* One word or two. */
  const char *name;
  /* Returns the exit status. With EXIT_ERROR it sets *error, which main prints. */
  int (*run)(invocation *call, GError **error);
  /* Such as "NAME [FILE]". Their number is checked against this. */
  const char *operands;
  const char *summary;
  const char *example;
} cli_command;

struct invocation {
  const cli_command *command;
  /* From --server, or NULL. */
  char *server;
  /* The command's last word and what follows it. */
  char **argv;
  /* Set by cli_parse, and ended by NULL. */
  char **operands;
};

/* Reads the options, which may be NULL, and the operands. With --help it prints that and exits. */
bool cli_parse(invocation *call, const GOptionEntry *options, GError **error);

/* Reads a positive number of seconds, which may have a fraction. NULL gives 0. */
bool cli_seconds(const char *option, const char *text, uint64_t *ms, GError **error);

/* Reads a whole number from an environment variable, or leaves *value if that is not set. */
bool cli_setting(const char *variable, uint64_t *value, GError **error);

/* Print a line on standard output, or a remark on standard error. Names from a build or a peer
 * may be passed as they are: control characters, but for newline and tab, come out escaped. */
void cli_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void cli_remark(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Whether standard error can show a line that is kept up to date. */
bool cli_is_terminal(void);
/* Takes any such line away. */
void cli_clear_line(void);

/* From now on cli_print goes to standard error too, for a command whose output a shell evaluates.
 */
void cli_print_to_stderr(void);

bool cli_is_blank(const char *text);

/* "s" unless the count is 1. */
const char *cli_plural(uint64_t count);

#endif
