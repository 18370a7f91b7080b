#include "client/reduce/interest/layout.h"

#include "client/reduce/interest/sandbox.h"

enum { FORMAT_LIMIT_MS = 10000 };

#define STYLE                                                                                      \
  "--style={BasedOnStyle: LLVM, ColumnLimit: 100, SortIncludes: false, "                           \
  "FixNamespaceComments: false, KeepEmptyLinesAtTheStartOfBlocks: false}"

char *layout_format(const workbench *bench, const char *text) {
  g_autofree char *path = g_build_filename(bench->folder, bench->file_name, NULL);
  char *formatted = NULL;
  if (!bench->formatter || !workbench_put(bench, text, NULL))
    return g_strdup(text);
  g_auto(sandbox_result) ran = sandbox_run(
      &(sandbox_spec){.argv = (char *[]){(char *)bench->formatter, "-i", STYLE, path, NULL},
                      .folder = bench->folder,
                      .limit_ms = FORMAT_LIMIT_MS,
                      .is_tool = true});
  if (!sandbox_succeeded(&ran) || !g_file_get_contents(path, &formatted, NULL, NULL))
    return g_strdup(text);
  g_autofree char *trimmed = g_strstrip(formatted);
  return g_strconcat(trimmed, "\n", NULL);
}
