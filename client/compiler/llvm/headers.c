#include "client/compiler/llvm/headers.h"

#include "client/compiler/examine.h"
#include "lib/support/text.h"

/* A build tree has its generated headers in one folder, and the rest in another. */
static bool are_complete(const GPtrArray *folders, int major) {
  bool has_version = false, has_passes = false;
  for (guint i = 0; i < folders->len; i++) {
    g_autofree char *config =
        g_build_filename(folders->pdata[i], "llvm/Config/llvm-config.h", NULL);
    g_autofree char *passes =
        g_build_filename(folders->pdata[i], "llvm/Passes/PassBuilder.h", NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(config, &text, NULL, NULL);
    g_autofree char *found = text_first_match("^#define LLVM_VERSION_MAJOR ([0-9]+)", text);
    has_version |= found && examine_major(found) == major;
    has_passes |= g_file_test(passes, G_FILE_TEST_EXISTS);
  }
  return has_version && has_passes;
}

/* Empties `folders` unless they will do. */
static bool keep_if_complete(GPtrArray *folders, int major) {
  if (!are_complete(folders, major))
    g_ptr_array_set_size(folders, 0);
  return folders->len > 0;
}

static bool ask_llvm_config(const char *name, int major, GPtrArray *folders) {
  g_autofree char *program = g_find_program_in_path(name);
  g_autofree char *flags =
      program ? examine_output((const char *[]){program, "--cppflags", NULL}) : NULL;
  g_auto(GStrv) words = g_regex_split_simple("\\s+(?=-)|\\s+$", flags ?: "", 0, 0);
  for (char **word = words; *word; word++)
    if (g_str_has_prefix(*word, "-I"))
      g_ptr_array_add(folders, g_strdup(*word + 2));
  return keep_if_complete(folders, major);
}

/* `file` is in the prefix's bin or lib. */
static bool look_in_prefix_of(bytes file, int major, GPtrArray *folders) {
  g_autofree char *path = bytes_to_text(file);
  g_autofree char *real = realpath(path, NULL);
  g_autofree char *prefix = g_canonicalize_filename("../..", real ?: "/");
  g_autofree char *llvm_config = g_build_filename(prefix, "bin/llvm-config", NULL);
  g_ptr_array_add(folders, g_build_filename(prefix, "include", NULL));
  return keep_if_complete(folders, major) || ask_llvm_config(llvm_config, major, folders);
}

char *llvm_headers_find(const adapter_request *request, GPtrArray *folders) {
  const Tree__Compiler *compiler = request->compiler;
  int major = examine_major(request->version);
  /* The program is the first of its files, and its libraries know better. */
  for (size_t i = compiler->n_files; i-- > 0;)
    if (look_in_prefix_of(compiler->files[i], major, folders))
      return NULL;
  /* Those of another build often do, as for rustc. The check of the adapter tells. */
  g_autofree char *versioned = g_strdup_printf("llvm-config-%d", major);
  if (ask_llvm_config(versioned, major, folders) || ask_llvm_config("llvm-config", major, folders))
    return NULL;
  if (examine_is_debian() && g_str_has_prefix(request->program, "/usr/lib/llvm-"))
    return g_strdup_printf("its headers are missing; install llvm-%d-dev", major);
  return g_strdup_printf("its headers are missing; install those of LLVM %d (Debian's llvm-%d-dev)",
                         major, major);
}
