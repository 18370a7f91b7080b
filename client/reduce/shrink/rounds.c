#include "client/reduce/shrink/rounds.h"

#include <jansson.h>

#include "client/reduce/interest/memo.h"

/* A shorter list costs no line of its own. */
enum { LONG_LIST = 12 };

typedef struct cvise_pass {
  shrink_round round;
  const char *name, *argument;
  /* Even a pass with nothing to do costs a few processes. So it runs only if this regular
   * expression, which may be NULL, is found in the text without its layout, and if braces are
   * nested so deep. */
  const char *sign;
  unsigned depth;
} cvise_pass;

#define RECORD "\\b(struct|class|union)\\b"
#define DERIVED "\\b(struct|class) \\w+( final)?:"
#define TEMPLATE "\\btemplate\\b"

static const cvise_pass passes[] = {
    {ROUND_CALLS, "lines", "None", NULL, 0},
    {ROUND_CALLS, "clangbinarysearch", "remove-unused-function", NULL, 0},
    {ROUND_CALLS, "clangbinarysearch", "remove-unused-var", NULL, 0},

    /* A slice needs all its declarations until some statements have gone. */
    {ROUND_STATEMENTS, "lines", "1", NULL, 1},
    {ROUND_STATEMENTS, "clangbinarysearch", "remove-unused-function", NULL, 0},
    {ROUND_STATEMENTS, "lines", "2", NULL, 2},
    {ROUND_STATEMENTS, "lines", "3", NULL, 3},
    {ROUND_STATEMENTS, "lines", "4", NULL, 4},
    {ROUND_STATEMENTS, "lines", "6", NULL, 5},
    {ROUND_STATEMENTS, "lines", "10", NULL, 7},
    {ROUND_STATEMENTS, "clangbinarysearch", "remove-unused-var", NULL, 0},

    {ROUND_ELEMENTS, "lines", "None", NULL, 0},

    {ROUND_TIDY, "balanced", "curly3", "=\\{", 0},
    {ROUND_TIDY, "ternary", "b", "\\?", 0},
    {ROUND_TIDY, "ternary", "c", "\\?", 0},
    {ROUND_TIDY, "clang", "remove-ctor-initializer", "\\):\\w+[({]", 0},
    {ROUND_TIDY, "clang", "remove-try-catch", "\\btry\\b", 0},
    {ROUND_TIDY, "clang", "remove-namespace", "\\bnamespace\\b[ \\w]*\\{", 0},
    {ROUND_TIDY, "clang", "class-to-struct", "\\bclass\\b", 0},
    {ROUND_TIDY, "clang", "param-to-local", "\\w[ *&]\\w+[,)]", 0},
    {ROUND_TIDY, "clangbinarysearch", "remove-unused-var", "\\w[ *&]\\w+[,)]", 0},
    {ROUND_TIDY, "clang", "remove-unused-field", RECORD, 0},
    {ROUND_TIDY, "clangbinarysearch", "remove-unused-enum-member", "\\benum\\b", 0},
    {ROUND_TIDY, "balanced", "curly-only", "(\\)|else|[;{}])\\{[^{};]*;?\\}", 2},
    {ROUND_TIDY, "lines", "0", NULL, 0},

    {ROUND_RESTRUCTURE, "clang", "callexpr-to-value", NULL, 0},
    {ROUND_RESTRUCTURE, "clang", "replace-callexpr", NULL, 0},
    {ROUND_RESTRUCTURE, "clang", "return-void", "\\breturn\\b", 0},
    {ROUND_RESTRUCTURE, "balanced", "parens-to-zero", NULL, 0},
    {ROUND_RESTRUCTURE, "clang", "simplify-if", "\\bif\\(", 0},
    {ROUND_RESTRUCTURE, "clang", "simplify-comma-expr", NULL, 0},
    {ROUND_RESTRUCTURE, "clang", "replace-simple-typedef", "\\b(typedef|using)\\b", 0},
    {ROUND_RESTRUCTURE, "clang", "simplify-struct", RECORD, 0},
    {ROUND_RESTRUCTURE, "clang", "union-to-struct", "\\bunion\\b", 0},
    {ROUND_RESTRUCTURE, "clang", "empty-struct-to-int", RECORD, 0},
    {ROUND_RESTRUCTURE, "clang", "remove-base-class", DERIVED, 0},
    {ROUND_RESTRUCTURE, "clang", "merge-base-class", DERIVED, 0},
    {ROUND_RESTRUCTURE, "clang", "replace-derived-class", DERIVED, 0},
    {ROUND_RESTRUCTURE, "clang", "simplify-nested-class", "\\bclass\\b", 0},
    {ROUND_RESTRUCTURE, "clang", "remove-unused-outer-class", "\\bclass\\b", 0},
    {ROUND_RESTRUCTURE, "clang", "instantiate-template-param", TEMPLATE, 0},
    {ROUND_RESTRUCTURE, "clang", "reduce-class-template-param", TEMPLATE, 0},
    {ROUND_RESTRUCTURE, "clang", "class-template-to-class", TEMPLATE, 0},
    {ROUND_RESTRUCTURE, "clang", "move-definition-to-declaration", NULL, 0},
    {ROUND_RESTRUCTURE, "clangbinarysearch", "remove-unused-function", NULL, 0},

    {ROUND_TOKENS, "clang", "copy-propagation", NULL, 0},
    {ROUND_TOKENS, "clang", "simple-inliner", NULL, 0},
    {ROUND_TOKENS, "clex", "rm-toks-2", NULL, 0},
    {ROUND_TOKENS, "clex", "rm-toks-3", NULL, 0},
    {ROUND_TOKENS, "clex", "rm-toks-4", NULL, 0},
    {ROUND_TOKENS, "clang", "combine-global-var", NULL, 0},
    {ROUND_TOKENS, "clang", "combine-local-var", NULL, 0},
};

