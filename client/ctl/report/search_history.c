#include "client/ctl/report/search_history.h"

#include <inttypes.h>

#include "client/ctl/driver/progress.h"
#include "client/ctl/report/html.h"

static const char *mark_of(const PB(Trial) *record) {
  if (progress_is_comparison(record))
    return "note";
  if (record->verdict == PB_(VERDICT__VERDICT_GOOD))
    return "good";
  return record->verdict == PB_(VERDICT__VERDICT_BAD) ? "bad" : "note";
}

/* A trial that the search did not choose has no count of its own, so the last count applies. */
static uint64_t candidates_at(const PB(Trial) *record, uint64_t before) {
  return record->candidates ? record->candidates : before;
}

static void draw_plot(GString *page, const PB(Session) *session, const GPtrArray *trials) {
  g_autofree html_point *points = g_new(html_point, trials->len);
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  uint64_t candidates = session->steps;
  bool starts_over = false;
  for (guint i = 0; i < trials->len; i++) {
    const PB(Trial) *next = trials->pdata[i];
    g_autofree char *result = progress_describe_result(next);
    starts_over |= candidates == 1 && next->candidates > 1;
    candidates = candidates_at(next, candidates);
    g_ptr_array_add(labels, g_strdup_printf("Trial %u, %" PRIu64 " left: %s", next->number,
                                            candidates, result));
    points[i] = (html_point){labels->pdata[i], (double)candidates, mark_of(next)};
  }
  html_log_chart(page, "Trial", "Candidates left before the trial", points, trials->len);
  html_markup(page, "<p class=note><span class=good>●</span> good &ensp; <span class=bad>●</span> "
                    "bad &ensp; ● no verdict</p>\n");
  if (options_have_baseline(session->options))
    html_element(page, "p class=note",
                 "Once the baseline has passed, the candidates are files. Where the line rises, "
                 "another search begins, such as among the steps or the functions of one file.");
  else if (starts_over)
    html_element(page, "p class=note",
                 "Where the line rises from 1, a step has been found and "
                 "another search begins: inside it, for its chain, or for the next culprit.");
}

static void draw_table(GString *page, const GPtrArray *trials) {
  html_markup(page, "<details><summary>Every trial</summary>");
  html_table table = html_table_begin(
      page, "trials", (const char *[]){">Trial", "Plan", "Verdict", ">Compiles", NULL});
  for (guint i = 0; i < trials->len; i++) {
    const PB(Trial) *next = trials->pdata[i];
    g_autofree char *plan = bytes_to_text(next->description);
    g_autofree char *result = progress_describe_result(next);
    uint64_t compiles = next->build ? next->build->compiles : 0;
    html_cell_number(&table, next->number, "%u", next->number);
    html_cell(&table, plan);
    html_cell(&table, result);
    html_cell_number(&table, (double)compiles, "%" PRIu64, compiles);
  }
  html_table_end(&table);
  html_markup(page, "</details>\n");
}

void search_history_draw(GString *page, const PB(Session) *session, const GPtrArray *trials) {
  draw_plot(page, session, trials);
  draw_table(page, trials);
}
