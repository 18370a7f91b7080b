#include "client/compiler/llvm/examine.h"

#include "client/compiler/adapter.h"
#include "client/compiler/adapter_kit.h"
#include "client/compiler/examine.h"
#include "client/compiler/llvm/headers.h"
#include "lib/support/text.h"

static const adapter_kind llvm_adapters = {.stem = "llvm",
                                           .first_major = 14,
                                           .is_quicker_with_clang = true,
                                           .own_headers = "llvm",
                                           .find_headers = llvm_headers_find};

/* Most of a compiler built on LLVM is in shared libraries, which can be rebuilt on their own. */
static void add_libraries(Tree__Compiler *compiler, const char *program) {
  g_autofree char *loaded =
      examine_run((const char *[]){program, NULL}, "LD_TRACE_LOADED_OBJECTS", NULL);
  g_auto(GStrv) lines = g_strsplit(loaded ? loaded : "", "\n", -1);
  for (char **line = lines; *line; line++) {
    char *path = text_first_match("lib(?:LLVM|clang|rustc).* => (/.*) \\(0x", *line);
    if (path)
      MESSAGE_APPEND(compiler, files, bytes_of(path));
  }
}

/* A plugin for another build of LLVM can crash the compiler, so it is tried on an empty file. */
static bool clang_loads(const char *program, const char *adapter, char **complaint) {
  g_autofree char *plugin = g_strconcat("-fpass-plugin=", adapter, NULL);
  return examine_succeeds((const char *[]){program, "-cc1", plugin, "-emit-llvm-only", "-x", "c",
                                           "/dev/null", "-v", NULL},
                          "LLVM_DISABLE_SYMBOLIZATION", complaint);
}

/* Starting clang costs as much as a small compile. If its library's name gives the major version,
 * one run tells the rest and tries the adapter too. Returns false unless all is well. */
static bool recognize_clang_in_one_run(const tool_call *self, Tree__Compiler *compiler,
                                       const char *program) {
  g_autofree char *major = NULL;
  for (size_t i = 0; i < compiler->n_files && !major; i++) {
    g_autofree char *path = bytes_to_text(compiler->files[i]);
    major = text_first_match("/libclang-cpp\\.so\\.([0-9]+)", path);
  }
  g_autofree char *adapter = major ? adapter_installed_path(self, &llvm_adapters, major) : NULL;
  g_autofree char *said = NULL;
  g_autofree char *version =
      adapter && g_file_test(adapter, G_FILE_TEST_EXISTS) && clang_loads(program, adapter, &said)
          ? text_first_match("^clang -cc1 version ([0-9.]+)", said)
          : NULL;
  if (!version)
    return false;
  compiler->name = bytes_printf("clang %s", version);
  compiler->adapter = bytes_of(g_steal_pointer(&adapter));
  return true;
}

static bool clang_takes(const adapter_request *request, const char *adapter) {
  return clang_loads(request->program, adapter, NULL);
}

static bool add_clang_sample(const adapter_request *request, G_GNUC_UNUSED const char *folder,
                             const char *adapter, GPtrArray *arguments) {
  arguments_add(arguments, "-O3", "-fno-crash-diagnostics");
  arguments_add(arguments, "-c", "-o" ADAPTER_SAMPLE_OUTPUT);
  arguments_add(arguments, "-x", "c");
  g_ptr_array_add(arguments, adapter_kit_path(request->call, "sample.i"));
  if (adapter)
    g_ptr_array_add(arguments, g_strconcat("-fpass-plugin=", adapter, NULL));
  return true;
}

static void examine_clang(const tool_call *self, const char *program, Tree__Compiler *compiler) {
  add_libraries(compiler, program);
  if (examine_is_packaged(program) && recognize_clang_in_one_run(self, compiler, program))
    return;
  g_autofree char *version = examine_version(compiler, program, "clang", "clang version ([0-9.]+)");
  adapter_request request = {&llvm_adapters, self,        program,          compiler,
                             version,        clang_takes, add_clang_sample, NULL};
  if (version)
    adapter_provide(&request, compiler);
}

/* A program built with LLVM inside it may export none of it. lld opens a plugin only once it has
 * bitcode, so the dynamic loader is asked instead. */
