#include "client/ctl/compare/drift.h"

#include <inttypes.h>
#include <math.h>

#include "client/ctl/base/cli.h"
#include "lib/support/text.h"

static char *format_error(double error) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return g_strdup(g_ascii_formatd(text, sizeof text, "%.3g", error));
}

static char *quote(bytes text) {
  g_autofree char *safe = text_printable(text);
  return text.len ? g_strdup_printf("'%s'", safe) : g_strdup("the end of the output");
}

static char *describe_spot(const PB(Drift__Spot) *spot, const char *expected_name,
                           const char *actual_name) {
  if (!spot->line)
    return g_strdup_printf("exit status %.*s %s, %.*s %s", BYTES_ARG(spot->expected), expected_name,
                           BYTES_ARG(spot->actual), actual_name);
  g_autofree char *expected = quote(spot->expected);
  g_autofree char *actual = quote(spot->actual);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "line %" PRIu64 " has %s %s, %s %s", spot->line, expected, expected_name,
                  actual, actual_name);
  g_autofree char *error = format_error(spot->error);
  if (isfinite(spot->error) && spot->error > 0)
    g_string_append_printf(text, " (relative error %s)", error);
  return g_string_free(text, FALSE);
}

char *drift_describe(const PB(Drift) *drift, const char *expected_name, const char *actual_name) {
  if (!drift || !drift->largest)
    return g_strdup("");
  g_autofree char *largest = describe_spot(drift->largest, expected_name, actual_name);
  if (!drift->first)
    return g_strdup_printf("\n  Largest:   %s", largest);
  g_autofree char *first = describe_spot(drift->first, expected_name, actual_name);
  return g_strdup_printf("\n  First:     %s\n  Largest:   %s", first,
                         g_str_equal(first, largest) ? "the same" : largest);
}

char *drift_summarize(const PB(Drift) *drift) {
  const PB(Drift__Spot) *largest = drift ? drift->largest : NULL;
  if (!largest)
    return NULL;
  if (!largest->line)
    return g_strdup("another exit status");
  if (!isfinite(largest->error) || largest->error == 0)
    return g_strdup("other text");
  g_autofree char *error = format_error(largest->error);
  return g_strconcat("error ", error, NULL);
}

char *drift_describe_all_on(const PB(Drift) *drift) {
  g_autofree char *spots = drift_describe(drift, "in the baseline", "here");
  if (drift->count)
    return g_strdup_printf("With everything on, the output has %" PRIu64
                           " difference%s from the baseline's.%s",
                           drift->count, cli_plural(drift->count), spots);
  return g_strdup_printf("With everything on, the output is %s the baseline's.%s",
                         drift->largest ? "within the tolerance of" : "the same as", spots);
}

static json_t *side_to_json(bytes text) {
  g_autofree char *safe = text_printable(text);
  return text.len ? json_string(safe) : json_null();
}

/* JSON has no infinity. */
static json_t *spot_to_json(const PB(Drift__Spot) *spot) {
  if (!spot)
    return json_null();
  return json_pack("{so so so so}", "line",
                   spot->line ? json_integer((json_int_t)spot->line) : json_null(), "expected",
                   side_to_json(spot->expected), "actual", side_to_json(spot->actual), "error",
                   isfinite(spot->error) ? json_real(spot->error) : json_null());
}

json_t *drift_to_json(const PB(Drift) *drift) {
  if (!drift)
    return json_null();
  return json_pack("{sI so so}", "count", (json_int_t)drift->count, "first",
                   spot_to_json(drift->first), "largest", spot_to_json(drift->largest));
}
