#include "shared/command.h"

#include <libiberty/libiberty.h>

#include "shared/tools.h"

/* Options whose value is the next argument. GCC's are all here. Missing one of clang's matters only
 * if its value looks like a source: the command then counts as compound, and clang sorts it out. */
static const char valued_flags[] =
    " -x -I -D -U -B -F -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix"
    " -iwithprefixbefore -isysroot -imultilib -include-pch -ivfsoverlay -Xclang -Xassembler"
    " -Xpreprocessor -mllvm -target -arch --param --sysroot --config -resource-dir -MJ"
    " -serialize-diagnostics --serialize-diagnostics -dumpbase -dumpbase-ext -dumpdir -aux-info"
    " -main-file-name -dwarf-debug-flags -record-command-line -A -J -specs --specs -wrapper"
    " -imultiarch -fintrinsic-modules-path --assert --define-macro --undefine-macro --dump"
    " --dumpbase --dumpbase-ext --dumpdir --for-assembler --imacros --include --include-directory"
    " --include-directory-after --include-prefix --include-with-prefix --prefix"
    " --include-with-prefix-after --include-with-prefix-before ";
static const char valued_link_options[] =
    " -L -l -T -u -z -e -R -h -Xlinker -rpath -Tbss -Tdata -Ttext --entry --for-linker --force-link"
    " --library-directory ";
static const char valued_dependency_options[] = " -MF -MT -MQ -dependency-file ";
static const char dependency_switches[] = " -MD -MMD -MP -MV -sys-header-deps ";
static const char no_code_switches[] =
    " -E -M -MM -fsyntax-only -### --analyze --precompile -emit-ast -emit-pch -cc1as --version"
    " --help -dumpversion -dumpmachine ";
static const char frontend_actions[] = " -emit-obj -S -emit-llvm -emit-llvm-bc ";
static const char source_extensions[] =
    " .c .i .cc .cp .cpp .cxx .c++ .C .CC .CPP .CXX .ii .m .mi .mm .M .mii .cppm .ccm .cxxm .ll"
    " .bc .CP ";
static const char fortran_extensions[] =
    " .f .for .ftn .f90 .f95 .f03 .f08 .fpp .F .FOR .FTN .F90 .F95 .F03 .F08 .FPP ";
static const char assembly_extensions[] = " .s .S .sx .asm ";

static const char *const link_prefixes[] = {"-L", "-l", "-Wl,", "-fuse-ld", "--ld-path", NULL};
static const char *const dependency_prefixes[] = {"-MF", "-MT", "-MQ", "-Wp,-M", NULL};
static const char *const recording_prefixes[] = {"-grecord-",          "-frecord-",
                                                 "-dwarf-debug-flags", "-record-command-line",
                                                 "-fembed-bitcode",    NULL};
static const char *const unsavable_prefixes[] = {"-gsplit-dwarf",
                                                 "-split-dwarf",
                                                 "--coverage",
                                                 "-coverage",
                                                 "-ftest-coverage",
                                                 "-save-",
                                                 "--save-",
                                                 "-fstack-usage",
                                                 "-stack-usage",
                                                 "-ftime-trace",
                                                 "-fsave-optimization-record",
                                                 "-foptimization-record",
                                                 "-opt-record",
                                                 "-MJ",
                                                 "-serialize-diagnostic",
                                                 "--serialize-diagnostic",
                                                 "-fmodule",
                                                 "-fprebuilt-module",
                                                 "-fprofile-use",
                                                 "-fprofile-instr-use",
                                                 "-fthin-link-bitcode",
                                                 "-fthinlto-index",
                                                 "-fdump-",
                                                 "-working-directory",
                                                 "-fcallgraph-info",
                                                 "-fopt-info",
                                                 "-fauto-profile",
                                                 "-fbranch-probabilities",
                                                 "-aux-info",
                                                 "-Wa,-a",
                                                 NULL};

