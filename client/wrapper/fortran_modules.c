#include "client/wrapper/fortran_modules.h"

#include <errno.h>
#include <unistd.h>

#include "client/compiler/baseline.h"
#include "client/compiler/examine.h"
#include "client/wrapper/held.h"

/* ---- Trying the two compilers ---- */

static bool accepts(const GPtrArray *driver, const char *folder, const char *text) {
  g_autofree char *source = g_build_filename(folder, "probe.f90", NULL);
  g_autoptr(GPtrArray) arguments = arguments_copy((char **)driver->pdata);
  arguments_add(arguments, "-fsyntax-only", source);
  arguments_add(arguments, "-J", folder);
  return file_write(source, bytes_of(text), false, NULL) &&
         examine_succeeds((const char *const *)arguments->pdata, NULL, NULL);
}

static bool cannot_read(const GPtrArray *reader, const GPtrArray *writer, const char *folder) {
  folder_remove(folder);
  g_mkdir_with_parents(folder, 0700);
  bool fails = accepts(writer, folder, "module bisect_probe\ninteger :: n\nend module\n") &&
               !accepts(reader, folder, "use bisect_probe\nend\n");
  folder_remove(folder);
  return fails;
}

static bool formats_differ(const tool_call *self, const GPtrArray *spelled) {
  digest name = {{0}};
  held_digest(self, spelled, &name);
  file_digest_identity(self->program, &name);
  g_autofree char *link =
      g_strconcat(self->folder, "/compilers/", digest_to_hex(name).text, ".modules", NULL);
  g_autofree char *known = g_file_read_link(link, NULL);
  if (known)
    return g_str_equal(known, "apart");
  g_autofree char *folder = g_strdup_printf("%s/scratch/%d.modules", self->folder, (int)getpid());
  g_autoptr(GPtrArray) own = arguments_copy((char *[]){(char *)self->program, NULL});
  g_autoptr(GPtrArray) good = held_driver(self, spelled);
  bool differ = cannot_read(good, own, folder) || cannot_read(own, good, folder);
  (void)!symlink(differ ? "apart" : "shared", link);
  return differ;
}

bool fortran_modules_are_apart(const tool_call *self, const command *compile) {
  const Tree__Baseline *baseline = self->current.trial->baseline;
  if (!baseline || !baseline->n_compiler || !baseline_compiles_fortran(compile) ||
      g_str_equal(compile->source, "-"))
    return false;
  g_autoptr(GPtrArray) spelled =
      baseline_spell(held_baseline(self), self->program, compile->arguments, NULL);
  return spelled && formats_differ(self, spelled);
}

/* ---- The mirror ---- */

/* Makes the folder that stands for another, and returns its path. */
static char *mirror_of(const tool_call *self, const char *folder) {
  g_autofree char *real = realpath(folder, NULL) ?: g_canonicalize_filename(folder, NULL);
  char *mirror = g_build_filename(self->folder, "modules", real, NULL);
  g_mkdir_with_parents(mirror, 0700);
  return mirror;
}

static void search_folder(const tool_call *self, const char *folder, GPtrArray *mirrors,
                          GPtrArray *originals) {
  g_autofree char *mirror = mirror_of(self, folder);
  g_autofree char *absolute = path_absolute(folder);
  arguments_add(mirrors, "-I", mirror);
  arguments_add(originals, "-I", absolute);
}

/* The compiler looks for modules beside the source before it heeds -I, so a link stands for the
 * source. It has the same relative path, since that goes into the program's messages. */
static char *mirror_source(const char *source, const char *here) {
  if (source[0] == '/')
    return g_strdup(source);
  g_autofree char *real = path_absolute(source);
  g_autofree char *name = g_strdup(strstr(source, "..") ? path_name(source) : source);
  g_autofree char *link = g_build_filename(here, name, NULL);
  g_autofree char *folder = g_path_get_dirname(link);
  g_mkdir_with_parents(folder, 0700);
  g_autofree char *target =
      symlink(real, link) == 0 ? g_strdup(real) : g_file_read_link(link, NULL);
  return g_strdup(g_strcmp0(target, real) == 0 ? name : real);
}

