#include "client/ctl/compare/comparison.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/ctl/compare/drift.h"
#include "client/ctl/compare/tokens.h"
#include "tests/unit/unit.h"

/* With `random`, the output arrives in pieces of any size. */
static PB(Drift) *compare_bytes(bytes expected, bytes actual, double tolerance, GRand *random) {
  int reference = memfd_create("reference", MFD_CLOEXEC);
  CU_ASSERT(write(reference, expected.data, expected.len) == (ssize_t)expected.len);
  g_autoptr(comparison) running = comparison_new(reference, tolerance);
  for (size_t done = 0, size; done < actual.len; done += size) {
    size = random ? 1 + g_rand_int(random) % (1U << g_rand_int_range(random, 0, 18)) : actual.len;
    size = MIN(size, actual.len - done);
    CU_ASSERT(comparison_add(running, (const char *)actual.data + done, size, NULL));
  }
  PB(Drift) *drift = comparison_end(running, NULL);
  close(reference);
  return drift;
}

static PB(Drift) *compare(const char *expected, const char *actual, double tolerance) {
  return compare_bytes(bytes_of(expected), bytes_of(actual), tolerance, NULL);
}

static bytes bytes_in(const GString *text) { return (bytes){text->len, (uint8_t *)text->str}; }

static double largest_error(const char *expected, const char *actual) {
  AUTO_MESSAGE PB(Drift) *drift = compare(expected, actual, 0);
  return drift->largest ? drift->largest->error : 0;
}

/* In both directions, and to three digits. */
static bool has_error(const char *a, const char *b, double error) {
  double found = largest_error(a, b);
  return (found == error || fabs(found / error - 1) < 1e-3) &&
         (found == largest_error(b, a) || fabs(found / largest_error(b, a) - 1) < 1e-12);
}

static bool equal(const char *a, const char *b) { return has_error(a, b, 0); }
static bool differ_as_text(const char *a, const char *b) { return has_error(a, b, INFINITY); }

static bool is_spot(const PB(Drift__Spot) *spot, uint64_t line, const char *expected,
                    const char *actual) {
  return spot && spot->line == line && bytes_equal(spot->expected, bytes_of(expected)) &&
         bytes_equal(spot->actual, bytes_of(actual));
}

static void a_number_has_many_spellings(void) {
  const char *const halves[] = {"0.5",    ".5",     "+0.50", "5e-1",   "5.E-01",   "0.5D+00",
                                "5.0d-1", "0.05Q1", "000.5", "0x1p-1", "0X0.8P+0", "0x8.p-4"};
  for (size_t i = 0; i < G_N_ELEMENTS(halves); i++)
    CU_ASSERT(equal("0.5", halves[i]));
  CU_ASSERT(equal("5.", "5"));
  CU_ASSERT(equal("1.0-100", "1e-100"));
  CU_ASSERT(equal("-0.25+101 7", "-2.5e100 7"));
}

static void the_error_is_relative_to_the_larger(void) {
  CU_ASSERT(has_error("100", "99", 0.01));
  CU_ASSERT(has_error("1.0", "0.999999", 1e-6));
  CU_ASSERT(has_error("-1e5", "-1e2", 0.999));
  CU_ASSERT(has_error("1", "-1", 2));
  CU_ASSERT(has_error("4", "-1", 1.25));
  CU_ASSERT(has_error("0", "1e-300", 1));
  CU_ASSERT(has_error("0x1.0000000000001p+0", "0x1p+0", 0x1p-52));
  CU_ASSERT(has_error("0x1.8p+1", "4", 0.25));
  CU_ASSERT(equal("0", "-0.000e+10"));
}

static void an_error_that_equals_the_tolerance_is_within_it(void) {
  AUTO_MESSAGE PB(Drift) *within = compare("1.000 1e-7 10", "0.999 0.999e-7 9.99", 1e-3);
  CU_ASSERT(!within->count && !within->first && within->largest);
  AUTO_MESSAGE PB(Drift) *beyond = compare("1.000", "0.9989", 1e-3);
  CU_ASSERT(beyond->count == 1);
}