static bool host_takes(const adapter_request *request, const char *adapter) {
  const char *const *question = ((const llvm_host *)request->data)->version_options;
  g_autofree char *preload = g_strconcat("LD_PRELOAD=", adapter, NULL);
  return examine_succeeds((const char *[]){"/usr/bin/env", preload, request->program, question[0],
                                           question[1], question[2], NULL},
                          "LD_BIND_NOW", NULL);
}

/* A linker reads only bitcode, which the clang that comes with it has to write. */
static char *make_bitcode(const adapter_request *request, const char *text, const char *folder) {
  g_autofree char *programs = g_path_get_dirname(request->program);
  g_autofree char *clang = g_build_filename(programs, "clang", NULL);
  g_autofree char *bitcode = g_build_filename(folder, "sample.bc", NULL);
  bool made = examine_succeeds((const char *[]){clang, "-flto", "-c", text, "-o", bitcode, NULL},
                               NULL, NULL);
  return made ? g_steal_pointer(&bitcode) : NULL;
}

static bool add_host_sample(const adapter_request *request, const char *folder, const char *adapter,
                            GPtrArray *arguments) {
  const llvm_host *host = request->data;
  g_autofree char *text = adapter_kit_path(request->call, host->sample);
  g_autofree char *bitcode = host->reads_bitcode ? make_bitcode(request, text, folder) : NULL;
  if (host->reads_bitcode && !bitcode)
    return false;
  g_auto(GStrv) options = g_strsplit(host->sample_options, " ", -1);
  g_ptr_array_extend_and_steal(arguments, arguments_copy(options));
  arguments_add(arguments, "-o", ADAPTER_SAMPLE_OUTPUT);
  arguments_add(arguments, bitcode ?: text, NULL);
  if (adapter)
    g_ptr_array_add(arguments, g_strconcat(host->plugin_option, adapter, NULL));
  return true;
}

void llvm_examine_host(const tool_call *self, const char *program, const llvm_host *host,
                       Tree__Compiler *compiler) {
  const char *const *question = host->version_options;
  g_autofree char *banner =
      examine_output((const char *[]){program, question[0], question[1], question[2], NULL});
  g_autofree char *llvm = text_first_match("(?:LLVM version:?|LLD) ([0-9.]+)", banner);
  g_autofree char *own = host->own_version ? text_first_match(host->own_version, banner) : NULL;
  const char *version = own ? own : llvm;
  compiler->name = bytes_printf("%s %s", host->name, version ? version : "(unknown)");
  add_libraries(compiler, program);
  if (!llvm) {
    compiler->why_not = bytes_printf("%s does not say which LLVM it has", program);
    return;
  }
  if (examine_major(llvm) < host->first_with_plugins) {
    compiler->why_not = bytes_printf("%s %s takes no plugin; link with %s %d or later", host->name,
                                     llvm, host->name, host->first_with_plugins);
    return;
  }
  adapter_request request = {&llvm_adapters, self,       program,         compiler,
                             llvm,           host_takes, add_host_sample, host};
  adapter_provide(&request, compiler);
}

void llvm_examine(const tool_call *self, const char *program, Tree__Compiler *compiler) {
  static const llvm_host hosts[] = {
      {.name = "opt",
       .version_options = {"--version"},
       .sample = "sample.ll",
       .sample_options = "-passes=default<O3>",
       .plugin_option = "-load-pass-plugin="},
      {.name = "llc",
       .version_options = {"--version"},
       .sample = "sample.ll",
       .sample_options = "-O3 -filetype=obj",
       .plugin_option = "-load="},
      {.name = "lld",
       .version_options = {"-flavor", "gnu", "--version"},
       .first_with_plugins = 16,
       .sample = "sample.ll",
       .reads_bitcode = true,
       .sample_options = "-flavor gnu -r --lto-O3",
       .plugin_option = "--load-pass-plugin="},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
    if (g_str_equal(self->tool_name, hosts[i].name)) {
      llvm_examine_host(self, program, &hosts[i], compiler);
      return;
    }
  }
  examine_clang(self, program, compiler);
}
