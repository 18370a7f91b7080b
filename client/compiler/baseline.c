#include "client/compiler/baseline.h"

#include "client/compiler/family.h"
#include "client/compiler/recognise.h"
#include "client/compiler/siblings.h"
#include "client/compiler/stock_flags.h"
#include "lib/support/text.h"

/* These change no code. The wrapper itself adds some when it splits a command. */
static const char only_for_messages[] =
    "^(-W(?![alp],|no-|write-strings$)|-pedantic-errors$|-Qunused-arguments$|--driver-mode=g|"
    "--(start|end)-no-unused-arguments$|-R(pass|no-pass)|-dump(dir|base|base-ext)$|"
    "-f(no-)?((color|caret|crash)-diagnostics|diagnostics-|ansi-escape-codes$|message-length=|"
    "error-limit=|max-errors=|(macro|template|constexpr)-backtrace-limit=))";

/* To read the executable's marks would take longer than many a compile. */
static command *read_command(const char *program, const GPtrArray *arguments) {
  const compiler_family *family =
      family_of_tool(tool_at(program)) ?: family_of_tool(recognise_program(program, NULL));
  return family_read_command(family, (char **)arguments->pdata);
}

static driver_language language_of_driver(const char *program, const command *given) {
  char **words = (char **)given->arguments->pdata;
  if (given->dialect->traits & DIALECT_SUBCOMMAND)
    return g_str_equal(words[1], "c++") ? DRIVER_CXX : DRIVER_C;
  if (g_strcmp0(command_option(given, "--driver-mode="), "--driver-mode=g++") == 0)
    return DRIVER_CXX;
  driver_language named = siblings_language(words[0]);
  if (named == DRIVER_UNKNOWN)
    named = siblings_language(program);
  if (named == DRIVER_UNKNOWN)
    named = strstr(path_name(words[0]), "++") ? DRIVER_CXX : DRIVER_C;
  return named;
}

bool baseline_compiles_fortran(const command *given) {
  const char *language = flags_value_before_source(given, "-x");
  if (language && !g_str_equal(language, "none"))
    return g_str_has_prefix(language, "f77") || g_str_has_prefix(language, "f95");
  return g_regex_match_simple("\\.f(or|tn|pp|[0-9]{2})?$", given->source,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Any driver of GCC's compiles any language, but that does not hold for other compilers. */
static driver_language language_of(const char *program, const command *given) {
  driver_language named = language_of_driver(program, given);
  if (given->kind != COMMAND_COMPILE)
    return named;
  if (baseline_compiles_fortran(given))
    return DRIVER_FORTRAN;
  return named == DRIVER_FORTRAN ? DRIVER_C : named;
}

static void add_all(GPtrArray *spelled, const bytes *words, size_t count) {
  for (size_t i = 0; i < count; i++)
    g_ptr_array_add(spelled, bytes_to_text(words[i]));
}

static void add_for_other_compiler(GPtrArray *spelled, const command *given) {
  g_autoptr(GRegex) unwanted = g_regex_new(only_for_messages, G_REGEX_RAW, 0, NULL);
  char **words = (char **)given->arguments->pdata;
  for (guint i = given->dialect->traits & DIALECT_SUBCOMMAND ? 2 : 1; words[i]; i++) {
    const char *option = given->options[i] ? words[i] : "";
    /* GCC refuses the first form for a warning that it does not know, but not the second. */
    if (g_str_has_prefix(option, "-Wno-error="))
      g_ptr_array_add(spelled, g_strconcat("-Wno-", strchr(option, '=') + 1, NULL));
    else if (!g_regex_match(unwanted, option, 0, NULL))
      arguments_add(spelled, words[i], NULL);
    else if (g_str_has_prefix(option, "-dump") && words[i + 1])
      i++;
  }
}

GPtrArray *baseline_spell(const Tree__Baseline *baseline, const char *program,
                          const GPtrArray *arguments, GError **error) {
  g_autoptr(command) given = read_command(program, arguments);
  g_autoptr(GPtrArray) spelled = arguments_copy((char *[]){NULL});
  if (baseline->n_compiler) {
    add_all(spelled, baseline->compiler, baseline->n_compiler);
    if (!siblings_choose(spelled, language_of(program, given), error))
      return NULL;
    add_for_other_compiler(spelled, given);
  } else {
    arguments_add(spelled, program, NULL);
    g_ptr_array_extend_and_steal(spelled, arguments_copy((char **)given->arguments->pdata + 1));
  }
  add_all(spelled, baseline->flags, baseline->n_flags);
  return g_steal_pointer(&spelled);
}

void baseline_divert_modules(GPtrArray *words, const char *scratch) {
  for (guint i = 1; i < words->len; i++) {
    g_autofree char *folder = text_first_match("^(?:-J|-module-dir=?)(.*)", words->pdata[i]);
    if (folder) {
      g_free(words->pdata[i]);
      words->pdata[i] = g_strconcat("-I", folder, NULL);
    }
  }
  arguments_add(words, "-J", scratch);
}