static void a_double_is_no_limit(void) {
  CU_ASSERT(has_error("4.9406564584124654e-324", "9.8813129168249309e-324", 0.5));
  CU_ASSERT(has_error("1.0e4000", "1.1e4000", 1 / 11.0));
  CU_ASSERT(has_error("1e-99999", "2e-99999", 0.5));
  CU_ASSERT(has_error("1e99999", "1e-99999", 1));
  CU_ASSERT(has_error("100000000000000000000000000000", "99999999999999999999999999999", 1e-29));
  CU_ASSERT(has_error("1.000000000000000000000000000000001Q0", "1Q0", 1e-33));
  g_autofree char *zeros = g_strnfill(6000, '0');
  g_autofree char *nearly_one = g_strconcat("1.", zeros, "1", NULL);
  CU_ASSERT(largest_error(nearly_one, "1") > 0 && largest_error(nearly_one, "1") < 1e-300);
}

static void nans_and_infinities_equal_only_their_like(void) {
  const char *const nans[] = {"-nan", "NaN", "+NAN", "nan(0x7ff8)", "-nan(ind)", "NaNQ"};
  for (size_t i = 0; i < G_N_ELEMENTS(nans); i++)
    CU_ASSERT(equal("nan", nans[i]));
  CU_ASSERT(equal("inf -inf", "+Infinity -Inf"));
  CU_ASSERT(differ_as_text("inf", "-inf"));
  CU_ASSERT(differ_as_text("inf", "1e999"));
  CU_ASSERT(differ_as_text("nan", "inf"));
  CU_ASSERT(differ_as_text("nan", "0"));
}

