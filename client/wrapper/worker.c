#include "client/wrapper/worker.h"

#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

#include "client/compiler/compiler.h"
#include "client/compiler/family.h"
#include "client/compiler/recognise.h"
#include "client/shared/install.h"
#include "client/shared/known_warnings.h"
#include "client/shared/ways.h"
#include "client/wrapper/ticket.h"
#include "client/wrapper/trace.h"
#include "lib/common/variables.h"
#include "lib/support/text.h"

#define REPORT_FILE "bisectd worker read: "
#define REPORT_WARNINGS "bisectd worker warned: "

bool worker_take_report(const char *line, GPtrArray *files) {
  bool file = g_str_has_prefix(line, REPORT_FILE);
  bool warnings = g_str_has_prefix(line, REPORT_WARNINGS);
  if (file && files)
    g_ptr_array_add(files, g_strdup(line + strlen(REPORT_FILE)));
  if (warnings && getenv(ENV_WARNINGS_FILE))
    file_write(getenv(ENV_WARNINGS_FILE), bytes_of(line + strlen(REPORT_WARNINGS)), true, NULL);
  return file || warnings || g_str_has_prefix(line, WORKER_ANSWER);
}

static void tell_adapter(const ticket *job, const Tree__Compiler *compiler) {
  const char *arrow = strstr(job->key, " -> ");
  g_autofree char *source = arrow ? g_strndup(job->key, (size_t)(arrow - job->key)) : NULL;
  g_autofree char *name = bytes_to_text(compiler->name);
  setenv(ENV_TRIAL, job->trial, 1);
  setenv(ENV_JOB, job->key, 1);
  setenv(ENV_SOURCE, source ?: job->key, 1);
  setenv(ENV_COMPILER, name, 1);
  if (job->known_warnings)
    setenv(ENV_KNOWN_WARNINGS, job->known_warnings, 1);
}

static _Noreturn void give_up(bytes why) {
  fprintf(stderr, "bisectd: error: %.*s\n", BYTES_ARG(why));
  _exit(EX_TEMPFAIL);
}

/* distcc shuns a host for a minute after a job fails there, so a declined job succeeds. */
static _Noreturn void decline(const tool_call *self, const command *compile, const ticket *job,
                              bytes why) {
  /* So that a package that is installed later is found. */
  g_autofree char *cache = g_build_filename(self->folder, "compilers", NULL);
  folder_remove(cache);
  if (!job->may_decline || !file_write(compile->output, bytes_of(""), false, NULL))
    give_up(why);
  g_autofree char *line = text_printable(why);
  fprintf(stderr, WORKER_DECLINES "%s\n", line);
  _exit(EXIT_SUCCESS);
}

static bool numbers_steps_alike(const Tree__Compiler *own, const Tree__Compiler *drivers) {
  return compiler_is_searched(own) && own->way == drivers->way &&
         own->features == drivers->features && own->limit_only == drivers->limit_only;
}

/* Returns the compiler, ready for compiler_run, as a message to free. Does not return if it cannot
 * be searched in the ticket's way. */
static Tree__Compiler *follow_ticket(const tool_call *self, const command *compile,
                                     const ticket *job) {
  Tree__Compiler *compiler = compiler_identify(self);
  fprintf(stderr, WORKER_ANSWER "%.*s\n", BYTES_ARG(compiler->name));
  if (!numbers_steps_alike(compiler, job->compiler)) {
    bool explained = !job->compiler->way || self->current.trial->best_way > job->compiler->way;
    decline(self, compile, job,
            explained ? compiler->why_not : bytes_of("its compiler takes other flags"));
  }
  /* The result gives the reason of the driver's machine, whichever host compiles. */
  g_free(compiler->why_not.data);
  compiler->why_not = bytes_copy(job->compiler->why_not);
  tell_adapter(job, compiler);
  return compiler;
}

/* The command is read again without the ticket, so that its parts are where it says. */
static command *read_command(const tool_call *self, const GPtrArray *arguments) {
  return family_read_command(self->family, (char **)arguments->pdata);
}

