#include "client/shared/command.h"

static const char link_options[] =
    " -T -u -z -e -R -h -Xlinker -rpath -Tbss -Tdata -Ttext --entry /link ";
static const char dependency_switches[] = " -MD -MMD -MP -MV -sys-header-deps -dependency-file ";
static const char no_code_switches[] =
    " -E -M -MM -fsyntax-only -### --analyze --precompile -emit-ast -emit-pch -cc1as --version"
    " --help -dumpversion -dumpmachine ";
static const char frontend_actions[] = " -emit-obj -S -emit-llvm -emit-llvm-bc ";
static const char source_extensions[] =
    " .c .i .cc .cp .cpp .cxx .c++ .C .CPP .ii .m .mi .mm .M .mii ";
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
                                                 "/showIncludes",
                                                 "/sourceDependencies",
                                                 "/Yc",
                                                 "/FA",
                                                 "/Fa",
                                                 NULL};

/* What the arguments so far have said. */
typedef struct command_reading {
  const char *language;
  const char *output;
  /* From /Fo and /Fe. */
  const char *cl_object;
  const char *cl_program;
  const char *dependency_file;
  unsigned sources;
  unsigned assembly_sources;
  bool wants_dependencies;
  bool no_code;
  bool object;
  bool assembly;
  bool bitcode;
  bool frontend_action;
} command_reading;

static bool has_trait(const command *self, dialect_trait trait) {
  return self->dialect->traits & trait;
}

/* How many arguments name the program. */
static guint program_words(const command *self) {
  return self->dialect && has_trait(self, DIALECT_SUBCOMMAND) ? 2 : 1;
}

static bool is_source_extension(const command *self, const char *extension) {
  const char *more = self->dialect->more_sources;
  return option_listed(source_extensions, extension) ||
         option_listed(fortran_extensions, extension) || (more && option_listed(more, extension));
}

static role read_input(command *self, command_reading *seen, const char *word) {
  const char *extension = strrchr(path_name(word), '.');
  const char *language = g_strcmp0(seen->language, "none") == 0 ? NULL : seen->language;
  bool fortran = language ? option_listed(" f77 f77-cpp-input f95 f95-cpp-input ", language)
                          : option_listed(fortran_extensions, extension);
  self->inputs++;
  /* A Fortran compile writes and reads module files on the side. */
  self->unsavable |= fortran;
  if (language ? g_str_has_prefix(language, "assembler")
               : option_listed(assembly_extensions, extension)) {
    seen->assembly_sources++;
    self->source = self->source ? self->source : word;
  } else if (language ? !strstr(language, "header") : is_source_extension(self, extension)) {
    self->source = seen->sources++ ? self->source : word;
  } else {
    return ROLE_LINK;
  }
  return ROLE_SOURCE;
}

/* To the preprocessor, -MD and -MMD take the file as their value. */
static void read_preprocessor_options(command_reading *seen, const char *list) {
  g_auto(GStrv) words = g_strsplit(list, ",", -1);
  for (char **at = words; at[0] && at[1]; at++) {
    seen->wants_dependencies |= option_listed(" -MD -MMD ", *at);
    if (option_listed(" -MD -MMD -MF ", *at))
      seen->dependency_file = g_intern_string(*++at);
  }
}

static role read_dependency_option(command_reading *seen, const char *word, const char *value) {
  if (g_str_has_prefix(word, "-Wp,"))
    read_preprocessor_options(seen, word + strlen("-Wp,"));
  else if (g_str_has_prefix(word, "-MF") || g_str_equal(word, "-dependency-file"))
    seen->dependency_file = value ? value : word + 3;
  seen->wants_dependencies |= option_listed(" -MD -MMD -dependency-file ", word);
  return ROLE_DEPENDENCY;
}