static bool listed(const char *list, const char *word) {
  size_t length = word ? strlen(word) : 0;
  for (const char *at = length ? strstr(list + 1, word) : NULL; at; at = strstr(at + 1, word))
    if (at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

static bool has_any_prefix(const char *word, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (g_str_has_prefix(word, *prefixes))
      return true;
  return false;
}

GPtrArray *arguments_expand(char *const *argv) {
  int count = (int)g_strv_length((char **)argv);
  char **expanded = (char **)argv;
  expandargv(&count, &expanded);
  GPtrArray *arguments = g_ptr_array_new_null_terminated((guint)count, g_free, TRUE);
  for (int i = 0; i < count; i++)
    g_ptr_array_add(arguments, g_strdup(expanded[i]));
  if (expanded != argv)
    freeargv(expanded);
  return arguments;
}

GPtrArray *arguments_copy(char *const *argv) {
  GPtrArray *arguments = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (; *argv; argv++)
    g_ptr_array_add(arguments, g_strdup(*argv));
  return arguments;
}

char *arguments_quote(const GPtrArray *arguments) {
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_";
  GString *line = g_string_new(NULL);
  for (guint i = 0; i < arguments->len; i++) {
    const char *word = arguments->pdata[i];
    g_autofree char *quoted = *word && !word[strspn(word, plain)] ? NULL : g_shell_quote(word);
    g_string_append_printf(line, "%s%s", i ? " " : "", quoted ? quoted : word);
  }
  return g_string_free(line, FALSE);
}

/* What the arguments so far have said. */
typedef struct reading {
  const char *language;
  const char *output;
  const char *dependency_file;
  unsigned sources;
  unsigned assembly_sources;
  bool wants_dependencies;
  bool no_code;
  bool object;
  bool assembly;
  bool bitcode;
  bool frontend_action;
} reading;

static role read_input(command *self, reading *seen, const char *word) {
  const char *extension = strrchr(path_name(word), '.');
  const char *language = g_strcmp0(seen->language, "none") == 0 ? NULL : seen->language;
  bool fortran = language ? listed(" f77 f77-cpp-input f95 f95-cpp-input ", language)
                          : listed(fortran_extensions, extension);
  self->inputs++;
  /* It writes and reads modules. */
  self->unsavable |= fortran;
  if (language ? g_str_has_prefix(language, "assembler") : listed(assembly_extensions, extension)) {
    seen->assembly_sources++;
    self->source = self->source ? self->source : word;
  } else if (language ? !strstr(language, "header")
                      : fortran || listed(source_extensions, extension)) {
    self->source = seen->sources++ ? self->source : word;
  } else {
    return ROLE_LINK;
  }
  return ROLE_SOURCE;
}

/* To the preprocessor, -MD and -MMD take the file as their value. */
static void read_preprocessor_options(reading *seen, const char *list) {
  g_auto(GStrv) words = g_strsplit(list, ",", -1);
  for (char **at = words; at[0] && at[1]; at++) {
    seen->wants_dependencies |= listed(" -MD -MMD ", *at);
    if (listed(" -MD -MMD -MF ", *at))
      seen->dependency_file = g_intern_string(*++at);
  }
}

static role read_dependency_option(reading *seen, const char *word, const char *value) {
  if (g_str_has_prefix(word, "-Wp,"))
    read_preprocessor_options(seen, word + strlen("-Wp,"));
  else if (g_str_has_prefix(word, "-MF") || g_str_equal(word, "-dependency-file"))
    seen->dependency_file = value ? value : word + 3;
  seen->wants_dependencies |= listed(" -MD -MMD -dependency-file ", word);
  return ROLE_DEPENDENCY;
}

static role read_flag(command *self, reading *seen, const char *word, const char *value) {
  if (g_str_has_prefix(word, "-x"))
    seen->language = value ? value : word + 2;
  seen->no_code |= listed(no_code_switches, word);
  seen->object |= g_str_equal(word, "-c");
  seen->assembly |= g_str_equal(word, "-S");
  seen->bitcode |= g_str_equal(word, "-emit-llvm");
  seen->frontend_action |= listed(frontend_actions, word);
  self->unsavable |= has_any_prefix(word, unsavable_prefixes);
  /* GCC's adapter keeps its own option out of the record. */
  self->records_flags |= !self->gcc && has_any_prefix(word, recording_prefixes);
  return ROLE_FLAG;
}

/* `value` is the next argument, if `word` takes it. */
static role read_option(command *self, reading *seen, const char *word, const char *value) {
  bool joined_output = !self->frontend && g_str_has_prefix(word, "-o") &&
                       !g_str_has_prefix(word, "-objcmt") && !g_str_has_prefix(word, "-object-");
  if (g_str_equal(word, "-o") || joined_output) {
    seen->output = value ? value : word + 2;
    return ROLE_OUTPUT;
  }
  if (g_str_equal(word, "--output") || g_str_has_prefix(word, "--output=")) {
    seen->output = value ? value : word + strcspn(word, "=") + (strchr(word, '=') != NULL);
    return ROLE_OUTPUT;
  }
  if (listed(valued_dependency_options, word) || listed(dependency_switches, word) ||
      has_any_prefix(word, dependency_prefixes))
    return read_dependency_option(seen, word, value);
  if (!self->frontend && (listed(valued_link_options, word) || has_any_prefix(word, link_prefixes)))
    return ROLE_LINK;
  return read_flag(self, seen, word, value);
}

static bool takes_value(const char *word) {
  return listed(" -o --output ", word) || listed(valued_flags, word) ||
         listed(valued_link_options, word) || listed(valued_dependency_options, word);
}

static void conclude(command *self, const reading *seen) {
  self->links = !self->frontend && !seen->object && !seen->assembly;
  self->names_output = seen->output != NULL;
  if (self->gcc && g_strcmp0(seen->language, "lto") == 0) {
    self->kind = COMMAND_LINK_STAGE;
    return;
  }
  if (seen->no_code || !self->source || (self->frontend && !seen->frontend_action))
    return;
  if (seen->sources == 0)
    self->kind = COMMAND_ASSEMBLE;
  else if (self->links || seen->sources + seen->assembly_sources > 1)
    self->kind = COMMAND_COMPOUND;
  else
    self->kind = COMMAND_COMPILE;

  static const char *const extensions[2][2] = {{".o", ".bc"}, {".s", ".ll"}};
  if (seen->output || self->links)
    self->output = g_strdup(seen->output ? seen->output : "a.out");
  else
    self->output =
        path_with_extension(path_name(self->source), extensions[seen->assembly][seen->bitcode]);
  if (seen->wants_dependencies)
    self->dependency_file = seen->dependency_file ? g_strdup(seen->dependency_file)
                                                  : path_with_extension(self->output, ".d");
}

command *command_parse(const char *program, char *const *argv) {
  command *self = g_new0(command, 1);
  self->gcc = tool_at(program) == TOOL_GCC;
  self->arguments = arguments_expand(argv);
  char **words = (char **)self->arguments->pdata;
  self->roles = g_new0(role, self->arguments->len);
  self->frontend = g_strcmp0(words[1], "-cc1") == 0;
  reading seen = {0};
  for (guint i = 1; words[i]; i++) {
    if (words[i][0] != '-' || !words[i][1]) {
      self->roles[i] = read_input(self, &seen, words[i]);
      /* What the front end has that is no source is the value of one of its many options. */
      if (self->frontend && self->roles[i] == ROLE_LINK)
        self->roles[i] = ROLE_FLAG;
      continue;
    }
    const char *value = takes_value(words[i]) ? words[i + 1] : NULL;
    self->roles[i] = read_option(self, &seen, words[i], value);
    if (value) {
      self->roles[i + 1] = self->roles[i];
      i++;
    }
  }
  conclude(self, &seen);
  return self;
}

void command_free(command *self) {
  g_ptr_array_unref(self->arguments);
  g_free(self->roles);
  g_free(self->output);
  g_free(self->dependency_file);
  g_free(self);
}

GPtrArray *command_select(const command *self, unsigned roles) {
  GPtrArray *chosen = g_ptr_array_new_null_terminated(self->arguments->len, g_free, TRUE);
  for (guint i = 0; i < self->arguments->len; i++)
    if (i == 0 || (self->roles[i] & roles))
      g_ptr_array_add(chosen, g_strdup(self->arguments->pdata[i]));
  return chosen;
}

void command_digest(const command *self, unsigned roles, digest *sum) {
  /* The program's name chooses the language and the target. */
  digest_add_text(sum, path_name(self->arguments->pdata[0]));
  for (guint i = 1; i < self->arguments->len; i++)
    if (self->roles[i] & roles)
      digest_add_text(sum, self->arguments->pdata[i]);
}

void command_insert(const command *self, GPtrArray *arguments, ...) {
  /* -cc1 must stay first. */
  int at = self->frontend ? 2 : 1;
  if (!self->frontend && !self->gcc) {
    g_ptr_array_insert(arguments, at++, g_strdup("--start-no-unused-arguments"));
    g_ptr_array_insert(arguments, at, g_strdup("--end-no-unused-arguments"));
  }
  va_list options;
  va_start(options, arguments);
  for (const char *option; (option = va_arg(options, const char *));)
    g_ptr_array_insert(arguments, at++, g_strdup(option));
  va_end(options);
}

void command_insert_adapter(const command *self, GPtrArray *arguments,
                            const Tree__Compiler *compiler) {
  g_autofree char *plugin = g_strdup_printf("%s=%.*s", self->gcc ? "-fplugin" : "-fpass-plugin",
                                            BYTES_ARG(compiler->adapter));
  if (self->gcc)
    /* Without the second, a crash gives the same status as an error in the source. */
    command_insert(self, arguments, plugin, "-pass-exit-codes", NULL);
  else
    /* Without the second, every trial that crashes the compiler leaves a reproducer in /tmp. */
    command_insert(self, arguments, plugin, self->frontend ? NULL : "-fno-crash-diagnostics", NULL);
}
