#include "client/compiler/recognise.h"

#include <unistd.h>

#include "client/shared/files.h"
#include "client/shared/preload_variables.h"

/* What the marks may say besides the name of a tool in families.def. */
#define NO_MARKS "unmarked"
#define NO_COMPILER "other"

#define GCC_MARK "%(cc1_options)"
#define CLANG_MARK "unknown integrated tool"

/* The first row whose texts are all in an executable says what it is. They are never translated,
 * stripping leaves them, and they are in the driver itself and not in its libraries. */
static const struct {
  const char *tool;
  const char *texts[2];
} marks[] = {
    /* bisectd's own programs hold this table. */
    {NO_COMPILER, {ENV_WRAPPED}},
    {NO_COMPILER, {GCC_MARK, "is not a valid option to the preprocessor"}},
    {"gfortran", {GCC_MARK, "libgfortran.spec"}},
    {"gcc", {GCC_MARK}},
    /* All of LLVM's tools in one, which is clang only when it is called so. */
    {NO_MARKS, {CLANG_MARK, "USAGE: llvm [subcommand]"}},
    {"zig", {CLANG_MARK, "ZIG_GLOBAL_CACHE_DIR"}},
    {"flang", {CLANG_MARK, "tools include '-fc1'"}},
    {"clang", {CLANG_MARK}},
    {"rustc", {"rustc_driver_impl4main"}},
    {"rustc", {"rustc_driver4main"}},
    {NO_COMPILER, {"CCACHE_", "ccache.conf"}},
};

/* These are not cc-like, so they cannot be watched. A slighter mark bears out their name. */
static const struct {
  const char *tool;
  const char *text;
} name_marks[] = {{"opt", "LLVM"}, {"llc", "LLVM"}, {"rustc", "rustc_driver"}};

static bool holds(GBytes *content, const char *text) {
  return !text ||
         memmem(g_bytes_get_data(content, NULL), g_bytes_get_size(content), text, strlen(text));
}

static const char *read_marks(const char *path) {
  g_autoptr(GBytes) content = file_is_elf(path) ? file_map(path) : NULL;
  if (!content)
    return NO_COMPILER;
  /* An executable may be large, so a text that it lacks is looked for only once. */
  const char *lacking = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
    const char *const *texts = marks[i].texts;
    if (g_strcmp0(texts[0], lacking) == 0 || !holds(content, texts[0]))
      lacking = texts[0];
    else if (holds(content, texts[1]))
      return marks[i].tool;
  }
  const char *name = tool_at(path).name;
  for (size_t i = 0; i < G_N_ELEMENTS(name_marks); i++)
    if (g_strcmp0(name, name_marks[i].tool) == 0 && holds(content, name_marks[i].text))
      return name;
  return NO_MARKS;
}

/* An answer is a symbolic link's target, since the first of several jobs to make that wins. */
static char *answer_path(const char *folder, digest question, const char *extension) {
  return g_strconcat(folder, "/compilers/", digest_to_hex(question).text, extension, NULL);
}

/* The result is never freed. */
static const char *find_marks(const char *path, const char *folder) {
  g_autofree char *real = realpath(path, NULL);
  digest identity = {{0}};
  if (!folder || !real || !file_digest_identity(real, &identity))
    return read_marks(path);
  g_autofree char *link = answer_path(folder, identity, ".marks");
  g_autofree char *known = g_file_read_link(link, NULL);
  if (known)
    return g_intern_string(known);
  const char *found = read_marks(real);
  (void)!symlink(found, link);
  return found;
}

/* One executable may act in several ways, by the name that it is called by. */
static char *conduct_path(const char *path, const char *folder) {
  g_autofree char *real = realpath(path, NULL);
  digest name = {{0}};
  digest_add_text(&name, real ?: path);
  digest_add_text(&name, path_name(path));
  return answer_path(folder, name, ".conduct");
}

program_conduct recognise_conduct(const char *path, const char *folder) {
  g_autofree char *link = folder ? conduct_path(path, folder) : NULL;
  g_autofree char *known = link ? g_file_read_link(link, NULL) : NULL;
  return known ? (program_conduct)g_ascii_strtoull(known, NULL, 10) : CONDUCT_UNKNOWN;
}

program_conduct recognise_note_conduct(const char *path, const char *folder, program_conduct seen) {
  g_autofree char *link = conduct_path(path, folder);
  g_autofree char *number = g_strdup_printf("%d", seen);
  (void)!symlink(number, link);
  return recognise_conduct(path, folder);
}

static bool names_cc_like_compiler(tool_identity named) {
  for (size_t i = 0; i < G_N_ELEMENTS(name_marks); i++)
    if (g_strcmp0(named.name, name_marks[i].tool) == 0)
      return false;
  return named.kind == TOOL_COMPILER;
}

/* The name is the more exact, as with "g++" for "gcc", if the marks bear it out. */
static tool_identity by_marks(tool_identity named, const char *marked_as) {
  tool_identity marked = tool_named(marked_as);
  bool agree = named.kind == marked.kind && named.family_row == marked.family_row;
  return agree && names_cc_like_compiler(named) ? named : marked;
}

/* For a cc-like compiler that has no marks. */
static tool_identity by_name(tool_identity named) {
  return names_cc_like_compiler(named) ? named : tool_named(ANY_CC);
}

static bool is_other_tool(tool_identity named) {
  return named.kind != TOOL_NONE && named.kind != TOOL_COMPILER;
}

tool_identity recognise_program(const char *path, const char *folder) {
  tool_identity named = tool_at(path);
  if (is_other_tool(named))
    return named;
  tool_identity found = by_marks(named, find_marks(path, folder));
  if (found.kind == TOOL_NONE && recognise_conduct(path, folder) == CONDUCT_COMPILES)
    return by_name(named);
  return found;
}

tool_identity recognise_given_compiler(const char *path, const char *folder) {
  tool_identity found = recognise_program(path, folder);
  if (found.kind == TOOL_NONE && g_str_equal(find_marks(path, folder), NO_MARKS) &&
      access(path, X_OK) == 0)
    return by_name(tool_at(path));
  return found;
}
