#include "client/reduce/source/source.h"

#include <dlfcn.h>
#include <glob.h>

#include "client/compiler/stock_flags.h"
#include "client/reduce/source/blame.h"
#include "client/reduce/source/flatten.h"
#include "client/reduce/source/uses.h"
#include "lib/support/text.h"

/* ---- Parsing ---- */

/* The flags that change what a text means, and that libclang knows. */
#define LANGUAGE_FLAGS                                                                             \
  "^(-std=|-ansi$|-stdlib=|--target=|--sysroot=|--gcc-toolchain=|-O[0-3sz]?$|-pthread$|"           \
  "-m(32|64|x32|arch=|cpu=|(no-)?(sse|ssse|avx|fma|bmi|f16c|aes|pclmul|popcnt|lzcnt|ms-bitfields)" \
  ")|"                                                                                             \
  "-f(no-)?(short-enums|short-wchar|(un)?signed-char|pack-struct|ms-extensions|gnu89-inline|"      \
  "exceptions|rtti|char8_t|blocks|fast-math|openmp-simd|operator-names|gnu-keywords|asm$))"

/* libclang looks for its own headers beside the program, and they are beside the library. */
static char *find_resource_folder(void) {
  Dl_info library;
  if (!dladdr(dlsym(RTLD_DEFAULT, "clang_createIndex"), &library))
    return NULL;
  g_autofree char *folder = g_path_get_dirname(library.dli_fname);
  g_autofree char *major =
      text_first_match("version (\\d+)", cursor_intern(clang_getClangVersion()));
  g_autofree char *pattern = g_strdup_printf(
      "%s/{.,..,../llvm-%s/lib,../lib}/clang/%s{,.*}/include", folder, major, major);
  glob_t found;
  char *result =
      glob(pattern, GLOB_BRACE, NULL, &found) == 0 ? g_path_get_dirname(found.gl_pathv[0]) : NULL;
  globfree(&found);
  return result;
}

static GPtrArray *parser_arguments(const reduce_subject *subject, bool with_build_flags) {
  /* GCC accepts by default some of what these warnings make errors of. */
  g_auto(GStrv) fixed =
      flags_split("-w -ferror-limit=0 -fno-spell-checking -Wno-everything -fbracket-depth=2048");
  GPtrArray *arguments = arguments_copy(fixed);
  g_autofree char *resources = find_resource_folder();
  if (resources)
    g_ptr_array_add(arguments, g_strconcat("-resource-dir=", resources, NULL));
  g_autofree char *target =
      text_first_match("^(\\w+-(?:\\w+-)?linux-\\w+)-", path_name(subject->compile.program));
  if (target && with_build_flags)
    g_ptr_array_add(arguments, g_strconcat("--target=", target, NULL));
  g_auto(GStrv) flags = flags_split(subject->compile.preprocessed_flags);
  for (char **flag = flags; with_build_flags && *flag; flag++) {
    if (g_str_equal(*flag, "-target") && flag[1])
      g_ptr_array_add(arguments, g_strconcat("--target=", *++flag, NULL));
    else if (g_regex_match_simple(LANGUAGE_FLAGS, *flag, 0, 0))
      g_ptr_array_add(arguments, g_strdup(*flag));
  }
  return arguments;
}

static bool parse(parsed_source *self, bool with_build_flags) {
  g_autoptr(GPtrArray) arguments = parser_arguments(self->subject, with_build_flags);
  struct CXUnsavedFile file = {self->subject->cplusplus ? "source.cc" : "source.c", self->text,
                               strlen(self->text)};
  return clang_parseTranslationUnit2(
             self->index, file.Filename, (const char *const *)arguments->pdata, (int)arguments->len,
             &file, 1, CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing,
             &self->unit) == CXError_Success;
}

parsed_source *source_parse(const reduce_subject *subject, const char *text, GError **error) {
  g_autoptr(parsed_source) self = g_new(parsed_source, 1);
  *self = (parsed_source){.subject = subject,
                          .text = g_strdup(text),
                          .index = clang_createIndex(false, false),
                          .blamed = cursors_new()};
  /* It may refuse a value, such as a processor that only a later compiler knows. */
  if (!parse(self, true) && !parse(self, false)) {
    error_set(error, "libclang could not parse %s", subject->compile.source);
    return NULL;
  }
  self->graph = graph_new(self->text, self->unit, subject->cplusplus);
  uses_find(self->graph);
  POINTERS_EACH (const char, subject->symbols, symbol)
    blame_symbol(self->graph, symbol, self->blamed);
  return g_steal_pointer(&self);
}

/* ---- Blame ---- */

static void blame_place(parsed_source *self, const GArray *origins, const PB(Place) *place) {
  g_autofree char *file = bytes_to_text(place->file);
  for (guint i = 0; i < origins->len; i++) {
    const line_origin *origin = &g_array_index(origins, line_origin, i);
    /* The line may be a later one of a macro's arguments. */
    bool is_last = i + 1 == origins->len || origin[1].file != origin->file;
    bool holds = origin->line == place->line ||
                 (!is_last && origin->line < place->line && place->line < origin[1].line);
    if (holds && g_str_equal(path_name(g_quark_to_string(origin->file)), path_name(file)))
      blame_offset(self->graph, origin->offset, self->blamed);
  }
}

parsed_source *source_open(const reduce_subject *subject, GError **error) {
  g_auto(flat_source) flat = {0};
  if (!flatten_compile(&subject->compile, &flat, error))
    return NULL;
  parsed_source *self = source_parse(subject, flat.text, error);
  const PB(Cause) *cause = subject->answer.cause;
  for (size_t i = 0; self && cause && i < cause->n_places; i++)
    blame_place(self, flat.origins, cause->places[i]);
  return self;
}

void source_free(parsed_source *self) {
  g_clear_pointer(&self->graph, graph_free);
  g_clear_pointer(&self->unit, clang_disposeTranslationUnit);
  clang_disposeIndex(self->index);
  g_array_unref(self->blamed);
  g_free(self->text);
  g_free(self);
}

GArray *source_roots(const parsed_source *self) {
  return self->blamed->len ? blame_callers(self->graph, g_array_index(self->blamed, CXCursor, 0))
                           : blame_all(self->graph);
}
