#include "client/ctl/compare/comparison.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "client/ctl/compare/tokens.h"
#include "lib/support/text.h"

/* How much of each side a spot shows, and how much of a longer token before the two part. */
enum { EXCERPT_BYTES = 48, CONTEXT_BYTES = 16 };

typedef struct excerpt {
  char text[EXCERPT_BYTES];
  size_t length;
  bool cut_before;
  bool cut_after;
} excerpt;

typedef struct spot {
  /* 0 if there is none. */
  uint64_t line;
  excerpt expected;
  excerpt actual;
  double error;
} spot;

struct comparison {
  int reference;
  double tolerance;

  token_stream expected;
  token_stream actual;
  off_t expected_offset;
  /* Text has differed, so the two are in step again only from the next line on. */
  bool skipping_line;
  /* Bytes that are known to be the same, but must be taken apart. */
  size_t common_bytes;
  bool finished;

  spot first;
  spot largest;
  uint64_t count;

  /* Tokens ignore padding, so TOLERANCE_EXACT also compares bytes until two differ. */
  off_t same_bytes;
  uint64_t same_lines;
  spot first_byte;
};

bool comparison_read_tolerance(bytes text, double *tolerance, GError **error) {
  *tolerance = TOLERANCE_EXACT;
  if (!text.data)
    return true;
  g_autofree char *given = bytes_to_text(text);
  g_autofree char *spelled = g_strdup(given);
  if (!strpbrk(spelled, "xX"))
    g_strdelimit(spelled, "dD", 'e');
  char *end;
  *tolerance = g_ascii_strtod(spelled, &end);
  return (end != spelled && !*end && isfinite(*tolerance) && *tolerance >= 0) ||
         error_set(error, "--tolerance needs a relative error of 0 or more, such as 1e-9, not '%s'",
                   given);
}

comparison *comparison_new(int reference, double tolerance) {
  comparison *self = g_new0(comparison, 1);
  self->reference = reference;
  self->tolerance = tolerance;
  return self;
}

void comparison_free(comparison *self) { g_free(self); }

/* Returns fewer than `size` only at the file's end, and -1 with an error. */
static ssize_t read_reference(const comparison *self, char *buffer, size_t size, off_t offset,
                              GError **error) {
  size_t done = 0;
  for (ssize_t got = 1; got && done < size; done += (size_t)got) {
    got = TEMP_FAILURE_RETRY(pread(self->reference, buffer + done, size - done, offset));
    if (got < 0) {
      error_set(error, "cannot read the baseline's output: %s", g_strerror(errno));
      return -1;
    }
    offset += got;
  }
  return (ssize_t)done;
}

/* ---- Spots ---- */

static excerpt excerpt_of(const char *text, size_t length, size_t from) {
  excerpt self = {.length = MIN(length - from, EXCERPT_BYTES), .cut_before = from > 0};
  self.cut_after = from + self.length < length;
  memcpy(self.text, text + from, self.length);
  return self;
}

/* Text is shown with what follows it in its line. */
static size_t shown_length(const token_stream *stream, const token *next) {
  if (next->kind == TOKEN_NUMBER || next->kind == TOKEN_NEWLINE)
    return next->length;
  size_t limit = MIN((size_t)(stream->window + stream->size - next->text), TOKEN_LOOKAHEAD);
  const char *newline = memchr(next->text, '\n', limit);
  return newline ? (size_t)(newline - next->text) : limit;
}

static spot spot_at(const comparison *self, const token *expected, const token *actual,
                    double error) {
  size_t same = 0;
  while (same < MIN(expected->length, actual->length) && expected->text[same] == actual->text[same])
    same++;
  size_t from = same < EXCERPT_BYTES ? 0 : same - CONTEXT_BYTES;
  return (spot){self->expected.lines_read + (expected->kind != TOKEN_NEWLINE),
                excerpt_of(expected->text, shown_length(&self->expected, expected), from),
                excerpt_of(actual->text, shown_length(&self->actual, actual), from), error};
}

static void note_difference(comparison *self, const token *expected, const token *actual,
                            double error) {
  bool counts = error > self->tolerance;
  if (counts && !self->count++)
    self->first = spot_at(self, expected, actual, error);
  if (error > self->largest.error || (counts && !self->largest.line))
    self->largest = spot_at(self, expected, actual, error);
}

static bytes excerpt_to_text(const excerpt *self) {
  if (self->length == 1 && self->text[0] == '\n')
    return bytes_printf("\\n");
  g_autofree char *safe = text_printable((bytes){self->length, (uint8_t *)self->text});
  return bytes_printf("%s%s%s", self->cut_before ? "..." : "", safe, self->cut_after ? "..." : "");
}

static PB(Drift__Spot) *spot_to_message(const spot *self) {
  if (!self->line)
    return NULL;
  PB(Drift__Spot) *message = message_new(&bisect__v1__drift__spot__descriptor);
  message->line = self->line;
  message->expected = excerpt_to_text(&self->expected);
  message->actual = excerpt_to_text(&self->actual);
  message->error = self->error;
  return message;
}

