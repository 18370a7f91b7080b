#include "client/ctl/compare/drift.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>

#include "client/ctl/base/cli.h"
#include "lib/support/text.h"

#define IN_BASELINE "in the baseline"
#define IN_BUILD "here"

static char *format_error(double error) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return g_strdup(g_ascii_formatd(text, sizeof text, "%.3g", error));
}

static char *quote(bytes text) {
  g_autofree char *safe = text_printable(text);
  return text.len ? g_strdup_printf("'%s'", safe) : g_strdup("the end of the output");
}

const char *drift_signal_name(uint64_t status) {
  enum { STATUS_SIGNALLED = 128 };
  bool is_signal = status > STATUS_SIGNALLED && status < STATUS_SIGNALLED + NSIG;
  return is_signal ? g_strsignal((int)status - STATUS_SIGNALLED) : NULL;
}

static char *describe_status(bytes status) {
  g_autofree char *number = text_printable(status);
  const char *name = drift_signal_name(g_ascii_strtoull(number, NULL, 10));
  return name ? g_strdup_printf("%s (%s)", number, name) : g_steal_pointer(&number);
}

static char *describe_spot(const PB(Drift__Spot) *spot, const char *expected_name,
                           const char *actual_name) {
  g_autofree char *expected = spot->line ? quote(spot->expected) : describe_status(spot->expected);
  g_autofree char *actual = spot->line ? quote(spot->actual) : describe_status(spot->actual);
  if (!spot->line)
    return g_strdup_printf("the exit status is %s %s, %s %s", expected, expected_name, actual,
                           actual_name);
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
  if (!isfinite(largest->error))
    return g_strdup("other text");
  if (largest->error == 0)
    return g_strdup("another spelling");
  g_autofree char *error = format_error(largest->error);
  return g_strconcat("error ", error, NULL);
}

char *drift_describe_all_on(const PB(Drift) *drift) {
  g_autofree char *spots = drift_describe(drift, IN_BASELINE, IN_BUILD);
  if (drift->count)
    return g_strdup_printf("With everything on, the output has %" PRIu64
                           " difference%s from the baseline's.%s",
                           drift->count, cli_plural(drift->count), spots);
  return g_strdup_printf("With everything on, the output is %s the baseline's.%s",
                         drift->largest ? "within the tolerance of" : "the same as", spots);
}

static void append_ranking(GString *text, const PB(Conclusion) *conclusion,
                           const GPtrArray *places) {
  g_string_append(text, "\nThe places, by the largest difference that each one causes:");
  for (guint i = 0; i < places->len; i++) {
    const PB(Drift) *drift = conclusion->culprits[i]->drift;
    g_autofree char *amount = drift_summarize(drift);
    g_string_append_printf(text, "\n  %2u. %-15s %s", i + 1, amount ?: "not measured",
                           (const char *)places->pdata[i]);
    if (amount && drift->largest->line)
      g_string_append_printf(text, ", in line %" PRIu64 " of the output", drift->largest->line);
  }
}

static void append_only_place(GString *text, const PB(Drift) *own, const PB(Drift) *whole,
                              const char *place) {
  g_autofree char *spots = drift_describe(own, IN_BASELINE, IN_BUILD);
  g_autofree char *whole_spots = drift_describe(whole, IN_BASELINE, IN_BUILD);
  if (g_str_equal(spots, whole_spots))
    g_string_append_printf(text, "\nThe culprit in %s already causes that much.", place);
  else if (*spots)
    g_string_append_printf(text, "\nAt the culprit in %s, it has %" PRIu64 " difference%s.%s",
                           place, own->count, cli_plural(own->count), spots);
}

char *drift_describe_conclusion(const PB(Conclusion) *conclusion, const GPtrArray *places) {
  if (!conclusion->drift || !conclusion->drift->largest)
    return NULL;
  /* The conclusion's message has said that it is within the tolerance. */
  if (!conclusion->drift->count) {
    g_autofree char *largest = describe_spot(conclusion->drift->largest, IN_BASELINE, IN_BUILD);
    return g_strconcat("The largest difference: ", largest, NULL);
  }
  g_autofree char *all_on = drift_describe_all_on(conclusion->drift);
  GString *text = g_string_new(all_on);
  if (places->len == 1)
    append_only_place(text, conclusion->culprits[0]->drift, conclusion->drift, places->pdata[0]);
  else if (places->len)
    append_ranking(text, conclusion, places);
  return g_string_free(text, FALSE);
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
