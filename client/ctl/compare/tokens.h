/* Cuts a program's output into numbers, words and other bytes, through a window of fixed size. */
#ifndef CLIENT_CTL_COMPARE_TOKENS_H
#define CLIENT_CTL_COMPARE_TOKENS_H

#include "client/ctl/compare/numeral.h"

/* A token depends on no more than this many bytes from its start. A longer word is several. */
enum { TOKEN_LOOKAHEAD = NUMERAL_MAX_BYTES + 2, TOKEN_WINDOW_BYTES = 256 << 10 };

typedef enum token_kind {
  TOKEN_NEWLINE,
  TOKEN_NUMBER,
  TOKEN_WORD,
  TOKEN_POINT,
  /* Any other byte but a blank. */
  TOKEN_MARK,
  TOKEN_END,
} token_kind;

/* It points into its stream's window. */
typedef struct token {
  token_kind kind;
  const char *text;
  size_t length;
  /* Blanks part it from the token before it, and both are text within a line. Blanks next to a
   * number are padding, which a sign or a digit may take up. */
  bool set_apart;
  numeral number;
} token;

/* It starts as all zeros. */
typedef struct token_stream {
  /* What is still to be read lies from `at` to `size`. */
  char window[TOKEN_WINDOW_BYTES];
  size_t at;
  size_t size;
  /* Nothing follows what the window holds. */
  bool ended;
  uint64_t lines_read;
  token_kind previous;
  bool after_blank;
} token_stream;

/* Moves what is unread to the window's start. The caller then appends, and adds to `size`. */
void tokens_make_room(token_stream *self);

/* Whether the window holds all that the next token depends on. */
static inline bool tokens_are_ready(const token_stream *self) {
  return self->ended || self->size - self->at >= TOKEN_LOOKAHEAD;
}

void tokens_skip_blanks(token_stream *self);
/* The stream must be ready, with its blanks skipped. */
void tokens_read(token_stream *self, token *next);

/* Skips the rest of the line with its newline, or as much as the window holds. Returns whether it
 * has come to the line's end. */
bool tokens_skip_line(token_stream *self);

/* Skips whole tokens that both have in common, without taking them apart. Both must have just read
 * tokens of one kind. Returns how many more bytes they are known to have in common. */
size_t tokens_skip_common(token_stream *a, token_stream *b);

/* For plain bytes: how many two texts begin with alike, and how many are newlines. */
size_t tokens_common_length(const char *a, const char *b, size_t limit);
uint64_t tokens_count_lines(const char *text, size_t length);

#endif
