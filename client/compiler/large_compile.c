#include "client/compiler/large_compile.h"

#include <unistd.h>

#include "client/compiler/family.h"
#include "client/job/checkpoints.h"
#include "lib/common/variables.h"

static uint64_t size_of_file(const char *path) {
  Tree__Stamp stamp;
  return file_stamp(path, &stamp) ? stamp.size : 0;
}

/* Looks beside the source, and then in the folders of -I. */
static uint64_t size_of_included(const command *compile, const char *name) {
  g_autofree char *folder = g_path_get_dirname(compile->source);
  g_autofree char *beside = g_build_filename(name[0] == '/' ? "/" : folder, name, NULL);
  uint64_t size = size_of_file(beside);
  for (guint i = 1; !size && i < compile->arguments->len; i++) {
    const char *word = compile->arguments->pdata[i];
    if (!compile->options[i] || strncmp(word, "-I", 2) != 0)
      continue;
    bool is_apart = !word[2] && i + 1 < compile->arguments->len;
    const char *given = is_apart ? compile->arguments->pdata[i + 1] : word + 2;
    g_autofree char *path = g_build_filename(given, name, NULL);
    size = size_of_file(path);
  }
  return size;
}

/* `line` follows a "#", and ends before `end`. Returns the file that it includes, or NULL. */
static char *read_include(const char *line, const char *end) {
  g_autofree char *text = g_strchug(g_strndup(line, (gsize)(end - line)));
  const char *opening = g_str_has_prefix(text, "include") ? strpbrk(text, "\"<") : NULL;
  return opening ? g_strndup(opening + 1, strcspn(opening + 1, "\">")) : NULL;
}

/* The source of a unity build only includes other sources. Headers have little code for their size,
 * so they do not count. */
static uint64_t size_of_sources(const command *compile) {
  g_autoptr(GBytes) content = file_map(compile->source);
  size_t size = 0;
  const char *text = content ? g_bytes_get_data(content, &size) : NULL;
  uint64_t total = size;
  for (const char *at = text; size && (at = memchr(at, '#', (size_t)(text + size - at)));) {
    const char *end = memchr(at, '\n', (size_t)(text + size - at)) ?: text + size;
    g_autofree char *name = read_include(at + 1, end);
    if (name && option_listed(" .c .cc .cp .cpp .cxx .c++ .C .m .mm ", strrchr(name, '.')))
      total += size_of_included(compile, name);
    at = end;
  }
  return total;
}

bool large_compile_is_worth_planting(const tool_call *self, const command *compile, bytes key) {
  uint64_t size = self->current.trial->census ? size_of_sources(compile) : 0;
  return checkpoints_are_worthwhile(self, key, size);
}

static bool writes_assembly(const tool_call *self) {
  return self->family->capabilities & FAMILY_WRITES_ASSEMBLY;
}

void large_compile_plant(const tool_call *self, const command *compile, bytes key,
                         GPtrArray *arguments) {
  if (compile->unsavable || !self->family->expose_output ||
      !self->family->expose_output(compile, arguments))
    return;
  /* The output is now written in place, and the old one may have other names too. */
  if (!writes_assembly(self) && g_file_test(compile->output, G_FILE_TEST_IS_REGULAR))
    unlink(compile->output);
  checkpoints_ask(self, key, 1, writes_assembly(self) ? NULL : compile->output);
}

static bool assemble(const tool_call *self, const command *compile, const Tree__Compiler *compiler,
                     const char *assembly) {
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  self->family->expose_output(compile, arguments);
  self->family->apply_plan(compile, arguments, compiler);
  setenv(ENV_ASSEMBLY_FILE, assembly, 1);
  int status = call_run_silently(self, (char **)arguments->pdata);
  unsetenv(ENV_ASSEMBLY_FILE);
  return status == 0;
}

static bool copy_output(const char *from, const char *to) {
  g_autoptr(GBytes) content = file_map(from);
  return content &&
         file_publish(to, g_bytes_get_data(content, NULL), g_bytes_get_size(content), NULL);
}

bool large_compile_resume(const tool_call *self, const command *compile, bytes key,
                          const Tree__Compiler *compiler) {
  g_autofree char *written = g_strdup_printf("%s/scratch/%d.resumed", self->folder, (int)getpid());
  bool done = checkpoints_resume(self, key, written) &&
              (writes_assembly(self) ? assemble(self, compile, compiler, written)
                                     : copy_output(written, compile->output));
  unlink(written);
  return done;
}