static role read_flag(command *self, command_reading *seen, const char *word, const char *value) {
  if (g_str_has_prefix(word, "-x"))
    seen->language = value ? value : word + 2;
  seen->no_code |= option_listed(no_code_switches, word);
  seen->object |= g_str_equal(word, "-c");
  seen->assembly |= g_str_equal(word, "-S");
  seen->bitcode |= g_str_equal(word, "-emit-llvm");
  self->keeps_temporaries |= g_str_has_prefix(word, "-save-temps");
  if (option_listed(" -fintegrated-as -integrated-as -fno-integrated-as -no-integrated-as ", word))
    self->runs_assembler = strstr(word, "no-") != NULL;
  seen->frontend_action |= option_listed(frontend_actions, word);
  self->unsavable |= option_has_prefix(word, unsavable_prefixes);
  if (has_trait(self, DIALECT_RECORDS_FLAGS))
    self->records_flags |= option_has_prefix(word, recording_prefixes);
  return ROLE_FLAG;
}

/* An MSVC-style driver names files in /Fo, /Fe, /Tc and /Tp, with or without a colon. */
static role read_cl_file(command *self, command_reading *seen, const char *word,
                         const char *value) {
  const char *file = value ? value : word + strlen("/Fo") + (word[strlen("/Fo")] == ':');
  if (word[1] == 'F') {
    *(word[2] == 'o' ? &seen->cl_object : &seen->cl_program) = *file ? file : NULL;
    return ROLE_OUTPUT;
  }
  self->inputs++;
  self->source = seen->sources++ ? self->source : file;
  return ROLE_SOURCE;
}

/* `word` is in its usual spelling, and `value` is the next argument if the option takes it. */
static role read_option(command *self, command_reading *seen, const char *word, const char *value) {
  bool joined_output = !self->frontend && g_str_has_prefix(word, "-o") &&
                       !g_str_has_prefix(word, "-objcmt") && !g_str_has_prefix(word, "-object");
  if (g_str_equal(word, "-o") || joined_output) {
    seen->output = value ? value : word + 2;
    return ROLE_OUTPUT;
  }
  if (option_has_prefix(word, (const char *[]){"/Fo", "/Fe", "/Tc", "/Tp", NULL}))
    return read_cl_file(self, seen, word, value);
  if (option_listed(dependency_switches, word) || option_has_prefix(word, dependency_prefixes))
    return read_dependency_option(seen, word, value);
  if (!self->frontend &&
      (option_listed(link_options, word) || option_has_prefix(word, link_prefixes)))
    return ROLE_LINK;
  return read_flag(self, seen, word, value);
}

/* An MSVC-style driver may be given a folder, or a name without an extension. */
static char *cl_output(const command *self, const command_reading *seen) {
  const char *own = self->links ? seen->cl_program : seen->cl_object;
  const char *given = own ? own : seen->output ? seen->output : "";
  const char *extension = self->links ? ".exe" : ".obj";
  if (*path_name(given))
    return g_strconcat(given, strchr(path_name(given), '.') ? "" : extension, NULL);
  g_autofree char *name = path_with_extension(path_name(self->source), extension);
  return g_strconcat(given, name, NULL);
}

