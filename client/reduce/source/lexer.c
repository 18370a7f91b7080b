#include "client/reduce/source/lexer.h"

#include <string.h>

enum { LONGEST_RAW_DELIMITER = 16 };

static bool is_word_part(char c) { return g_ascii_isalnum(c) || c == '_' || c == '$' || c & 0x80; }

static const char *skip_quoted(const char *at) {
  char quote = *at++;
  for (; *at && *at != quote && *at != '\n'; at++)
    at += *at == '\\' && at[1];
  return at + (*at == quote);
}

/* `at` is the quote. Returns NULL if no raw string begins there. */
static const char *skip_raw(const char *at) {
  size_t length = strcspn(at + 1, "( \"\n");
  if (at[1 + length] != '(' || length > LONGEST_RAW_DELIMITER)
    return NULL;
  g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)length, at + 1);
  const char *end = strstr(at, closer);
  return end ? end + strlen(closer) : NULL;
}

static const char *skip_number(const char *at) {
  for (at++; is_word_part(*at) || *at == '.' || (*at == '\'' && is_word_part(at[1])) ||
             ((*at == '+' || *at == '-') && strchr("eEpP", at[-1]));)
    at++;
  return at;
}

static const char *skip_token(const char *at, char *kind) {
  *kind = *at;
  if (*at == '"' || *at == '\'') {
    *kind = LEXEME_LITERAL;
    return skip_quoted(at);
  }
  if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
    *kind = LEXEME_NUMBER;
    return skip_number(at);
  }
  if (!is_word_part(*at))
    return at + 1;
  const char *end = at;
  while (is_word_part(*end))
    end++;
  const char *raw_end = *end == '"' && end[-1] == 'R' && end - at <= 3 ? skip_raw(end) : NULL;
  *kind = raw_end ? LEXEME_LITERAL : LEXEME_WORD;
  return raw_end ?: end;
}

static void pair_brackets(GArray *tokens) {
  g_autoptr(GArray) open = g_array_new(false, false, sizeof(unsigned));
  lexeme *all = (lexeme *)tokens->data;
  for (unsigned i = 0; i < tokens->len; i++) {
    if (strchr("([{", all[i].kind)) {
      g_array_append_val(open, i);
    } else if (strchr(")]}", all[i].kind) && open->len) {
      all[i].partner = g_array_index(open, unsigned, open->len - 1);
      all[all[i].partner].partner = i;
      g_array_set_size(open, open->len - 1);
    }
  }
}

GArray *lexer_split(const char *text) {
  GArray *tokens = g_array_new(true, true, sizeof(lexeme));
  g_autoptr(GString) word = g_string_new(NULL);
  for (const char *at = text; *(at += strspn(at, " \t\n\r\f\v"));) {
    lexeme next = {
        .kind = LEXEME_DIRECTIVE, .start = (unsigned)(at - text), .partner = tokens->len};
    bool is_directive = *at == '#' && (at == text || at[-1] == '\n');
    const char *end = is_directive ? at + strcspn(at, "\n") : skip_token(at, &next.kind);
    next.end = (unsigned)(end - text);
    if (next.kind == LEXEME_WORD)
      next.word =
          g_quark_from_string(g_string_append_len(g_string_truncate(word, 0), at, end - at)->str);
    g_array_append_val(tokens, next);
    at = end;
  }
  pair_brackets(tokens);
  return tokens;
}

unsigned lexer_find(const GArray *tokens, unsigned offset) {
  unsigned low = 0, high = tokens->len;
  while (low < high) {
    unsigned middle = low + (high - low) / 2;
    if (g_array_index(tokens, lexeme, middle).end <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool lexeme_is(const lexeme *self, const char *word) {
  return self->word && g_str_equal(g_quark_to_string(self->word), word);
}

bool lexer_is_among(const char *word, const char *words) {
  size_t length = strlen(word);
  for (const char *at = words; length && (at = strstr(at + 1, word));)
    if (at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

bool lexeme_is_among(const lexeme *self, const char *words) {
  return self->word && lexer_is_among(g_quark_to_string(self->word), words);
}

const char *lexer_skip_raw_lines(const char *line) {
  const char *end = line + strcspn(line, "\n");
  const char *reached = line;
  if (!g_strstr_len(line, end - line, "R\""))
    return line;
  for (const char *at = line; *at && *at != '\n';) {
    char kind;
    at = skip_token(at, &kind);
    if (at > end)
      reached = at;
  }
  return reached;
}
