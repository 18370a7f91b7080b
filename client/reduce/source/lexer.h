/* The tokens of a text that has no comments. */
#ifndef CLIENT_REDUCE_SOURCE_LEXER_H
#define CLIENT_REDUCE_SOURCE_LEXER_H

#include <glib.h>
#include <stdbool.h>

/* Any other token is one character of punctuation, which is its kind. */
enum { LEXEME_WORD = 'a', LEXEME_NUMBER = '0', LEXEME_LITERAL = '"', LEXEME_DIRECTIVE = '#' };

typedef struct lexeme {
  char kind;
  unsigned start, end;
  /* For a word. */
  GQuark word;
  /* For a bracket, the index of the other one. For any other token, its own. */
  unsigned partner;
} lexeme;

/* Returns an array of lexeme. One of kind 0 follows the last, and is not counted. A directive is
 * one token. */
GArray *lexer_split(const char *text);

/* Returns the index of the first token that ends after `offset`. */
unsigned lexer_find(const GArray *tokens, unsigned offset);

bool lexeme_is(const lexeme *self, const char *word);
/* `words` has a space before and after each. */
bool lexeme_is_among(const lexeme *self, const char *words);
bool lexer_is_among(const char *word, const char *words);

/* If a raw string begins in the line at `line` and ends in a later one, returns where. Otherwise
 * returns `line`. */
const char *lexer_skip_raw_lines(const char *line);

#endif
