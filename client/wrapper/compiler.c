#include "wrapper/compiler.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/environment.h"
#include "wrapper/llvm_tool.h"

char *compiler_ask(const char *const *argv, const char *variable, char **complaint) {
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), ENV_TRIAL_FILE, "", TRUE);
  environment = g_environ_setenv(environment, variable, "1", TRUE);
  g_autofree char *output = NULL;
  int status = 0;
  GSpawnFlags flags = complaint ? G_SPAWN_DEFAULT : G_SPAWN_STDERR_TO_DEV_NULL;
  if (!g_spawn_sync(NULL, (char **)argv, environment, flags, NULL, NULL, &output, complaint,
                    &status, NULL) ||
      status != 0)
    return NULL;
  return g_steal_pointer(&output);
}

char *compiler_match(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

void compiler_add_libraries(Tree__Compiler *compiler, const char *program) {
  g_autofree char *loaded =
      compiler_ask((const char *[]){program, NULL}, "LD_TRACE_LOADED_OBJECTS", NULL);
  g_auto(GStrv) lines = g_strsplit(loaded ? loaded : "", "\n", -1);
  for (char **line = lines; *line; line++) {
    char *path = compiler_match("lib(?:LLVM|clang|rustc).* => (/.*) \\(0x", *line);
    if (path)
      MESSAGE_APPEND(compiler, files, bytes_of(path));
  }
}

/* A plugin for another build of LLVM can crash the compiler, so it is tried on an empty file. */
static void choose_adapter(const call *self, Tree__Compiler *compiler, const char *program,
                           const char *version) {
  int major = (int)g_ascii_strtoll(version, NULL, 10);
  g_autofree char *adapter =
      g_strdup_printf("%.*s/llvm-%d.so", BYTES_ARG(self->current.trial->modules), major);
  if (!g_file_test(adapter, G_FILE_TEST_EXISTS)) {
    compiler->why_not = bytes_printf("bisectd has no adapter for clang %s; if that version is "
                                     "supported, install llvm-%d-dev and build bisectd again",
                                     version, major);
    return;
  }
  g_autofree char *plugin = g_strconcat("-fpass-plugin=", adapter, NULL);
  g_autofree char *complaint = NULL;
  g_autofree char *output = compiler_ask(
      (const char *[]){program, "-cc1", plugin, "-emit-llvm-only", "-x", "c", "/dev/null", NULL},
      "LLVM_DISABLE_SYMBOLIZATION", &complaint);
  if (output)
    compiler->adapter = bytes_of(g_steal_pointer(&adapter));
  else
    compiler->why_not =
        bytes_printf("%s cannot load %s, which was built for another LLVM: %.*s", program, adapter,
                     complaint ? (int)strcspn(complaint, "\n") : 0, complaint ? complaint : "");
}

/* GCC's driver is small, and the compilers that it runs can be rebuilt on their own. */
static void add_gcc_programs(Tree__Compiler *compiler, const char *program) {
  static const char *const questions[] = {"-print-prog-name=cc1", "-print-prog-name=cc1plus",
                                          "-print-prog-name=lto1"};
  for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
    g_autofree char *path =
        compiler_ask((const char *[]){program, questions[i], NULL}, "POSIXLY_CORRECT", NULL);
    if (path && path[0] == '/')
      MESSAGE_APPEND(compiler, files, bytes_copy(bytes_of(g_strchomp(path))));
  }
}

/* A cross compiler or another build of the same version refuses the plugin. */
static void choose_gcc_adapter(const call *self, Tree__Compiler *compiler, const char *program,
                               const char *version) {
  int major = (int)g_ascii_strtoll(version, NULL, 10);
  g_autofree char *adapter =
      g_strdup_printf("%.*s/gcc-%d.so", BYTES_ARG(self->current.trial->modules), major);
  if (!g_file_test(adapter, G_FILE_TEST_EXISTS)) {
    compiler->why_not = bytes_printf("bisectd has no adapter for gcc %s; if that version is "
                                     "supported, install gcc-%d-plugin-dev and build bisectd again",
                                     version, major);
    return;
  }
  g_autofree char *plugin = g_strconcat("-fplugin=", adapter, NULL);
  g_autofree char *output =
      compiler_ask((const char *[]){program, plugin, "-fsyntax-only", "-x", "c", "/dev/null", NULL},
                   "POSIXLY_CORRECT", NULL);
  if (output)
    compiler->adapter = bytes_of(g_steal_pointer(&adapter));
  else
    compiler->why_not =
        bytes_printf("%s cannot load %s, which was built for another GCC; to search "
                     "this one, configure bisectd --with-gcc=%s",
                     program, adapter, program);
}

