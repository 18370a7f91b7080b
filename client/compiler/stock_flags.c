#include "client/compiler/stock_flags.h"

#include "lib/support/text.h"

/* Two regular expressions for a kind of options: one for those whose value is the next word, which
 * -Xclang may pass on too, and one for the rest. */
typedef struct flag_kind {
  const char *valued;
  const char *single;
} flag_kind;

static const flag_kind actions_and_side_files = {
    "^(-x|-MJ|-?-serialize-diagnostics|-?-dump(base|base-ext|dir)|-aux-info|"
    "-gen-cdb-fragment-path)$",
    "^(-[cS]$|-x|-MJ|-?-save-|-fdump-|-ftime-trace|-fstack-usage|-gsplit-dwarf|-fopt-info|"
    "-f(save-)?optimization-record|-fcallgraph-info|-Wa,-a|-[fg]record-|-fverbose-asm|-pipe$|"
    "-fmodule-output|-fthin-link-bitcode|-fprofile-note|-fdeps-)"};
static const flag_kind preprocessor_and_warnings = {
    "^(-[IDUFA]|-include(-pch)?|-imacros|-isystem|-iquote|-idirafter|-isysroot|-iprefix|"
    "-iwithprefix(before)?|-ivfsoverlay|-Xpreprocessor|--sysroot|--include|--define-macro)$",
    "^(-[IDUF]|-include|-imacros|-isystem|-iquote|-idirafter|-nostdinc|--sysroot=|-W(?!a,)|"
    "-pedantic|-f(no-)?(diagnostics|color-diagnostics|message-length))"};

char **flags_split(const char *line) {
  char **words = NULL;
  return g_shell_parse_argv(line, NULL, &words, NULL) ? words : g_new0(char *, 1);
}

char *flags_quote_word(const char *word) {
  g_autoptr(GPtrArray) one = arguments_copy((char *[]){(char *)word, NULL});
  return arguments_quote(one);
}

/* CMake gives a precompiled header as "-Xclang -include-pch -Xclang FILE". */
static bool is_forwarded_with_value(char **words, const flag_kind *kind) {
  return g_str_equal(words[0], "-Xclang") && words[1] && text_matches(kind->valued, words[1]) &&
         g_strcmp0(words[2], "-Xclang") == 0 && words[3];
}

static char **words_of(const command *parsed) { return (char **)parsed->arguments->pdata; }

/* Returns how many words the parser has given to the option at `index`. */
static guint option_length(const command *parsed, guint index) {
  guint end = index + 1;
  while (words_of(parsed)[end] && !parsed->options[end])
    end++;
  return end - index;
}

/* Returns how many words from `index` on make up an option of that kind, or 0 if it is not one. */
static guint length_if_of_kind(const command *parsed, guint index, const flag_kind *kind) {
  char **words = words_of(parsed) + index;
  if (is_forwarded_with_value(words, kind))
    return 4;
  bool is_of_kind = text_matches(kind->valued, words[0]) || text_matches(kind->single, words[0]);
  return is_of_kind ? option_length(parsed, index) : 0;
}

/* Returns the options that are of none of `kinds`, which ends with NULL. */
static char *options_without(const command *parsed, const flag_kind *const *kinds) {
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (guint i = 1; words_of(parsed)[i];) {
    guint length = 0;
    for (const flag_kind *const *kind = kinds; *kind && !length; kind++)
      length = length_if_of_kind(parsed, i, *kind);
    bool is_of_a_kind = length > 0;
    for (guint end = i + (length ?: option_length(parsed, i)); i < end; i++)
      if (!is_of_a_kind)
        g_ptr_array_add(kept, words_of(parsed)[i]);
  }
  return arguments_quote(kept);
}

char *flags_for_compiling_again(const command *parsed) {
  return options_without(parsed, (const flag_kind *[]){&actions_and_side_files, NULL});
}

char *flags_after_preprocessing(const command *parsed) {
  const flag_kind *kinds[] = {&actions_and_side_files, &preprocessor_and_warnings, NULL};
  return options_without(parsed, kinds);
}

bool flags_optimize_at_link_time(const char *line) {
  g_autofree char *last = text_first_match("^(?:.* )?-f(lto|no-lto)[ =]", line);
  return g_strcmp0(last, "lto") == 0;
}

bool flags_make_warnings_fatal(const char *line) {
  return strstr(line, "-Werror") || strstr(line, "-pedantic-errors");
}

bool flags_mention_debug_info(const char *line) {
  return g_str_has_prefix(line, "-g") || strstr(line, " -g");
}

const char *flags_value_before_source(const command *parsed, const char *option) {
  const char *value = NULL;
  char **words = words_of(parsed);
  for (guint i = 1; words[i] && parsed->roles[i] != ROLE_SOURCE; i++) {
    if (!g_str_has_prefix(words[i], option))
      continue;
    const char *joined = words[i] + strlen(option);
    value = *joined ? joined : words[i + 1];
  }
  return value;
}

char *flags_undo_prefix_map(const char *flag, const char *path) {
  if (!g_str_has_prefix(flag, "-f"))
    return NULL;
  g_autofree char *map = text_first_match("^-f(?:file|debug)-prefix-map=(.+=.*)", flag);
  if (!map)
    return NULL;
  const char *new_prefix = strrchr(map, '=') + 1;
  if (!g_str_has_prefix(path, new_prefix))
    return NULL;
  g_autofree char *old_prefix = g_strndup(map, (size_t)(new_prefix - 1 - map));
  return g_build_filename(old_prefix, path + strlen(new_prefix), NULL);
}

flags_source_kind flags_classify_source(const char *source, const char *language,
                                        bool cplusplus_driver) {
  static const struct {
    /* For a value of -x, or else an extension. */
    const char *pattern;
    const char *extension;
    bool needs_preprocessing;
  } kinds[] = {
      {"^c$", "i", true},
      {"^(c\\+\\+|cc|cp|cpp|cxx|C|CC|CP|CPP|CXX)$", "ii", true},
      {"^(objective-c|m)$", "mi", true},
      {"^(objective-c\\+\\+|mm|M)$", "mii", true},
      {"^cpp-output$", "i", false},
      {"^c\\+\\+-cpp-output$", "ii", false},
  };
  g_autofree char *extension = text_first_match("\\.(\\w+)$", source);
  const char *kind = language ?: extension;
  if (!language && cplusplus_driver && g_strcmp0(extension, "c") == 0)
    kind = "c++";
  for (size_t i = 0; kind && i < G_N_ELEMENTS(kinds); i++)
    if (text_matches(kinds[i].pattern, kind))
      return (flags_source_kind){g_strdup(kinds[i].extension), kinds[i].needs_preprocessing};
  return (flags_source_kind){g_strdup(extension ?: "txt"), false};
}
