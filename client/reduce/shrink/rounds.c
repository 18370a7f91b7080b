#include "client/reduce/shrink/rounds.h"

#include <jansson.h>

#include "client/reduce/interest/memo.h"

/* A shorter list costs no line of its own. */
enum { LONG_LIST = 12 };

typedef struct cvise_pass {
  shrink_round round;
  /* Even a pass with nothing to do costs a few processes. So it runs only if braces are nested this
   * deep, and if `sign`, a regular expression or NULL, is found in the text without its layout. */
  unsigned depth;
  const char *name, *argument, *sign;
} cvise_pass;

#define RECORD "\\b(struct|class|union)\\b"
#define DERIVED "\\b(struct|class) \\w+( final)?:"
#define TEMPLATE "\\btemplate\\b"

static const cvise_pass passes[] = {
    {ROUND_CALLS, 0, "lines", "None", NULL},
    {ROUND_CALLS, 0, "clangbinarysearch", "remove-unused-function", NULL},
    {ROUND_CALLS, 0, "clangbinarysearch", "remove-unused-var", NULL},

    /* A slice needs all its declarations until some statements have gone. */
    {ROUND_STATEMENTS, 1, "lines", "1", NULL},
    {ROUND_STATEMENTS, 0, "clangbinarysearch", "remove-unused-function", NULL},
    {ROUND_STATEMENTS, 2, "lines", "2", NULL},
    {ROUND_STATEMENTS, 3, "lines", "3", NULL},
    {ROUND_STATEMENTS, 4, "lines", "4", NULL},
    {ROUND_STATEMENTS, 5, "lines", "6", NULL},
    {ROUND_STATEMENTS, 7, "lines", "10", NULL},
    {ROUND_STATEMENTS, 0, "clangbinarysearch", "remove-unused-var", NULL},

    {ROUND_OUTER_LOOPS, 0, "lines", "None", NULL},
    {ROUND_INNER_LOOPS, 0, "lines", "None", NULL},

    {ROUND_ELEMENTS, 0, "lines", "None", NULL},

    {ROUND_TIDY, 0, "balanced", "curly3", "=\\{"},
    {ROUND_TIDY, 0, "ternary", "b", "\\?"},
    {ROUND_TIDY, 0, "ternary", "c", "\\?"},
    {ROUND_TIDY, 0, "clang", "remove-ctor-initializer", "\\):\\w+[({]"},
    {ROUND_TIDY, 0, "clang", "remove-try-catch", "\\btry\\b"},
    {ROUND_TIDY, 0, "clang", "remove-namespace", "\\bnamespace\\b[ \\w]*\\{"},
    {ROUND_TIDY, 0, "clang", "class-to-struct", "\\bclass\\b"},
    {ROUND_TIDY, 0, "clang", "param-to-local", "\\w[ *&]\\w+[,)]"},
    {ROUND_TIDY, 0, "clangbinarysearch", "remove-unused-var", "\\w[ *&]\\w+[,)]"},
    {ROUND_TIDY, 0, "clang", "remove-unused-field", RECORD},
    {ROUND_TIDY, 0, "clangbinarysearch", "remove-unused-enum-member", "\\benum\\b"},
    {ROUND_TIDY, 2, "balanced", "curly-only", "(\\)|else|[;{}])\\{[^{};]*;?\\}"},
    {ROUND_TIDY, 0, "lines", "0", NULL},

    {ROUND_RESTRUCTURE, 0, "clang", "callexpr-to-value", NULL},
    {ROUND_RESTRUCTURE, 0, "clang", "replace-callexpr", NULL},
    {ROUND_RESTRUCTURE, 0, "clang", "return-void", "\\breturn\\b"},
    {ROUND_RESTRUCTURE, 0, "balanced", "parens-to-zero", NULL},
    {ROUND_RESTRUCTURE, 0, "clang", "simplify-if", "\\bif\\("},
    {ROUND_RESTRUCTURE, 0, "clang", "simplify-comma-expr", NULL},
    {ROUND_RESTRUCTURE, 0, "clang", "replace-simple-typedef", "\\b(typedef|using)\\b"},
    {ROUND_RESTRUCTURE, 0, "clang", "simplify-struct", RECORD},
    {ROUND_RESTRUCTURE, 0, "clang", "union-to-struct", "\\bunion\\b"},
    {ROUND_RESTRUCTURE, 0, "clang", "empty-struct-to-int", RECORD},
    {ROUND_RESTRUCTURE, 0, "clang", "remove-base-class", DERIVED},
    {ROUND_RESTRUCTURE, 0, "clang", "merge-base-class", DERIVED},
    {ROUND_RESTRUCTURE, 0, "clang", "replace-derived-class", DERIVED},
    {ROUND_RESTRUCTURE, 0, "clang", "simplify-nested-class", "\\bclass\\b"},
    {ROUND_RESTRUCTURE, 0, "clang", "remove-unused-outer-class", "\\bclass\\b"},
    {ROUND_RESTRUCTURE, 0, "clang", "instantiate-template-param", TEMPLATE},
    {ROUND_RESTRUCTURE, 0, "clang", "reduce-class-template-param", TEMPLATE},
    {ROUND_RESTRUCTURE, 0, "clang", "class-template-to-class", TEMPLATE},
    {ROUND_RESTRUCTURE, 0, "clang", "move-definition-to-declaration", NULL},
    {ROUND_RESTRUCTURE, 0, "clangbinarysearch", "remove-unused-function", NULL},

    {ROUND_TOKENS, 0, "clang", "copy-propagation", NULL},
    {ROUND_TOKENS, 0, "clang", "simple-inliner", NULL},
    {ROUND_TOKENS, 0, "clex", "rm-toks-2", NULL},
    {ROUND_TOKENS, 0, "clex", "rm-toks-3", NULL},
    {ROUND_TOKENS, 0, "clex", "rm-toks-4", NULL},
    {ROUND_TOKENS, 0, "clang", "combine-global-var", NULL},
    {ROUND_TOKENS, 0, "clang", "combine-local-var", NULL},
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
  g_autoptr(GRegex) call =
      g_regex_new("(?<=[;{}])(?!(for|if|while|switch|return|void)\\b)[^;{}#\\n]*\\w\\([^;{}#\\n]*;",
                  G_REGEX_RAW, 0, NULL);
  g_autofree char *spread = g_regex_replace(call, stripped, -1, 0, "\n\\0\n", 0, NULL);
  GString *out = g_string_append_c(g_string_new(spread), '\n');
  g_string_replace(out, "\n\n", "\n", 0);
  return g_string_free(out, FALSE);
}

