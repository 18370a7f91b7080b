#include "client/ctl/compare/tokens.h"

/* A carriage return is one, so that CRLF is a newline. */
static bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

static bool is_text(token_kind kind) {
  return kind == TOKEN_WORD || kind == TOKEN_POINT || kind == TOKEN_MARK;
}

void tokens_make_room(token_stream *self) {
  self->size -= self->at;
  memmove(self->window, self->window + self->at, self->size);
  self->at = 0;
}

void tokens_skip_blanks(token_stream *self) {
  for (; self->at < self->size && is_blank(self->window[self->at]); self->at++)
    self->after_blank = true;
}

/* A point between digits stays within a word, as in v1.2. */
static size_t word_length(const char *text, const char *end) {
  size_t available = (size_t)(end - text), length = 1;
  for (; length < MIN(available, NUMERAL_MAX_BYTES); length++) {
    bool joins = text[length] == '.' && g_ascii_isdigit(text[length - 1]) &&
                 length + 1 < available && g_ascii_isdigit(text[length + 1]);
    if (!is_word_byte(text[length]) && !joins)
      break;
  }
  return length;
}

static size_t number_length(const token_stream *self, const char *text, numeral *number) {
  bool touches_word = !self->after_blank && self->previous == TOKEN_WORD;
  bool touches_point = !self->after_blank && self->previous == TOKEN_POINT;
  if (*text == '.' ? touches_word || touches_point : touches_word && is_word_byte(*text))
    return 0;
  return numeral_read(text, self->window + self->size, number);
}

static void classify(const token_stream *self, token *next) {
  const char *text = next->text;
  next->length = number_length(self, text, &next->number);
  if (next->length) {
    /* An integer that hangs on a word is a part of a name, as in utf-8. */
    bool is_suffix = !self->after_blank && self->previous == TOKEN_WORD && next->number.integer;
    next->kind = is_suffix ? TOKEN_WORD : TOKEN_NUMBER;
  } else if (is_word_byte(*text)) {
    next->kind = TOKEN_WORD;
    next->length = word_length(text, self->window + self->size);
  } else {
    next->kind = *text == '\n' ? TOKEN_NEWLINE : *text == '.' ? TOKEN_POINT : TOKEN_MARK;
    next->length = 1;
  }
}

void tokens_read(token_stream *self, token *next) {
  *next = (token){.kind = TOKEN_END, .text = self->window + self->at};
  if (self->at < self->size)
    classify(self, next);
  next->set_apart = self->after_blank && is_text(self->previous) && is_text(next->kind);
  self->at += next->length;
  self->lines_read += next->kind == TOKEN_NEWLINE;
  self->previous = next->kind;
  self->after_blank = false;
}

bool tokens_skip_line(token_stream *self) {
  if (self->previous == TOKEN_NEWLINE)
    return true;
  const char *newline = memchr(self->window + self->at, '\n', self->size - self->at);
  self->at = newline ? (size_t)(newline + 1 - self->window) : self->size;
  if (!newline)
    return self->ended;
  self->lines_read++;
  self->previous = TOKEN_NEWLINE;
  return true;
}

size_t tokens_common_length(const char *a, const char *b, size_t limit) {
  enum { BLOCK_BYTES = 64 };
  size_t length = 0;
  while (length + BLOCK_BYTES <= limit && memcmp(a + length, b + length, BLOCK_BYTES) == 0)
    length += BLOCK_BYTES;
  while (length < limit && a[length] == b[length])
    length++;
  return length;
}

uint64_t tokens_count_lines(const char *text, size_t length) {
  uint64_t lines = 0;
  for (const char *next = text; (next = memchr(next, '\n', length - (size_t)(next - text))); next++)
    lines++;
  return lines;
}

/* No token reaches across any other byte, or depends on what lies beyond it. */
static bool may_join(char byte) {
  return is_word_byte(byte) || byte == '.' || byte == '+' || byte == '-' || byte == '(' ||
         byte == ')';
}

static void skip(token_stream *self, size_t length, uint64_t lines) {
  self->at += length;
  self->lines_read += lines;
  char last = self->window[self->at - 1];
  /* With a blank on both sides, what came before it makes no difference. */
  self->after_blank = is_blank(last);
  self->previous = last == '\n' ? TOKEN_NEWLINE : TOKEN_MARK;
}

size_t tokens_skip_common(token_stream *a, token_stream *b) {
  const char *text = a->window + a->at;
  size_t common =
      tokens_common_length(text, b->window + b->at, MIN(a->size - a->at, b->size - b->at));
  size_t length = common;
  while (length && may_join(text[length - 1]))
    length--;
  if (!length)
    return common;
  uint64_t lines = tokens_count_lines(text, length);
  skip(a, length, lines);
  skip(b, length, lines);
  return common - length;
}
