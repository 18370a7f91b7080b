#include "client/reduce/interest/self_check.h"

#include "lib/support/text.h"
#include <float.h>
#include <inttypes.h>
#include <math.h>

#define SUM_FACTOR 31
#define ABORT "__builtin_abort();"

typedef struct observing_call {
  /* Offsets: of the name, of the argument, and past the closing parenthesis. */
  size_t start, argument, end;
  bool is_real;
  /* What it observes in a right run. */
  uint64_t bits;
  bool runs, varies;
} observing_call;

typedef struct rewriting {
  /* The candidate, less the declarations of the observing functions. */
  char *text;
  GArray *calls;
  self_check_form form;
  bool has_integers, has_reals;
  uint64_t sum;
} rewriting;

static void rewriting_clear(rewriting *self) {
  g_free(self->text);
  g_array_unref(self->calls);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rewriting, rewriting_clear)

/* ---- Finding the calls ---- */

/* Returns the offset past the parenthesis that closes the one before `at`, or 0. */
static size_t find_closing(const char *text, size_t at) {
  for (unsigned depth = 1; text[at]; at++) {
    if (text[at] == '"' || text[at] == '\'') {
      for (char quote = text[at++]; text[at] && text[at] != quote; at++)
        at += text[at] == '\\' && text[at + 1];
      if (!text[at])
        break;
    }
    depth += text[at] == '(';
    if (text[at] == ')' && --depth == 0)
      return at + 1;
  }
  return 0;
}

static rewriting rewriting_of(const char *candidate) {
  g_autoptr(GRegex) declaration =
      g_regex_new("(extern\\s+)?\\bvoid\\s+observe_(integer|real)\\s*\\([\\w\\s]*\\)\\s*;\\n?",
                  G_REGEX_RAW, 0, NULL);
  rewriting self = {.text = g_regex_replace_literal(declaration, candidate, -1, 0, "", 0, NULL),
                    .calls = g_array_new(FALSE, FALSE, sizeof(observing_call))};
  g_autoptr(GRegex) name = g_regex_new("\\bobserve_(integer|real)\\s*\\(", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  size_t done = 0;
  for (g_regex_match(name, self.text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    int start, argument;
    g_match_info_fetch_pos(match, 0, &start, &argument);
    observing_call call = {.start = (size_t)start,
                           .argument = (size_t)argument,
                           .end = find_closing(self.text, (size_t)argument),
                           .is_real = g_str_has_prefix(self.text + start, "observe_real")};
    if (!call.end || call.start < done)
      continue;
    done = call.end;
    *(call.is_real ? &self.has_reals : &self.has_integers) = true;
    g_array_append_val(self.calls, call);
  }
  return self;
}

static observing_call *call_at(const rewriting *self, guint index) {
  return &g_array_index(self->calls, observing_call, index);
}

char *self_check_number_calls(const char *candidate) {
  g_auto(rewriting) self = rewriting_of(candidate);
  GString *text = g_string_new("void observe_integer(long long);\nvoid observe_real(double);\n");
  size_t done = 0;
  for (guint i = 0; i < self.calls->len; i++) {
    const observing_call *call = call_at(&self, i);
    g_string_append_printf(text, "%.*s(%.*s, observe_integer(%u))", (int)(call->start - done),
                           self.text + done, (int)(call->end - call->start),
                           self.text + call->start, i);
    done = call->end;
  }
  return g_string_free(g_string_append(text, self.text + done), FALSE);
}

static bool read_values(rewriting *self, const char *numbered) {
  g_auto(GStrv) lines = g_strsplit(numbered, "\n", 0);
  for (char **line = lines; line[0] && *line[0]; line += 2) {
    uint64_t bits = g_ascii_strtoull(line[0] + 1, NULL, 16);
    uint64_t index = line[1] && *line[1] ? g_ascii_strtoull(line[1] + 1, NULL, 16) : UINT64_MAX;
    if (index >= self->calls->len)
      return false;
    observing_call *call = call_at(self, (guint)index);
    call->varies |= call->runs && call->bits != bits;
    call->runs = true;
    call->bits = bits;
    self->sum = self->sum * SUM_FACTOR + bits + 1;
  }
  return true;
}

/* ---- Spelling ---- */

static char *spell_real(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  if (isinf(value))
    return g_strdup(value < 0 ? "-__builtin_inf()" : "__builtin_inf()");
  if (isnan(value))
    return NULL;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
    g_autofree char *format = g_strdup_printf("%%.%dg", precision);
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, value), NULL) == value)
      break;
  }
  return g_strconcat(digits, strpbrk(digits, ".e") ? "" : ".0", NULL);
}