/* ---- Tokens ---- */

static void compare_next_tokens(comparison *self) {
  token expected, actual;
  tokens_read(&self->expected, &expected);
  tokens_read(&self->actual, &actual);
  self->finished = expected.kind == TOKEN_END || actual.kind == TOKEN_END;
  bool same = expected.kind == actual.kind && expected.set_apart == actual.set_apart &&
              expected.length == actual.length &&
              memcmp(expected.text, actual.text, actual.length) == 0;
  bool numbers = expected.kind == TOKEN_NUMBER && actual.kind == TOKEN_NUMBER;
  if (!same)
    note_difference(self, &expected, &actual,
                    numbers ? numeral_error(&expected.number, &actual.number) : INFINITY);
  self->skipping_line = !same && !numbers;
  if (self->common_bytes > actual.length)
    self->common_bytes -= actual.length;
  else if (!self->skipping_line && !self->finished)
    self->common_bytes = tokens_skip_common(&self->expected, &self->actual);
}

static bool refill_expected(comparison *self, GError **error) {
  token_stream *stream = &self->expected;
  tokens_make_room(stream);
  size_t room = sizeof stream->window - stream->size;
  ssize_t got =
      read_reference(self, stream->window + stream->size, room, self->expected_offset, error);
  if (got < 0)
    return false;
  self->expected_offset += got;
  stream->size += (size_t)got;
  stream->ended = (size_t)got < room;
  return true;
}

static void take_step(comparison *self) {
  if (self->skipping_line) {
    bool expected_is_there = tokens_skip_line(&self->expected);
    self->skipping_line = !tokens_skip_line(&self->actual) || !expected_is_there;
    return;
  }
  tokens_skip_blanks(&self->expected);
  tokens_skip_blanks(&self->actual);
  if (tokens_are_ready(&self->expected) && tokens_are_ready(&self->actual))
    compare_next_tokens(self);
}

/* Goes on until more output is needed. */
static bool compare_tokens(comparison *self, GError **error) {
  while (!self->finished && tokens_are_ready(&self->actual)) {
    if (!tokens_are_ready(&self->expected) && !refill_expected(self, error))
      return false;
    take_step(self);
  }
  return true;
}

/* ---- Bytes ---- */

/* With no data, the output has ended and so must the reference. */
static bool compare_bytes(comparison *self, const char *data, size_t size, GError **error) {
  if (self->tolerance != TOLERANCE_EXACT || self->first_byte.line)
    return true;
  g_autofree char *expected = g_malloc(MAX(size, 1));
  ssize_t got = read_reference(self, expected, MAX(size, 1), self->same_bytes, error);
  if (got < 0)
    return false;
  size_t same = tokens_common_length(expected, data, MIN((size_t)got, size));
  self->same_bytes += (off_t)same;
  self->same_lines += tokens_count_lines(data, same);
  if (same < MAX((size_t)got, size))
    self->first_byte = (spot){.line = self->same_lines + 1,
                              .expected = excerpt_of(expected + same, same < (size_t)got, 0),
                              .actual = excerpt_of(data + same, same < size, 0)};
  return true;
}

/* If no token in its line differs, it is padding. */
static void add_first_byte(comparison *self) {
  if (!self->first_byte.line || (self->first.line && self->first.line <= self->first_byte.line))
    return;
  self->first = self->first_byte;
  if (!self->count++)
    self->largest = self->first_byte;
}

/* ---- The whole ---- */

bool comparison_add(comparison *self, const char *data, size_t size, GError **error) {
  token_stream *stream = &self->actual;
  if (size && !compare_bytes(self, data, size, error))
    return false;
  while (size && !self->finished) {
    size_t taken = MIN(size, sizeof stream->window - stream->size);
    memcpy(stream->window + stream->size, data, taken);
    stream->size += taken;
    data += taken;
    size -= taken;
    if (stream->size < sizeof stream->window)
      break;
    if (!compare_tokens(self, error))
      return false;
    tokens_make_room(stream);
  }
  return true;
}

PB(Drift) *comparison_end(comparison *self, GError **error) {
  self->actual.ended = true;
  if (!compare_bytes(self, "", 0, error) || !compare_tokens(self, error))
    return NULL;
  add_first_byte(self);
  PB(Drift) *drift = message_new(&bisect__v1__drift__descriptor);
  drift->first = spot_to_message(&self->first);
  drift->largest = spot_to_message(&self->largest);
  drift->count = self->count;
  return drift;
}

void comparison_add_statuses(PB(Drift) *drift, uint32_t expected, uint32_t actual) {
  if (expected == actual)
    return;
  message_free(drift->largest);
  drift->largest = message_new(&bisect__v1__drift__spot__descriptor);
  drift->largest->expected = bytes_printf("%u", expected);
  drift->largest->actual = bytes_printf("%u", actual);
  drift->largest->error = INFINITY;
  if (!drift->count++)
    drift->first = message_copy(drift->largest);
}
