#include "wrapper/worker.h"

#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

#include "common/environment.h"
#include "shared/install.h"
#include "wrapper/compiler.h"

/* distcc keeps -D and -I at home, and passes this on. */
#define TICKET "-frandom-seed=bisectd:"

char *worker_ticket(const char *trial, bytes key) {
  g_autofree char *encoded = g_base64_encode(key.data, key.len);
  return g_strconcat(TICKET, trial, ":", encoded, NULL);
}

static void tell_adapter(const char *ticket, const Tree__Compiler *compiler) {
  const char *trial = ticket + strlen(TICKET);
  g_autofree char *id = g_strndup(trial, strcspn(trial, ":"));
  gsize length = 0;
  g_autofree guchar *decoded = g_base64_decode(trial + strlen(id), &length);
  g_autofree char *key = bytes_to_text((bytes){length, decoded});
  const char *arrow = strstr(key, " -> ");
  g_autofree char *source = g_strndup(key, arrow ? (size_t)(arrow - key) : length);
  g_autofree char *name = bytes_to_text(compiler->name);
  setenv(ENV_TRIAL, id, 1);
  setenv(ENV_JOB, key, 1);
  setenv(ENV_SOURCE, source, 1);
  setenv(ENV_COMPILER, name, 1);
}

static guint find_ticket(const GPtrArray *arguments) {
  for (guint i = 1; i < arguments->len; i++)
    if (g_str_has_prefix(arguments->pdata[i], TICKET))
      return i;
  return 0;
}

void worker_take_ticket(const call *self, const command *compile) {
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  guint at = compile->kind == COMMAND_COMPILE ? find_ticket(arguments) : 0;
  if (!at)
    return;
  g_autofree char *ticket = g_ptr_array_steal_index(arguments, at);
  AUTO_MESSAGE Tree__Compiler *compiler = compiler_identify(self);
  fprintf(stderr, WORKER_ANSWER "%.*s\n", BYTES_ARG(compiler->name));
  if (!compiler->adapter.len) {
    fprintf(stderr, "bisectd: error: %.*s\n", BYTES_ARG(compiler->why_not));
    /* So that an adapter that is installed later is found. */
    g_autofree char *cache = g_build_filename(self->folder, "compilers", NULL);
    folder_remove(cache);
    _exit(EX_TEMPFAIL);
  }
  tell_adapter(ticket, compiler);
  command_insert_adapter(compile, arguments, compiler);
  call_pass_on(self, (char **)arguments->pdata);
}

void worker_main(char **argv) {
  char *program = call_find_compiler(path_name(argv[0]));
  if (!program) {
    fprintf(stderr, WORKER_ANSWER "no %s\n", path_name(argv[0]));
    _exit(EX_TEMPFAIL);
  }
  /* Compilers find their other parts from the name that they were called by. */
  argv[0] = program;
  Tree__Orders local = TREE__ORDERS__INIT;
  local.modules = bytes_of(install_modules());
  call self = {.program = program,
               .argv = argv,
               .kind = tool_at(program),
               .folder = g_build_filename(g_get_user_cache_dir(), "bisectd", NULL),
               .current = {.trial = &local}};
  g_autofree char *cache = g_build_filename(self.folder, "compilers", NULL);
  g_mkdir_with_parents(cache, 0700);
  g_autoptr(command) compile = command_parse(program, argv);
  worker_take_ticket(&self, compile);
  call_pass_on(&self, argv);
}