static void conclude(command *self, const command_reading *seen) {
  self->links = !self->frontend && !seen->object && !seen->assembly;
  self->names_output = seen->output != NULL;
  if (seen->language && g_strcmp0(seen->language, self->dialect->link_stage_language) == 0) {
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
  if (self->msvc_style)
    self->output = cl_output(self, seen);
  else if (seen->output || self->links)
    self->output = g_strdup(seen->output ? seen->output : "a.out");
  else
    self->output =
        path_with_extension(path_name(self->source), extensions[seen->assembly][seen->bitcode]);
  if (seen->wants_dependencies)
    self->dependency_file = seen->dependency_file ? g_strdup(seen->dependency_file)
                                                  : path_with_extension(self->output, ".d");
}

static bool is_option(const command *self, const char *word) {
  if (word[0] == '/')
    return self->msvc_style && !g_file_test(word, G_FILE_TEST_IS_REGULAR);
  return word[0] == '-' && word[1];
}

/* All that follows "--" is a file. Those who run a command again add options at its end, so the
 * mark is taken out, and the files are spelled so that none reads as an option. */
static void remove_end_of_options(command *self, guint mark) {
  g_ptr_array_remove_index(self->arguments, mark);
  for (char **file = (char **)self->arguments->pdata + mark; *file; file++) {
    g_autofree char *given = *file;
    const char *prefix = "";
    if (given[0] == '-' && given[1])
      prefix = "./";
    else if (given[0] == '/' && self->msvc_style)
      prefix = "/";
    *file = g_strconcat(prefix, given, NULL);
  }
}

static void read_arguments(command *self, command_reading *seen) {
  char **words = (char **)self->arguments->pdata;
  for (guint i = program_words(self); words[i]; i++) {
    if (has_trait(self, DIALECT_ENDS_OPTIONS) && g_str_equal(words[i], "--"))
      remove_end_of_options(self, i);
    if (!words[i])
      return;
    if (!is_option(self, words[i])) {
      self->roles[i] = read_input(self, seen, words[i]);
      /* The front end links nothing. */
      if (self->frontend && self->roles[i] == ROLE_LINK)
        self->roles[i] = ROLE_FLAG;
      continue;
    }
    driver_option found = self->dialect->look_up(words[i]);
    self->options[i] = found.name;
    self->roles[i] = read_option(self, seen, found.name, found.values ? words[i + 1] : NULL);
    for (; found.values > 0 && words[i + 1]; found.values--, i++)
      self->roles[i + 1] = self->roles[i];
  }
}

command *command_parse(dialect_chooser *choose, char *const *argv) {
  command *self = g_new0(command, 1);
  self->arguments = arguments_expand(argv);
  self->dialect = choose((char **)self->arguments->pdata);
  self->roles = g_new0(role, self->arguments->len);
  self->options = g_new0(const char *, self->arguments->len);
  self->frontend = has_trait(self, DIALECT_FRONTEND);
  self->msvc_style = has_trait(self, DIALECT_MSVC_STYLE);
  command_reading seen = {.no_code = has_trait(self, DIALECT_ONLY_PREPROCESSES)};
  read_arguments(self, &seen);
  conclude(self, &seen);
  return self;
}

void command_free(command *self) {
  g_ptr_array_unref(self->arguments);
  g_free(self->roles);
  g_free(self->options);
  g_free(self->output);
  g_free(self->dependency_file);
  g_free(self);
}

const char *command_option(const command *self, const char *prefix) {
  const char *found = NULL;
  for (guint i = 1; i < self->arguments->len; i++)
    if (self->options[i] && g_str_has_prefix(self->options[i], prefix))
      found = self->options[i];
  return found;
}

GPtrArray *command_select(const command *self, unsigned roles) {
  GPtrArray *chosen = g_ptr_array_new_null_terminated(self->arguments->len, g_free, TRUE);
  for (guint i = 0; i < self->arguments->len; i++)
    if (i < program_words(self) || (self->roles[i] & roles))
      g_ptr_array_add(chosen, g_strdup(self->arguments->pdata[i]));
  return chosen;
}

void command_digest(const command *self, unsigned roles, digest *sum) {
  /* The program's name chooses the language and the target. */
  digest_add_text(sum, path_name(self->arguments->pdata[0]));
  for (guint i = 1; i < self->arguments->len; i++) {
    /* A driver that also links gives the program's name, which may be random, as -dumpdir. */
    if (g_str_equal(self->arguments->pdata[i], "-dumpdir") && !(roles & ROLE_OUTPUT))
      i++;
    else if (i < program_words(self) || (self->roles[i] & roles))
      digest_add_text(sum, self->arguments->pdata[i]);
  }
}

/* The argument that chooses the front end must stay first. */
int command_first_option(const command *self) { return (int)program_words(self) + self->frontend; }

void command_insert(const command *self, GPtrArray *arguments, ...) {
  g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_free);
  va_list options;
  va_start(options, arguments);
  for (const char *word; (word = va_arg(options, const char *));)
    g_ptr_array_add(added, g_strdup(word));
  va_end(options);
  if (self->dialect->spell_added)
    self->dialect->spell_added(added);
  int at = command_first_option(self);
  for (guint i = 0; i < added->len; i++)
    g_ptr_array_insert(arguments, at++, g_strdup(added->pdata[i]));
}
