#include "client/reduce/interest/layout.h"

#include "client/ctl/compare/tokens.h"
#include "client/reduce/interest/sandbox.h"

enum { FORMAT_LIMIT_MS = 10000, MAX_SPACED_LINES = 48 };

static char style[] = "--style={BasedOnStyle: LLVM, ColumnLimit: 100, SortIncludes: false, "
                      "FixNamespaceComments: false, KeepEmptyLinesAtTheStartOfBlocks: false, "
                      "MaxEmptyLinesToKeep: 0}";

char *layout_format(const workbench *bench, const char *text) {
  g_autofree char *path = g_build_filename(bench->folder, bench->file_name, NULL);
  char *formatted = NULL;
  if (!bench->formatter || !workbench_put(bench, text, NULL))
    return g_strdup(text);
  g_auto(sandbox_result) ran = sandbox_run(
      &(sandbox_spec){.argv = (char *[]){(char *)bench->formatter, "-i", style, path, NULL},
                      .folder = bench->folder,
                      .limit_ms = FORMAT_LIMIT_MS,
                      .is_tool = true});
  if (!sandbox_succeeded(&ran) || !g_file_get_contents(path, &formatted, NULL, NULL))
    return g_strdup(text);
  g_autofree char *trimmed = g_strstrip(formatted);
  return g_strconcat(trimmed, "\n", NULL);
}

char *layout_finish(const workbench *bench, const char *text) {
  g_autofree char *dense = layout_format(bench, text);
  /* After a definition or the headers, and before a definition of several lines. */
  g_autoptr(GRegex) gap =
      g_regex_new("^(};?\n(?=.)|#include.*\n(?=[^#\n])|\\S.*[;}]\n(?=(\\w.*[^;}\n]\n)*\\w.*{\n))",
                  G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *spaced = g_regex_replace(gap, dense, -1, 0, "\\0\n", 0, NULL);
  bool fits =
      spaced && bench->formatter && tokens_count_lines(spaced, strlen(spaced)) <= MAX_SPACED_LINES;
  return fits ? g_steal_pointer(&spaced) : g_steal_pointer(&dense);
}