static Tree__Compiler *examine(const call *self, const char *program) {
  Tree__Compiler *compiler = message_new(&tree__compiler__descriptor);
  MESSAGE_APPEND(compiler, files, bytes_copy(bytes_of(program)));
  bool clang = self->kind == TOOL_CLANG;
  if (!clang && self->kind != TOOL_GCC) {
    llvm_tool_examine(self, compiler, program);
    return compiler;
  }
  g_autofree char *banner =
      compiler_ask((const char *[]){program, "--version", NULL}, "POSIXLY_CORRECT", NULL);
  g_autofree char *version =
      compiler_match(clang ? "clang version ([0-9.]+)" : "\\) ([0-9]+\\.[0-9.]+)", banner);
  compiler->name = bytes_printf("%s %s", clang ? "clang" : "gcc", version ? version : "(unknown)");
  if (clang && version) {
    compiler_add_libraries(compiler, program);
    choose_adapter(self, compiler, program, version);
  } else if (version && self->current.trial->audit) {
    compiler->why_not = bytes_printf("an audit needs a compiler that is based on LLVM, not %.*s",
                                     BYTES_ARG(compiler->name));
  } else if (version) {
    add_gcc_programs(compiler, program);
    choose_gcc_adapter(self, compiler, program, version);
  } else {
    compiler->why_not = bytes_printf("bisectd has no adapter for %.*s", BYTES_ARG(compiler->name));
  }
  return compiler;
}

static void add_file_identity(digest *sum, const char *path) {
  Tree__Stamp stamp;
  file_stamp(path, &stamp);
  digest_add_text(sum, path);
  digest_add_number(sum, stamp.size);
  digest_add_number(sum, (uint64_t)stamp.modified_ns);
}

Tree__Compiler *compiler_identify(const call *self) {
  g_autofree char *real = realpath(self->program, NULL);
  const char *program = real ? real : self->program;
  digest name = digest_of(self->current.trial->modules.data, self->current.trial->modules.len);
  add_file_identity(&name, program);
  g_autofree char *path =
      g_build_filename(self->folder, "compilers", digest_to_hex(name).text, NULL);
  Tree__Compiler *compiler = file_read_message(path, &tree__compiler__descriptor);
  if (compiler && compiler->name.len)
    return compiler;
  message_free(compiler);

  /* The first compiles of a parallel build all get here, and one does the work. */
  g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
  int lock = file_lock(lock_path, O_RDWR);
  compiler = file_read_message(path, &tree__compiler__descriptor);
  if (!compiler || !compiler->name.len) {
    message_free(compiler);
    compiler = examine(self, program);
    file_publish_message(path, compiler, NULL);
  }
  if (lock >= 0)
    close(lock);
  return compiler;
}

void compiler_digest(const Tree__Compiler *compiler, digest *sum) {
  for (size_t i = 0; i < compiler->n_files; i++) {
    g_autofree char *path = bytes_to_text(compiler->files[i]);
    add_file_identity(sum, path);
  }
}

/* The trial is pinned, so that the adapter reports to the one whose plan we noted. */
void compiler_tell_adapter(const call *self, const Tree__Compiler *compiler, bytes key,
                           bytes source) {
  const Tree__Orders *trial = self->current.trial;
  g_autofree char *server = bytes_to_text(trial->server);
  g_autofree char *job = bytes_to_text(key);
  g_autofree char *path = bytes_to_text(source);
  g_autofree char *relative = path[0] == '/' ? path_relative(path, self->root) : NULL;
  g_autofree char *name = bytes_to_text(compiler->name);
  setenv(ENV_TRIAL, trial->trial, 1);
  setenv(ENV_SERVER, server, 1);
  setenv(ENV_JOB, job, 1);
  setenv(ENV_SOURCE, relative ? relative : path, 1);
  setenv(ENV_COMPILER, name, 1);
}
