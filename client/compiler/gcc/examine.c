#include "client/compiler/gcc/examine.h"

#include "client/compiler/adapter.h"
#include "client/compiler/adapter_kit.h"
#include "client/compiler/examine.h"
#include "lib/support/text.h"

/* Returns NULL unless the answer is an absolute path. */
static char *ask_for_path(const char *program, const char *question) {
  g_autofree char *path = examine_output((const char *[]){program, question, NULL});
  return path && path[0] == '/' ? g_strdup(g_strchomp(path)) : NULL;
}

/* GCC's driver is small, and the compilers that it runs can be rebuilt on their own. */
static void add_gcc_programs(Tree__Compiler *compiler, const char *program) {
  static const char *const questions[] = {"-print-prog-name=cc1", "-print-prog-name=cc1plus",
                                          "-print-prog-name=lto1"};
  for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
    char *path = ask_for_path(program, questions[i]);
    if (path)
      MESSAGE_APPEND(compiler, files, bytes_of(path));
  }
}

/* Debian's compilers are known by where their libraries are. Returns NULL for any other. */
static char *debian_package(const adapter_request *request) {
  g_autofree char *library = ask_for_path(request->program, "-print-libgcc-file-name");
  g_autofree char *real = library && examine_is_debian() ? realpath(library, NULL) : NULL;
  g_autofree char *native = text_first_match("^/usr/lib/gcc/([^/]*-linux-[^/]*)/", real);
  g_autofree char *cross = text_first_match("^/usr/lib/gcc-cross/([^/]*)/", real);
  if (!native && !cross)
    return NULL;
  return g_strdup_printf("gcc-%d-plugin-dev%s%s", examine_major(request->version), cross ? "-" : "",
                         cross ? g_strdelimit(cross, "_", '-') : "");
}

static char *find_headers(const adapter_request *request, GPtrArray *folders) {
  g_autofree char *plugin = ask_for_path(request->program, "-print-file-name=plugin");
  g_autofree char *header = plugin ? g_build_filename(plugin, "include/gcc-plugin.h", NULL) : NULL;
  if (header && g_file_test(header, G_FILE_TEST_EXISTS)) {
    g_ptr_array_add(folders, g_path_get_dirname(header));
    return NULL;
  }
  g_autofree char *package = debian_package(request);
  return g_strdup_printf("its plugin headers are missing; install %s",
                         package ?: "those of this very build of GCC");
}

/* A cross compiler, or another build of the same version, refuses the plugin. */
static bool loads(const adapter_request *request, const char *adapter) {
  g_autofree char *plugin = g_strconcat("-fplugin=", adapter, NULL);
  return examine_succeeds(
      (const char *[]){request->program, plugin, "-fsyntax-only", "-x", "c", "/dev/null", NULL},
      NULL, NULL);
}

static bool add_sample(const adapter_request *request, G_GNUC_UNUSED const char *folder,
                       const char *adapter, GPtrArray *arguments) {
  arguments_add(arguments, "-O3", "-c");
  arguments_add(arguments, "-o", ADAPTER_SAMPLE_OUTPUT);
  arguments_add(arguments, "-x", "c");
  g_ptr_array_add(arguments, adapter_kit_path(request->call, "sample.i"));
  if (adapter)
    g_ptr_array_add(arguments, g_strconcat("-fplugin=", adapter, NULL));
  return true;
}

void gcc_examine(const tool_call *self, const char *program, Tree__Compiler *compiler) {
  static const adapter_kind kind = {
      .stem = "gcc", .first_major = 11, .own_headers = ".", .find_headers = find_headers};
  g_autofree char *version = examine_version(compiler, program, "gcc", "\\) ([0-9]+\\.[0-9.]+)");
  if (!version)
    return;
  add_gcc_programs(compiler, program);
  adapter_request request = {&kind, self, program, compiler, version, loads, add_sample, NULL};
  adapter_provide(&request, compiler);
}