/* Returns NULL for a value that equals none. */
static char *spell_value(const observing_call *call) {
  if (call->is_real)
    return spell_real(call->bits);
  int64_t value = (int64_t)call->bits;
  if (value >= -(int64_t)UINT32_MAX && value <= UINT32_MAX)
    return g_strdup_printf("%" PRId64, value);
  return g_strdup_printf("0x%" PRIx64, call->bits);
}

/* In parentheses, if it has an operator that binds less tightly than != does. */
static char *as_operand(const char *expression) {
  g_autoptr(GRegex) nested =
      g_regex_new("\\((?:[^()]++|(?R))*\\)|\\[[^\\[\\]]*\\]|->|<<|>>|^&", G_REGEX_RAW, 0, NULL);
  g_autofree char *outer = g_regex_replace_literal(nested, expression, -1, 0, "", 0, NULL);
  return g_strdup_printf(strpbrk(outer, "=<>&|^?,!") ? "(%s)" : "%s", expression);
}

/* Returns a name that the text does not use. */
static char *unused_name(const char *text, const char *wish) {
  GString *name = g_string_new(wish);
  for (unsigned number = 2;; number++) {
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", name->str);
    if (!text_matches(pattern, text))
      return g_string_free(name, FALSE);
    g_string_printf(name, "%s%u", wish, number);
  }
}

static char *checker_name(const rewriting *self, bool is_real) {
  bool has_both = self->has_integers && self->has_reals;
  return unused_name(self->text, is_real && has_both ? "check_real" : "check");
}

static const char *type_name(bool is_real) { return is_real ? "double" : "long long"; }

/* ---- The forms ---- */

/* Returns where the statements that follow the call end, if they only end main. Otherwise 0. */
static size_t end_of_main(const rewriting *self, const observing_call *call) {
  g_autofree char *before = g_strndup(self->text, call->start);
  const char *after = self->text + call->end;
  bool ends_main = text_matches("^\\s*;\\s*(return\\s+0\\s*;\\s*)?}\\s*$", after) &&
                   text_matches("(?s)\\bmain\\s*\\([^()]*\\)\\s*{(.*[;}])?\\s*$", before);
  return ends_main ? (size_t)(strrchr(after, ';') + 1 - self->text) : 0;
}

/* Appends what takes the call's place. Returns the offset at which the text goes on, or 0. */
static size_t write_check(const rewriting *self, const observing_call *call, GString *out) {
  g_autofree char *expression =
      g_strstrip(g_strndup(self->text + call->argument, call->end - 1 - call->argument));
  g_autofree char *value = spell_value(call);
  if (call->varies || !value)
    return 0;
  if (self->form == SELF_CHECK_FUNCTION) {
    g_autofree char *name = checker_name(self, call->is_real);
    g_string_append_printf(out, "%s(%s, %s)", name, expression, value);
    return call->end;
  }
  size_t semicolon = call->end + strspn(self->text + call->end, " \t\n");
  size_t returned = self->form == SELF_CHECK_IF ? 0 : end_of_main(self, call);
  bool is_last = call == call_at(self, self->calls->len - 1);
  if (self->text[semicolon] != ';' || (self->form == SELF_CHECK_RETURN && is_last && !returned))
    return 0;
  g_autofree char *operand = as_operand(expression);
  if (self->form == SELF_CHECK_VOLATILE) {
    g_autofree char *all = g_strconcat(out->str, self->text, NULL);
    g_free(operand);
    operand = unused_name(all, "result");
    g_string_append_printf(out, "volatile %s %s = %s;\n", type_name(call->is_real), operand,
                           expression);
  }
  if (returned)
    g_string_append_printf(out, "return %s != %s;", operand, value);
  else if (call->runs)
    g_string_append_printf(out, "if (%s != %s) " ABORT, operand, value);
  else
    g_string_append(out, ABORT);
  return returned ?: semicolon + 1;
}

