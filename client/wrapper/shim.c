#include "client/wrapper/shim.h"

#include <stdio.h>
#include <unistd.h>

#include "client/compiler/tools.h"
#include "client/shared/install.h"
#include "lib/common/variables.h"
#include "lib/support/text.h"

#define SHIMS_FOLDER "shims"

/* A shim does no harm to a program that is no compiler, so a loose guess will do. */
static bool has_tools_name(const char *name) {
  return tool_named(name).kind != TOOL_NONE ||
         g_regex_match_simple("^[^.]*(cc|\\+\\+)(-[0-9.]+)?$", name, G_REGEX_RAW, 0);
}

/* Passes over the start of "CC=gcc" or "--cc=gcc". */
static const char *program_in(const char *word) {
  return strchr(word, '=') ? strchr(word, '=') + 1 : word;
}

size_t shim_find_launched(char *const *argv) {
  static const char build_tools[] = " bash cargo cmake gmake make meson ninja scons sh waf ";
  for (size_t i = 1; argv[i]; i++) {
    const char *program = program_in(argv[i]);
    if (option_listed(" -D -I -L -MF -MQ -MT -U -l -o -x ", argv[i - 1]) ||
        g_str_has_prefix(argv[i], "-D") || g_str_has_prefix(argv[i], "-f") || program[0] == '-')
      continue;
    g_autofree char *found = g_find_program_in_path(program);
    if (found && tool_form(found) != FORM_NONE && !strstr(path_name(found), ".so") &&
        (has_tools_name(path_name(found)) || option_listed(build_tools, path_name(found)) ||
         tool_is_called_like_compiler(argv + i)))
      return i;
  }
  return 0;
}

static void append_quoted(GString *script, const char *before, const char *word) {
  g_autofree char *quoted = g_shell_quote(word);
  g_string_append_printf(script, "%s%s", before, quoted);
}

/* Returns the lines that all shims of this call share, for g_free. They start $program. */
static char *write_ending(const tool_call *self) {
  GString *script = g_string_new(NULL);
  /* What a shim starts is in the trial, and must not find shims. */
  append_quoted(script, "case ${PATH-} in ", self->folder);
  g_string_append(script, "/" SHIMS_FOLDER "/*) PATH=${PATH#*:} ;; esac\n");
  append_quoted(script, "[ -e ", getenv(ENV_TRIAL_FILE));
  g_string_append(script, " ] || exec \"$program\" \"$@\"\n"
                          "if [ -z \"${" ENV_WRAPPER "+set}\" ]; then");
  g_auto(GStrv) environment = g_get_environ();
  g_autoptr(GPtrArray) entries = arguments_copy(environment);
  text_sort(entries);
  for (char **entry = (char **)entries->pdata; *entry; entry++)
    if (g_regex_match_simple("^(?!" ENV_WRAPPED "=)BISECT_\\w+=.", *entry, G_REGEX_RAW, 0))
      append_quoted(script, "\n  export ", *entry);
  g_autofree char *preload = install_preload();
  append_quoted(script, "\n  export LD_PRELOAD=\"${LD_PRELOAD:+$LD_PRELOAD:}\"", preload);
  append_quoted(script, "\nfi\nexec ", getenv(ENV_WRAPPER));
  g_string_append(script, " \"$program\" \"$program\" \"$@\"\n");
  return g_string_free(script, FALSE);
}

static void write_shim(const char *folder, const char *program, const char *ending) {
  g_autofree char *path = g_build_filename(folder, path_name(program), NULL);
  g_autoptr(GString) script = g_string_new("#!/bin/sh\n");
  append_quoted(script, "program=", program);
  g_string_append_printf(script, "\n%s", ending);
  GError *error = NULL;
  if (!g_file_set_contents_full(path, script->str, (gssize)script->len, G_FILE_SET_CONTENTS_NONE,
                                0700, &error))
    call_fail(error);
}

/* Writes the shims that go with `subject`. */
typedef void fill_folder_fn(const char *folder, const char *subject, const char *ending);

/* The last folder comes first, so that an earlier one's shim replaces its namesake. */
static void write_shims_for_path(const char *folder, const char *search, const char *ending) {
  g_auto(GStrv) sources = g_strsplit(search, ":", -1);
  for (guint i = g_strv_length(sources); i-- > 0;) {
    g_autofree char *source = g_canonicalize_filename(sources[i], NULL);
    g_autoptr(GDir) entries = g_dir_open(source, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
      g_autofree char *program = g_build_filename(source, name, NULL);
      if (has_tools_name(name) && access(program, X_OK) == 0 && tool_form(program) != FORM_NONE)
        write_shim(folder, program, ending);
    }
  }
}

/* Returns a folder of shims, for g_free. It is named for its content, so a build tool sees the same
 * commands in every trial, and it appears whole. */
static char *provide_folder(const tool_call *self, fill_folder_fn *fill, const char *subject) {
  g_autofree char *ending = write_ending(self);
  digest name = digest_of(ending, strlen(ending));
  digest_add_text(&name, subject);
  char *folder = g_build_filename(self->folder, SHIMS_FOLDER, digest_to_hex(name).text, NULL);
  if (g_file_test(folder, G_FILE_TEST_IS_DIR))
    return folder;
  g_autofree char *draft = g_strdup_printf("%s.%d", folder, (int)getpid());
  g_mkdir_with_parents(draft, 0700);
  fill(draft, subject, ending);
  if (rename(draft, folder) != 0)
    folder_remove(draft);
  return folder;
}

static void add_to_path(const tool_call *self) {
  const char *search = getenv("PATH");
  g_autofree char *shims = g_build_filename(self->folder, SHIMS_FOLDER, NULL);
  if (!search || strstr(search, shims) || strchr(shims, ':'))
    return;
  g_autofree char *folder = provide_folder(self, write_shims_for_path, search);
  g_autofree char *longer = g_strconcat(folder, ":", search, NULL);
  setenv("PATH", longer, 1);
}

GPtrArray *shim_hand_out(const tool_call *self) {
  GPtrArray *arguments = arguments_copy(self->argv);
  size_t index = shim_find_launched(self->argv);
  if (index) {
    g_autofree char *word = arguments->pdata[index];
    g_autofree char *found = g_find_program_in_path(program_in(word));
    g_autofree char *program = path_absolute(found);
    g_autofree char *folder = provide_folder(self, write_shim, program);
    arguments->pdata[index] = g_strdup_printf("%.*s%s/%s", (int)(program_in(word) - word), word,
                                              folder, path_name(program));
  }
  add_to_path(self);
  return arguments;
}
