#include "client/compiler/adapter.h"

#include "client/compiler/adapter_cache.h"
#include "client/compiler/adapter_kit.h"
#include "client/compiler/examine.h"

char *adapter_installed_path(const tool_call *call, const adapter_kind *kind, const char *version) {
  return g_strdup_printf("%.*s/%s-%d.so", BYTES_ARG(call->current.trial->modules), kind->stem,
                         examine_major(version));
}

/* A vendor's compiler may load an installed adapter, and yet differ from the headers that it was
 * built with. If the check cannot be made, loading has to do. */
static bool disagrees(const adapter_request *request, const char *adapter) {
  g_autofree char *scratch = g_build_filename(request->call->folder, "check-XXXXXX", NULL);
  if (examine_is_packaged(request->program) || !g_mkdtemp(scratch))
    return false;
  g_autofree char *log_path = g_build_filename(scratch, "log", NULL);
  kit_result result = adapter_kit_check(request, adapter, (kit_place){scratch, log_path});
  folder_remove(scratch);
  g_autofree char *problem = result.problem;
  return problem && result.lasts;
}

static char *find_adapter(const adapter_request *request, char **why_not) {
  const adapter_kind *kind = request->kind;
  g_autofree char *installed = adapter_installed_path(request->call, kind, request->version);
  if (g_file_test(installed, G_FILE_TEST_EXISTS) && request->loads(request, installed) &&
      !disagrees(request, installed))
    return g_steal_pointer(&installed);
  if (examine_major(request->version) < kind->first_major) {
    g_autofree char *project = g_ascii_strup(kind->stem, -1);
    *why_not = g_strdup_printf("bisectd has no adapter for %.*s; it takes %s %d or later",
                               BYTES_ARG(request->compiler->name), project, kind->first_major);
    return NULL;
  }
  g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
  *why_not = kind->find_headers(request, headers);
  return *why_not ? NULL : adapter_cache_get(request, headers, path_name(installed), why_not);
}

void adapter_provide(const adapter_request *request, Tree__Compiler *compiler) {
  if (!examine_wants_adapter(request->call))
    return;
  char *why_not = NULL;
  compiler->adapter = bytes_of(find_adapter(request, &why_not));
  compiler->why_not = bytes_of(why_not);
}
