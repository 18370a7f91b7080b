/* Any other compiler with a cc-like command line, such as tcc or pcc. It is searched by file. */
#include "client/compiler/family.h"

#include "client/compiler/examine.h"
#include "client/compiler/stock.h"
#include "lib/support/text.h"

/* A launcher that hides its compiler from the wrapper seems to be the compiler itself. */
static bytes explain(const char *name, const char *banner) {
  if (!g_regex_match_simple("clang version|Free Software Foundation", banner ?: "", G_REGEX_RAW, 0))
    return bytes_printf("%s is based on neither LLVM nor GCC", name);
  return bytes_printf(
      "%s starts its compiler out of bisectd's reach, as a static program does that "
      "clears the environment and has the compiler's path built in; build with "
      "that compiler itself, or have %s find it on PATH",
      name, name);
}

/* A result finds the family by the first word, so the compiler's own name comes after it. */
static void examine(G_GNUC_UNUSED const tool_call *self, const char *program,
                    Tree__Compiler *compiler) {
  g_autofree char *complaint = NULL;
  g_autofree char *banner =
      examine_run((const char *[]){program, "--version", NULL}, NULL, &complaint);
  g_autofree char *version =
      banner ? text_first_match("\\b([0-9]+(?:\\.[0-9]+)+)", *banner ? banner : complaint) : NULL;
  compiler->name =
      bytes_printf("cc (%s%s%s)", path_name(program), version ? " " : "", version ?: "");
  compiler->why_not = explain(path_name(program), banner);
}

static bool names_language(const char *word) {
  return g_regex_match_simple("^-x(none|c|c\\+\\+|c.*-(header|output)|assembler.*)?$", word, 0, 0);
}

static driver_option look_up(const char *word) {
  static const char valued[] = " -B -D -I -L -MF -MQ -MT -T -U -Xassembler -Xlinker -e -idirafter"
                               " -imacros -include -iquote -isysroot -isystem -l -o -soname -target"
                               " -u -x -z --sysroot ";
  /* The compiler runs the source itself, with the words that follow. */
  if (g_str_equal(word, "-run"))
    return (driver_option){"-fsyntax-only", OPTION_TAKES_THE_REST};
  if (option_listed(" -EP -dryrun -qsyntaxonly -xM -xM1 ", word))
    return (driver_option){"-fsyntax-only", 0};
  /* Such as -xHost and -openmp, which name neither a language nor an output. */
  if ((g_str_has_prefix(word, "-x") && !names_language(word)) || g_str_has_prefix(word, "-op"))
    return (driver_option){strpbrk(word, "./") && word[1] == 'o' ? word : "-f", 0};
  return (driver_option){word, option_listed(valued, word)};
}

static const driver_dialect *choose_dialect(G_GNUC_UNUSED char *const *words) {
  static const driver_dialect dialect = {.look_up = look_up};
  return &dialect;
}

static const char *refuse_split(const command *compound) {
  if (compound->links && compound->dependency_file)
    return "one command compiles it, links it and writes a dependency file; compile it with -c";
  /* A word that is no file is the value of an unknown option, which the parts may need. */
  for (guint i = 1; i < compound->arguments->len; i++) {
    bool is_value = compound->options[i - 1] && look_up(compound->options[i - 1]).values;
    if (compound->roles[i] == ROLE_LINK && !compound->options[i] && !is_value &&
        !g_file_test(compound->arguments->pdata[i], G_FILE_TEST_IS_REGULAR))
      return "its command has an option that bisectd does not know; compile it alone, with -c";
  }
  return NULL;
}

/* The versions of different compilers cannot be compared, so all count as the first. */
static unsigned driver_version(G_GNUC_UNUSED const char *compiler) { return 1; }

static char *switch_flags(PB(Switch) change, G_GNUC_UNUSED unsigned major_version) {
  return g_strdup(stock_common_switch_flags(change));
}

static const stock_operations other_stock = {
    .driver_version = driver_version,
    .switch_flags = switch_flags,
};

const compiler_family other_family = {
    .compiler_names = " cc ",
    .capabilities = FAMILY_MAY_LINK_ITSELF,
    .examine = examine,
    .choose_dialect = choose_dialect,
    .refuse_split = refuse_split,
    .stock = &other_stock,
};