static void digits_in_names_are_text(void) {
  const char *const pairs[][2] = {
      {"x1", "x01"},      {"sha256", "sha257"}, {"info", "Info"},     {"nano", "-nano"},
      {"utf-8", "utf-9"}, {"v1.2", "v1.20"},    {"1.2.3", "1.2.4"},   {"0x1000", "0x1001"},
      {"3f2a9", "3f2a8"}, {"1000f2", "1001f2"}, {"a_1000", "a_1001"}, {"inf_norm", "INF_norm"}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
    CU_ASSERT(differ_as_text(pairs[i][0], pairs[i][1]));
}

static void numbers_are_found_among_text(void) {
  CU_ASSERT(has_error("x1=100ms,", "x1=99ms,", 0.01));
  CU_ASSERT(has_error("(1.0,2.0)", "(1.0,1.0)", 0.5));
  CU_ASSERT(has_error("1.0+2.0i", "1.0+1.0i", 0.5));
  CU_ASSERT(has_error("done...0.5.", "done...0.25.", 0.5));
  CU_ASSERT(has_error("\u00b12.0e-3eV", "\u00b11.0e-3eV", 0.5));
}

static void dates_and_ranges_have_no_exponent(void) {
  CU_ASSERT(has_error("2024-01-05", "2024-01-04", 0.2));
  CU_ASSERT(has_error("1-200", "1-100", 0.5));
  CU_ASSERT(has_error("0.5-200.0", "0.5-100.0", 0.5));
  CU_ASSERT(has_error("10.5-200", "10.5-100", 0.5));
  CU_ASSERT(has_error("0.5-20", "0.5-10", 0.5));
}

static void padding_does_not_count(void) {
  CU_ASSERT(equal("  0.0  10.0 |\n", " -0.0 10.00|\n"));
  CU_ASSERT(equal("( 0.0, 0.0)", "(-0.0,-0.0)"));
  CU_ASSERT(equal("a \t b\r\n  c \r\n", "a b\nc\n"));
  CU_ASSERT(differ_as_text("a b", "ab"));
  CU_ASSERT(differ_as_text("a, b", "a,b"));
  CU_ASSERT(differ_as_text("1\n2", "1 2"));
  CU_ASSERT(largest_error("1 2", "12") > 0.5);
}

static void fortran_fields_may_touch(void) {
  CU_ASSERT(equal("1.0-2.0", "1.0 -2.0"));
  CU_ASSERT(equal("1.0-0.0", "1.0 0.0"));
  CU_ASSERT(equal("0.1-100-0.2-100", "1e-101 -2e-101"));
  CU_ASSERT(equal("0.1E+010.2E+01-.3E+01.4E+01", "1 2 -3 4"));
}

static void the_first_and_the_largest_are_reported(void) {
  AUTO_MESSAGE PB(Drift) *drift =
      compare("a\n1.0\n2.0 x\n\n3.0\n4.0\n", "a\n1.00001\n2.1 x\n\n4.0\n4.4\n", 1e-3);
  CU_ASSERT(drift->count == 3);
  CU_ASSERT(is_spot(drift->first, 3, "2.0", "2.1"));
  CU_ASSERT(is_spot(drift->largest, 5, "3.0", "4.0"));
  comparison_add_statuses(drift, 0, 139);
  CU_ASSERT(drift->count == 4 && drift->first->line == 3 && is_spot(drift->largest, 0, "0", "139"));
}

static void other_text_spoils_only_its_line(void) {
  AUTO_MESSAGE PB(Drift) *drift = compare("a good 1 2\n3\nb\nc\n", "a bad\n3\nb 4 5\nc\n", 0);
  CU_ASSERT(drift->count == 2 && is_spot(drift->first, 1, "good 1 2", "bad"));
  AUTO_MESSAGE PB(Drift) *shorter = compare("1\n2\n3\n", "1\n", 0);
  CU_ASSERT(shorter->count == 1 && is_spot(shorter->first, 2, "2", ""));
  AUTO_MESSAGE PB(Drift) *longer = compare("1", "1\n", 0);
  CU_ASSERT(longer->count == 1 && is_spot(longer->first, 1, "", "\\n"));
}

static void without_a_tolerance_every_byte_counts(void) {
  const char *const pairs[][2] = {{"0.0", "-0.0"},  {"nan", "-nan"}, {"a b", "a  b"},
                                  {"a\n", "a\r\n"}, {"a", "a "},     {"", " "}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
    for (int side = 0; side < 2; side++) {
      AUTO_MESSAGE PB(Drift) *drift = compare(pairs[i][side], pairs[i][!side], TOLERANCE_EXACT);
      CU_ASSERT(drift->count == 1 && drift->first && drift->largest->error == 0);
    }
  }
  AUTO_MESSAGE PB(Drift) *drift = compare("a\n b\n 9.0\n", "a\nb\n10.0\n", TOLERANCE_EXACT);
  CU_ASSERT(is_spot(drift->first, 2, " ", "b") && is_spot(drift->largest, 3, "9.0", "10.0"));
}

static void binary_output_is_shown_safely(void) {
  uint8_t expected[] = "\0\xff\0\033[2J", actual[] = "\0\xff\1";
  AUTO_MESSAGE PB(Drift) *drift =
      compare_bytes((bytes){7, expected}, (bytes){3, actual}, TOLERANCE_EXACT, NULL);
  CU_ASSERT(is_spot(drift->first, 1, "\\x00\\x1b[2J", "\\x01"));
  json_auto_t *object = drift_to_json(drift);
  CU_ASSERT(json_is_null(json_object_get(json_object_get(object, "largest"), "error")));
}

static void a_long_word_shows_where_it_differs(void) {
  g_autofree char *expected = g_strnfill(3 * (gsize)TOKEN_WINDOW_BYTES, 'a');
  g_autofree char *actual = g_strdup(expected);
  actual[2 * TOKEN_WINDOW_BYTES + 1000] = 'b';
  AUTO_MESSAGE PB(Drift) *drift = compare(expected, actual, 0);
  CU_ASSERT(drift->count == 1 && drift->first->actual.len < 60 &&
            memchr(drift->first->actual.data, 'b', drift->first->actual.len));
}

static void a_tolerance_is_a_finite_number(void) {
  double tolerance;
  CU_ASSERT(comparison_read_tolerance(bytes_of("1d-9"), &tolerance, NULL) && tolerance == 1e-9);
  CU_ASSERT(comparison_read_tolerance(bytes_of("0"), &tolerance, NULL) && tolerance == 0);
  const char *const wrong[] = {"", "-1e-9", "nan", "inf", "1e999", "5%", "1,5"};
  for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
    CU_ASSERT(!comparison_read_tolerance(bytes_of(wrong[i]), &tolerance, NULL));
}

/* ---- Properties ---- */

static void append_piece(GString *text, GRand *random) {
  static const char *const pieces[] = {"1",   "0", "25", ".", "-", "+",  "e",  "D",   "100", " ",
                                       "nan", "(", ")",  "x", ",", "\n", "\r", "inf", "0x",  "p"};
  g_string_append(text, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
}

static void make_pair(GString *expected, GString *actual, GRand *random) {
  for (int i = g_rand_int_range(random, 1, 40); i > 0; i--) {
    size_t before = expected->len;
    append_piece(expected, random);
    if (g_rand_int_range(random, 0, 12))
      g_string_append(actual, expected->str + before);
    else
      append_piece(actual, random);
  }
}

static bool same_drift(const PB(Drift) *a, const PB(Drift) *b) {
  g_autoptr(GBytes) first = message_pack(a);
  g_autoptr(GBytes) second = message_pack(b);
  return g_bytes_equal(first, second);
}

/* A first line of any length moves the window's edge, and the pieces', to any place in the rest. */
static void boundaries_do_not_matter(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < 400; round++) {
    g_autoptr(GString) expected = g_string_new("\n");
    g_autoptr(GString) actual = g_string_new("\n");
    make_pair(expected, actual, random);
    double tolerance = round % 2 ? 0.5 : TOLERANCE_EXACT;
    AUTO_MESSAGE PB(Drift) *whole = compare(expected->str, actual->str, tolerance);
    CU_ASSERT(tolerance >= 0 || (whole->count == 0) == g_string_equal(expected, actual));

    size_t edge = TOKEN_WINDOW_BYTES - (round % 4 < 2 ? TOKEN_LOOKAHEAD : 0);
    g_autofree char *filler = g_strnfill(edge - g_rand_int(random) % actual->len, ',');
    g_string_prepend(expected, filler);
    g_string_prepend(actual, filler);
    AUTO_MESSAGE PB(Drift) *cut =
        compare_bytes(bytes_in(expected), bytes_in(actual), tolerance, random);
    CU_ASSERT(same_drift(whole, cut));
  }
}

/* Returns the kind and text of each token that is left. */
static GString *list_tokens(token_stream *stream) {
  GString *list = g_string_new(NULL);
  for (token next = {0}; next.kind != TOKEN_END;) {
    tokens_skip_blanks(stream);
    tokens_read(stream, &next);
    g_string_append_printf(list, "[%d %.*s]", next.kind, (int)next.length, next.text);
  }
  return list;
}

static token_stream *stream_of(const GString *text) {
  token_stream *stream = g_new0(token_stream, 1);
  memcpy(stream->window, text->str, text->len);
  stream->size = text->len;
  stream->ended = true;
  return stream;
}

static void skipping_common_text_changes_no_token(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (int round = 0; round < 2000; round++) {
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autoptr(GString) actual = g_string_new(NULL);
    make_pair(expected, actual, random);
    g_autofree token_stream *slow = stream_of(actual);
    g_autofree token_stream *fast = stream_of(actual);
    g_autofree token_stream *other = stream_of(expected);
    tokens_skip_common(other, fast);
    g_autoptr(GString) all = list_tokens(slow);
    g_autoptr(GString) rest = list_tokens(fast);
    CU_ASSERT(g_str_has_suffix(all->str, rest->str) && slow->lines_read == fast->lines_read);
  }
}

static void errors_agree_with_arithmetic(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (int round = 0; round < 2000; round++) {
    double a = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -900, 900));
    double b =
        a * (1 + ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -52, 9)));
    g_autofree char *first = g_strdup_printf(round % 2 ? "%.30G" : "%a", a);
    g_autofree char *second = g_strdup_printf(round % 2 ? "%.29e" : "%a", b);
    CU_ASSERT(has_error(first, second, fabs(a - b) / fmax(fabs(a), fabs(b))));
  }
}

UNIT_MAIN(UNIT_CASE(a_number_has_many_spellings), UNIT_CASE(the_error_is_relative_to_the_larger),
          UNIT_CASE(an_error_that_equals_the_tolerance_is_within_it),
          UNIT_CASE(a_double_is_no_limit), UNIT_CASE(nans_and_infinities_equal_only_their_like),
          UNIT_CASE(digits_in_names_are_text), UNIT_CASE(numbers_are_found_among_text),
          UNIT_CASE(dates_and_ranges_have_no_exponent), UNIT_CASE(padding_does_not_count),
          UNIT_CASE(fortran_fields_may_touch), UNIT_CASE(the_first_and_the_largest_are_reported),
          UNIT_CASE(other_text_spoils_only_its_line),
          UNIT_CASE(without_a_tolerance_every_byte_counts),
          UNIT_CASE(binary_output_is_shown_safely), UNIT_CASE(a_long_word_shows_where_it_differs),
          UNIT_CASE(a_tolerance_is_a_finite_number), UNIT_CASE(boundaries_do_not_matter),
          UNIT_CASE(skipping_common_text_changes_no_token), UNIT_CASE(errors_agree_with_arithmetic))