/* Returns the folder that an option such as -I names, and steps over it. */
static const char *take_folder(const command *compile, guint *index, const char *option) {
  char **words = (char **)compile->arguments->pdata;
  if (!compile->options[*index] || !g_str_has_prefix(words[*index], option))
    return NULL;
  const char *joined = words[*index] + strlen(option);
  return *joined || !words[*index + 1] ? joined : words[++*index];
}

/* Such as the value of -isystem or -fintrinsic-modules-path. */
static bool is_path(const command *compile, guint index) {
  const char *option = compile->options[index - 1] ?: "";
  return !compile->options[index] && (g_str_has_prefix(option, "-i") || strstr(option, "-path"));
}

/* Returns the compile without its output, as it is to run in the folder `here`. */
static GPtrArray *in_mirror(const tool_call *self, const command *compile, const char *here) {
  GPtrArray *arguments = command_select(compile, 0);
  GPtrArray *originals = arguments_copy((char *[]){NULL});
  GPtrArray *others = arguments_copy((char *[]){NULL});
  g_autofree char *beside = g_path_get_dirname(compile->source);
  search_folder(self, ".", arguments, originals);
  search_folder(self, beside, arguments, originals);
  for (guint i = 1; i < compile->arguments->len; i++) {
    const char *word = compile->arguments->pdata[i];
    const char *written = take_folder(compile, &i, "-J") ?: take_folder(compile, &i, "-module-dir");
    const char *searched = written ?: take_folder(compile, &i, "-I");
    if (written) {
      arguments_add(others, "-J", NULL);
      g_ptr_array_add(others, mirror_of(self, written));
    }
    if (searched)
      search_folder(self, searched, arguments, originals);
    else if (compile->roles[i] == ROLE_SOURCE)
      g_ptr_array_add(others, mirror_source(word, here));
    else if (compile->roles[i] == ROLE_FLAG)
      g_ptr_array_add(others, is_path(compile, i) ? path_absolute(word) : g_strdup(word));
  }
  g_ptr_array_extend_and_steal(arguments, originals);
  g_ptr_array_extend_and_steal(arguments, others);
  return arguments;
}

static void enter(const char *folder) {
  GError *error = NULL;
  if (chdir(folder) == 0)
    return;
  error_set(&error, "cannot enter %s: %s", folder, g_strerror(errno));
  call_fail(error);
}

/* The compiler looks in the current folder first of all, so it runs in the mirror. */
static int run_in_mirror(const tool_call *self, const command *compile, bool makes_code) {
  g_autofree char *origin = g_get_current_dir();
  g_autofree char *here = mirror_of(self, ".");
  g_autofree char *source = path_absolute(compile->source);
  g_autofree char *output = path_absolute(compile->output);
  g_autoptr(GPtrArray) arguments = in_mirror(self, compile, here);
  arguments_add(arguments, makes_code ? "-o" : "-fsyntax-only", makes_code ? output : NULL);
  g_autoptr(GPtrArray) spelled = held_arguments(self, arguments);
  enter(here);
  int status =
      makes_code ? held_run_compile(self, spelled, source) : held_run_silently(self, spelled);
  enter(origin);
  return status;
}

int fortran_modules_hold(const tool_call *self, const command *compile) {
  g_autoptr(GPtrArray) own = command_select(compile, ~(unsigned)ROLE_LINK);
  g_free(own->pdata[0]);
  own->pdata[0] = path_absolute(self->program);
  arguments_add(own, "-fsyntax-only", "-w");
  /* The bug may be that this fails. */
  held_run_silently(self, own);
  return run_in_mirror(self, compile, true);
}

void fortran_modules_mirror(const tool_call *self, const command *compile) {
  run_in_mirror(self, compile, false);
}