static unsigned deepest_nesting(const char *text) {
  int depth = 0, deepest = 0;
  for (; *text; text++) {
    depth += (*text == '{') - (*text == '}');
    deepest = MAX(deepest, depth);
  }
  return (unsigned)deepest;
}

/* All go into the first group, which runs once. Whether to repeat them is our decision. */
char *rounds_pass_group(shrink_round round, const char *text) {
  g_autofree char *stripped = memo_strip_layout(text);
  unsigned depth = deepest_nesting(stripped);
  json_t *list = json_array();
  for (const cvise_pass *pass = passes; pass < passes + G_N_ELEMENTS(passes); pass++)
    if (pass->round == round && pass->depth <= depth &&
        (!pass->sign || g_regex_match_simple(pass->sign, stripped, G_REGEX_RAW, 0)))
      json_array_append_new(list, json_pack("{ssss}", "pass", pass->name, "arg", pass->argument));
  json_t *group = json_pack("{sos[]s[]}", "first", list, "main", "last");
  char *json = json_dumps(group, 0);
  json_decref(group);
  return json;
}

/* Returns the length of the initializer whose brace is at `start`, and counts its commas. */
static size_t measure_list(const char *start, unsigned *commas) {
  const char *at = start;
  for (int depth = 0; *at; at++) {
    depth += (*at == '{') - (*at == '}');
    *commas += *at == ',';
    if (!depth)
      break;
  }
  return (size_t)(at - start);
}

/* Puts each element of the outermost list on a line, and those of an inner one that is long too. */
static void spread_list(GString *out, const char *start, size_t length) {
  g_string_append(out, "{\n");
  bool is_quoted = false;
  int depth = 0;
  for (const char *at = start + 1; at < start + length; at++) {
    unsigned commas = 0;
    size_t inner = *at == '{' && !is_quoted ? measure_list(at, &commas) : 0;
    if (commas >= LONG_LIST && at + inner < start + length) {
      spread_list(out, at, inner);
      at += inner - 1;
      depth++;
      continue;
    }
    g_string_append_c(out, *at);
    if (*at == '\\')
      g_string_append_c(out, *++at);
    else if (*at == '"')
      is_quoted = !is_quoted;
    else if (!is_quoted)
      depth += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
    if (*at == ',' && !is_quoted && !depth && at[-1] != '\'')
      g_string_append_c(out, '\n');
  }
  g_string_append_c(out, '\n');
}

/* All the rest shares a few lines, so that the pass spends no tries on it. */
static char *spread_lists(const char *text) {
  g_autofree char *stripped = memo_strip_layout(text);
  g_autoptr(GString) out = g_string_new(NULL);
  bool has_long_list = false;
  for (const char *at = stripped; *at; at++) {
    unsigned commas = 0;
    size_t length = *at == '{' && at > stripped && at[-1] == '=' ? measure_list(at, &commas) : 0;
    if (commas >= LONG_LIST) {
      spread_list(out, at, length);
      at += length - 1;
      has_long_list = true;
    } else {
      g_string_append_c(out, *at);
    }
  }
  return has_long_list ? g_strconcat(out->str, "\n", NULL) : NULL;
}

/* Gives each statement with a call a line of its own, and runs the rest together. */
static char *spread_calls(const char *text) {
  g_autofree char *stripped = memo_strip_layout(text);
  g_autoptr(GRegex) call = g_regex_new(
      "(?<=[;{}])(?!(for|if|while|switch|return|void)\\b)[^;{}#\\n]*\\w\\([^;{}#\\n]*;",
      G_REGEX_RAW, 0, NULL);
  g_autofree char *spread = g_regex_replace(call, stripped, -1, 0, "\n\\0\n", 0, NULL);
  GString *out = g_string_append_c(g_string_new(spread), '\n');
  g_string_replace(out, "\n\n", "\n", 0);
  return g_string_free(out, FALSE);
}

char *rounds_prepare(shrink_round round, const char *text) {
  if (round == ROUND_CALLS)
    return spread_calls(text);
  if (round == ROUND_ELEMENTS)
    return spread_lists(text);
  g_autofree char *stripped = memo_strip_layout(text);
  return g_strconcat(stripped, "\n", NULL);
}
