#include "client/reduce/shrink/rounds.h"

#include <jansson.h>

#include "client/reduce/interest/memo.h"

/* A shorter list costs no line of its own. */
enum { LONG_LIST = 12 };

/* Each is PASS:ARGUMENT. One that begins with + is only for C++. */
static const char *const passes[] = {
    [ROUND_STATEMENTS] =
        "comments lines:0 clangbinarysearch:remove-unused-function lines:1 lines:2 lines:3 lines:4 "
        "lines:6 lines:10 clangbinarysearch:remove-unused-function "
        "clangbinarysearch:remove-unused-var lines:0",
    [ROUND_ELEMENTS] = "lines:None",
    [ROUND_TIDY] = "clang:remove-unused-field clangbinarysearch:remove-unused-enum-member "
                   "+clang:remove-namespace +clang:remove-ctor-initializer +clang:remove-try-catch "
                   "+clang:class-to-struct balanced:curly3 ternary:b ternary:c clang:return-void "
                   "clang:param-to-local clang:simplify-comma-expr balanced:curly-only "
                   "clangbinarysearch:remove-unused-var",
    [ROUND_RESTRUCTURE] =
        "clang:callexpr-to-value clang:replace-callexpr balanced:parens-to-zero "
        "clang:replace-simple-typedef clang:simplify-if clang:simplify-struct "
        "clang:union-to-struct clang:empty-struct-to-int +clang:remove-base-class "
        "+clang:merge-base-class +clang:replace-derived-class +clang:simplify-nested-class "
        "+clang:remove-unused-outer-class +clang:instantiate-template-param "
        "+clang:reduce-class-template-param +clang:class-template-to-class clang:copy-propagation "
        "clang:move-definition-to-declaration clang:remove-unused-function",
    [ROUND_TOKENS] = "clang:simple-inliner balanced:parens-inside balanced:parens "
                     "clex:rm-toks-1 clex:rm-toks-2 clex:rm-toks-3 clex:rm-toks-4 clex:rm-toks-5 "
                     "clex:rm-toks-6 clang:combine-global-var clang:combine-local-var",
};

/* All go into the first group, which runs once. Whether to repeat them is our decision. */
char *rounds_pass_group(shrink_round round, bool cplusplus) {
  g_auto(GStrv) names = g_strsplit(passes[round], " ", 0);
  json_t *list = json_array();
  for (char **name = names; *name; name++) {
    if (**name == '+' && !cplusplus)
      continue;
    g_auto(GStrv) parts = g_strsplit(*name + (**name == '+'), ":", 2);
    json_array_append_new(list, json_pack("{ssss*}", "pass", parts[0], "arg", parts[1]));
  }
  json_t *group = json_pack("{sos[]s[]}", "first", list, "main", "last");
  char *text = json_dumps(group, 0);
  json_decref(group);
  return text;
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

char *rounds_prepare(shrink_round round, const char *text) {
  return round == ROUND_ELEMENTS ? spread_lists(text) : g_strdup(text);
}
