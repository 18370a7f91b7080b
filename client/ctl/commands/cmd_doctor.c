/* bisectctl doctor */
#include <openssl/pem.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "client/ctl/base/connection.h"
#include "client/ctl/commands/commands.h"
#include "client/ctl/commands/scratch_session.h"
#include "client/ctl/pki/certificate.h"
#include "client/shared/install.h"
#include "client/shared/ways.h"
#include "lib/common/client_config.h"

enum { RETRY_MS = 2000, EXPIRY_WARNING_DAYS = 30, LOW_SPACE_MB = 1024 };

typedef enum doctor_status { FINE, NOTE, PROBLEM } doctor_status;

typedef struct doctor {
  unsigned problems;
} doctor;

G_GNUC_PRINTF(3, 4) static void say(doctor *self, doctor_status kind, const char *format, ...) {
  static const char *const labels[] = {"ok", "note", "PROBLEM"};
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(GString) indented = g_string_new(text);
  g_string_replace(indented, "\n", "\n         ", 0);
  cli_print("%-8s %s", labels[kind], indented->str);
  fflush(stdout);
  self->problems += kind == PROBLEM;
}

static void check_expiry(doctor *self, const char *path) {
  g_autoptr(BIO) file = BIO_new_file(path, "r");
  g_autoptr(X509) certificate = file ? PEM_read_bio_X509(file, NULL, NULL, NULL) : NULL;
  int days = 0;
  int seconds = 0;
  if (!certificate || !ASN1_TIME_diff(&days, &seconds, NULL, X509_get0_notAfter(certificate)))
    say(self, PROBLEM, "%s is not a certificate that can be read; see bisectctl pki issue", path);
  else if (days < 0 || seconds < 0)
    say(self, PROBLEM, "%s has expired; get another with bisectctl pki issue --renew", path);
  else
    say(self, days < EXPIRY_WARNING_DAYS ? NOTE : FINE, "%s expires in %d day%s", path, days,
        cli_plural((uint64_t)days));
}

static void check_credentials(doctor *self) {
  client_config config;
  struct stat key;
  if (!client_config_read(&config))
    say(self, PROBLEM, "%s", config.problem);
  else if (config.path)
    say(self, FINE, "the client configuration is %s", config.path);
  if (config.tls.ca)
    check_expiry(self, config.tls.ca);
  if (config.tls.certificate)
    check_expiry(self, config.tls.certificate);
  if (config.tls.key && stat(config.tls.key, &key) == 0 && (key.st_mode & S_IRWXO))
    say(self, PROBLEM, "others can read the private key %s; run chmod 600 on it", config.tls.key);
  client_config_clear(&config);
}

static daemon_connection *check_daemon(doctor *self, const char *server) {
  g_autoptr(GError) cause = NULL;
  g_autoptr(daemon_connection) daemon = connection_open(server, &cause);
  PB(ListSessionsRequest) request = PB_(LIST_SESSIONS_REQUEST__INIT);
  if (daemon)
    channel_set_retry_ms(daemon->channel, RETRY_MS);
  if (!daemon || !connection_send(daemon, "ListSessions", &request, &cause)) {
    say(self, PROBLEM, "%s\nCompilers and workers cannot be tried until that is mended.",
        cause->message);
    return NULL;
  }
  say(self, FINE, "the daemon answers at %s", daemon->address);
  return g_steal_pointer(&daemon);
}

static void check_storage(doctor *self) {
  g_autofree char *folder = install_state(NULL);
  struct statvfs disk;
  if (g_mkdir_with_parents(folder, 0700) != 0 || access(folder, W_OK) != 0 ||
      statvfs(folder, &disk) != 0) {
    say(self, PROBLEM, "cannot write in %s; set XDG_STATE_HOME", folder);
    return;
  }
  unsigned long free_mb = (disk.f_bavail * disk.f_frsize) >> 20;
  say(self, free_mb < LOW_SPACE_MB ? NOTE : FINE,
      "logs and saved outputs go in %s, with %lu MB free%s", folder, free_mb,
      free_mb < LOW_SPACE_MB ? "; set XDG_STATE_HOME or BISECT_SAVED_MB" : "");
}

static void describe_compiler(doctor *self, const installed_compiler *tried,
                              const Tree__Compiler *found) {
  g_autofree char *aliases = g_strjoinv(", ", (char **)tried->aliases->pdata);
  g_autofree char *also = *aliases ? g_strdup_printf(" (also %s)", aliases) : g_strdup("");
  g_autofree char *what =
      g_strdup_printf("%s%s is %.*s", tried->program, also, BYTES_ARG(found->name));
  if (found->adapter.len)
    say(self, FINE, "%s, and is searched by step, with an adapter", what);
  else
    say(self, NOTE, "%s, and is searched %s\nIt has no adapter: %.*s.", what,
        ways_describe((PB(Way__Kind))found->way), BYTES_ARG(found->why_not));
}