/* Neither inlined nor looked into. */
static const char *opaque(bool is_clang) {
  return is_clang ? "__attribute__((noinline, optnone))" : "__attribute__((noipa))";
}

static void write_checker(const rewriting *self, bool is_real, bool is_clang, GString *out) {
  g_autofree char *name = checker_name(self, is_real);
  g_string_append_printf(
      out, "%s void %s(%s got, %s expected) {\n  if (got != expected)\n    " ABORT "\n}\n",
      opaque(is_clang), name, type_name(is_real), type_name(is_real));
}

/* A destructor also sees the observations that a wrong run leaves out. */
static void write_summing(const rewriting *self, bool is_clang, GString *out) {
  g_autofree char *sum = unused_name(self->text, "checksum");
  g_string_append_printf(out,
                         "unsigned long long %s;\n"
                         "%s void observe_integer(long long value) { %s = %s * %d + value + 1; }\n",
                         sum, opaque(is_clang), sum, sum, SUM_FACTOR);
  if (self->has_reals)
    g_string_append_printf(out,
                           "%s void observe_real(double value) {\n"
                           "  long long bits = 0x7ff8000000000000;\n"
                           "  if (value == value)\n"
                           "    __builtin_memcpy(&bits, &value, sizeof bits);\n"
                           "  observe_integer(bits);\n}\n",
                           opaque(is_clang));
  g_string_append_printf(out,
                         "__attribute__((destructor)) void verify_%s(void) {\n"
                         "  if (%s != %" PRIu64 "ULL)\n    " ABORT "\n}\n",
                         sum, sum, self->sum);
}

/* Returns the length of the lines at the top that only include headers. */
static size_t length_of_includes(const char *text) {
  const char *at = text;
  for (const char *end; (*at == '#' || *at == '\n') && (end = strchr(at, '\n'));)
    at = end + 1;
  return (size_t)(at - text);
}

char *self_check_write(const char *candidate, const char *numbered, self_check_form form,
                       bool is_clang) {
  g_auto(rewriting) self = rewriting_of(candidate);
  self.form = form;
  if (!self.calls->len)
    return form == SELF_CHECK_RETURN ? g_strdup(self.text) : NULL;
  if (!read_values(&self, numbered))
    return NULL;
  size_t done = MIN(length_of_includes(self.text), call_at(&self, 0)->start);
  g_autoptr(GString) out = g_string_new_len(self.text, (gssize)done);
  if (form == SELF_CHECK_SUM)
    write_summing(&self, is_clang, out);
  if (form == SELF_CHECK_FUNCTION && self.has_integers)
    write_checker(&self, false, is_clang, out);
  if (form == SELF_CHECK_FUNCTION && self.has_reals)
    write_checker(&self, true, is_clang, out);
  for (guint i = 0; form != SELF_CHECK_SUM && i < self.calls->len; i++) {
    g_string_append_len(out, self.text + done, (gssize)(call_at(&self, i)->start - done));
    done = write_check(&self, call_at(&self, i), out);
    if (!done)
      return NULL;
  }
  return g_strconcat(out->str, self.text + done, NULL);
}