void worker_take_ticket(const tool_call *self) {
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  g_autoptr(ticket) job = ticket_take(arguments);
  if (!job)
    return;
  g_autoptr(command) compile = read_command(self, arguments);
  if (compile->kind != COMMAND_COMPILE)
    call_pass_on(self, (char **)arguments->pdata);
  tool_call plain = *self;
  plain.argv = g_strdupv((char **)arguments->pdata);
  AUTO_MESSAGE Tree__Compiler *compiler = follow_ticket(&plain, compile, job);
  call_exit(compiler_run(&plain, compile, arguments, compiler));
}

/* The source comes preprocessed, so any other file is one that the assembler or an option names. */
static void report_files(const command *compile) {
  g_autoptr(trace) seen = trace_end();
  g_autoptr(GPtrArray) inputs = trace_inputs(seen, true);
  for (guint i = 0; i < inputs->len; i++) {
    const char *path = inputs->pdata[i];
    if (g_hash_table_contains(seen->read, path) && !path_is_system(path) &&
        !g_str_equal(path, compile->source))
      fprintf(stderr, REPORT_FILE "%s\n", path);
  }
}

static _Noreturn void run_and_report(const tool_call *self, const command *compile,
                                     GPtrArray *arguments, const ticket *job) {
  AUTO_MESSAGE Tree__Compiler *compiler = follow_ticket(self, compile, job);
  trace_make_file(ENV_WARNINGS_FILE);
  trace_begin();
  trace_join(self->current.trial->modules);
  int status = compiler_run(self, compile, arguments, compiler);
  if (status == 0)
    report_files(compile);
  g_autofree char *marks = NULL;
  if (g_file_get_contents(getenv(ENV_WARNINGS_FILE), &marks, NULL, NULL) && *marks)
    fprintf(stderr, REPORT_WARNINGS "%s\n", marks);
  call_exit(status);
}

char *worker_find_compiler(const char *name) {
  const char *search = strchr(name, '/') ? "" : getenv("PATH");
  g_autofree char *ended = g_strconcat(search ? search : "/usr/bin", ":", NULL);
  g_auto(GStrv) folders = g_strsplit(ended, ":", -1);
  for (char **folder = folders; folder[1]; folder++) {
    g_autofree char *path = g_build_filename(*folder, name, NULL);
    if (family_tool_is_driver(tool_at(path)) ||
        family_tool_is_driver(recognise_given_compiler(path, NULL)))
      return g_steal_pointer(&path);
  }
  return NULL;
}

/* Stands in for a work tree's state folder. */
static char *make_folder(void) {
  char *folder = g_build_filename(g_get_user_cache_dir(), "bisectd", NULL);
  g_autofree char *cache = g_build_filename(folder, "compilers", NULL);
  g_mkdir_with_parents(cache, 0700);
  return folder;
}

static void write_orders(Tree__Orders *orders, const ticket *job) {
  PB(Way__Kind) allowed;
  GError *error = NULL;
  if (!ways_read_best(&allowed, &error))
    give_up(bytes_of(error->message));
  orders->trial = job->trial;
  orders->modules = bytes_of(install_modules());
  orders->adapter_cxx = bytes_of(g_getenv(ENV_CXX));
  orders->best_way = MAX(allowed, job->compiler->way);
  orders->link_failure_may_be_bug = job->link_failure_may_be_bug;
}

void worker_main(char **argv) {
  char *program = worker_find_compiler(path_name(argv[0]));
  if (!program) {
    fprintf(stderr, WORKER_ANSWER "no %s\n", path_name(argv[0]));
    _exit(EX_TEMPFAIL);
  }
  /* Compilers find their other parts from the name that they were called by. */
  argv[0] = program;
  Tree__Orders local = TREE__ORDERS__INIT;
  tool_call self = {.current = {.trial = &local}};
  family_set_program(&self, program, argv);
  g_autoptr(GPtrArray) arguments = arguments_copy(argv);
  g_autoptr(ticket) job = ticket_take(arguments);
  g_autoptr(command) compile = read_command(&self, arguments);
  self.argv = g_strdupv((char **)arguments->pdata);
  if (!job || compile->kind != COMMAND_COMPILE)
    call_pass_on(&self, self.argv);
  self.folder = make_folder();
  write_orders(&local, job);
  run_and_report(&self, compile, arguments, job);
}