/* Returns the C compilers that can be searched, which `compilers` owns. */
static GPtrArray *check_compilers(doctor *self, scratch_session *scratch,
                                  const GPtrArray *compilers) {
  GPtrArray *working = g_ptr_array_new();
  for (guint i = 0; i < compilers->len && process_check(NULL); i++) {
    installed_compiler *tried = compilers->pdata[i];
    g_autoptr(GError) cause = NULL;
    AUTO_MESSAGE Tree__Compiler *found =
        scratch_session_compile(scratch, NULL, tried, NULL, &cause);
    if (found)
      describe_compiler(self, tried, found);
    else
      say(self, PROBLEM, "%s cannot be searched: %s", tried->program, cause->message);
    if (found && tried->sample->is_plain_c)
      g_ptr_array_add(working, tried);
  }
  if (!compilers->len)
    say(self, PROBLEM,
        "no compiler was found on the PATH; install one, or name it with --compiler");
  return working;
}

static void check_cache(doctor *self, scratch_session *scratch, const char *cache,
                        const installed_compiler *compiler) {
  g_autofree char *program = g_find_program_in_path(cache);
  if (!program)
    return;
  g_autoptr(GError) cause = NULL;
  AUTO_MESSAGE Tree__Compiler *found =
      scratch_session_compile(scratch, cache, compiler, NULL, &cause);
  if (found)
    say(self, FINE, "%s lets a trial's compiles through", cache);
  else
    say(self, PROBLEM, "%s does not let a trial's compiles through: %s\nTake it out of the build.",
        cache, cause->message);
}

static void check_worker(doctor *self, scratch_session *scratch, const char *host,
                         const GPtrArray *compilers, bool chosen) {
  g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < compilers->len; i++) {
    const installed_compiler *tried = compilers->pdata[i];
    const char *name = tried->program;
    g_autoptr(GError) cause = NULL;
    AUTO_MESSAGE Tree__Compiler *found =
        scratch_session_compile(scratch, "distcc", tried, host, &cause);
    if (found)
      say(self, FINE, "the worker %s serves %s", host, name);
    else
      g_ptr_array_add(causes, g_strconcat(name, " on ", host, ": ", cause->message, NULL));
  }
  /* Debian's distcc lists this host by default, whether or not a worker runs there. */
  bool is_default_host = g_str_equal(host, "127.0.0.1") && !g_getenv("DISTCC_HOSTS");
  bool serious = !is_default_host && (chosen || causes->len == compilers->len);
  for (guint i = 0; i < causes->len; i++)
    say(self, serious ? PROBLEM : NOTE, "%s", (const char *)causes->pdata[i]);
}

/* The workers are those that the user has listed for distcc. */
static void check_workers(doctor *self, scratch_session *scratch, const GPtrArray *compilers,
                          bool chosen) {
  g_autofree char *listed = NULL;
  int status = 0;
  if (!g_spawn_sync(NULL, (char *[]){"distcc", "--show-hosts", NULL}, NULL,
                    G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listed, NULL,
                    &status, NULL) ||
      status != 0)
    return;
  g_auto(GStrv) hosts = g_strsplit(listed, "\n", -1);
  for (char **host = hosts; *host; host++)
    if (**host && !g_str_has_prefix(*host, "localhost"))
      check_worker(self, scratch, *host, compilers, chosen);
}

int cmd_doctor(invocation *call, GError **error) {
  g_auto(GStrv) chosen = NULL;
  const GOptionEntry entries[] = {
      {"compiler", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &chosen,
       "Try this one rather than those on the PATH (repeatable)", "PROGRAM"},
      G_OPTION_ENTRY_NULL,
  };
  if (!cli_parse(call, entries, error))
    return EXIT_ERROR;
  doctor self = {0};
  check_credentials(&self);
  check_storage(&self);
  g_autoptr(daemon_connection) daemon = check_daemon(&self, call->server);
  g_autoptr(GError) cause = NULL;
  g_autoptr(scratch_session) scratch = daemon ? scratch_session_new(daemon, &cause) : NULL;
  if (cause)
    say(&self, PROBLEM, "%s", cause->message);
  if (scratch) {
    g_autoptr(GPtrArray) compilers =
        chosen ? installed_compilers_named(chosen) : installed_compilers_find();
    g_autoptr(GPtrArray) working = check_compilers(&self, scratch, compilers);
    if (working->len) {
      check_cache(&self, scratch, "ccache", working->pdata[0]);
      check_cache(&self, scratch, "sccache", working->pdata[0]);
      check_workers(&self, scratch, working, chosen);
    }
  }
  if (!process_check(error))
    return EXIT_ERROR;
  cli_print("%u problem%s found.", self.problems, cli_plural(self.problems));
  return self.problems ? EXIT_FAILURE : EXIT_DONE;
}