/* C-Vise breaks lines at the semicolons of a `for`, and so seldom tries without the whole. */
static char *put_loops_on_lines(const char *stripped, bool innermost) {
  const char *guard = innermost ? "(?!\\bfor\\()" : "";
  g_autofree char *pattern = g_strdup_printf(
      "\\bfor(\\((?:[^()]++|(?1))*\\))(?:(?1)|%s[^;{}()])*+(?:;|(\\{(?:%s[^{}]|(?2))*+\\}))", guard,
      guard);
  g_autoptr(GRegex) loop = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_replace(loop, stripped, -1, 0, "\n\\0\n", 0, NULL) ?: g_strdup(stripped);
}

static char *spread_loops(const char *text, bool innermost) {
  g_autofree char *stripped = memo_strip_layout(text);
  g_autofree char *spread = put_loops_on_lines(stripped, innermost);
  g_autofree char *tried = innermost ? put_loops_on_lines(stripped, false) : g_strdup(stripped);
  return g_str_equal(spread, tried) ? NULL : g_strconcat(spread, "\n", NULL);
}

char *rounds_prepare(shrink_round round, const char *text) {
  if (round == ROUND_CALLS)
    return spread_calls(text);
  if (round == ROUND_OUTER_LOOPS || round == ROUND_INNER_LOOPS)
    return spread_loops(text, round == ROUND_INNER_LOOPS);
  if (round == ROUND_ELEMENTS)
    return spread_lists(text);
  g_autofree char *stripped = memo_strip_layout(text);
  return g_strconcat(stripped, "\n", NULL);
}
