#include "client/ctl/report/cause_report.h"

#include "client/ctl/result/cause_terms.h"

const char *cause_report_title(const bundle_findings *found) {
  bundle_draft *draft = found->draft;
  const PB(Cause) *cause = found->answer.cause;
  bool is_shown = answer_is_shown(&found->answer);
  const char *what =
      is_shown ? "Undefined behaviour in the program" : "Likely undefined behaviour in the program";
  if (cause->blame == PB_(CAUSE__BLAME__BLAME_FLAG))
    what = draft_printf(draft, "%s %schanges the program's results",
                        draft_code(draft, cause_terms_of_licence(cause->cure)->flag),
                        is_shown ? "" : "likely ");
  else if (cause->kind == PB_(CAUSE__KIND__KIND_EVALUATION_ORDER))
    what = is_shown ? "The program depends on an order of evaluation"
                    : "The program likely depends on an order of evaluation";
  const char *place = found->story.first_place;
  return place ? draft_printf(draft, "%s, at %s", what, draft_prose(draft, place)) : what;
}

void cause_report_lead(const bundle_findings *found, GPtrArray *answer) {
  const cause_story *story = &found->story;
  g_autoptr(GString) paragraph = g_string_new(NULL);
  g_string_printf(paragraph, "Cause: %s.", story->verdict);
  for (guint i = 0; i < story->explanation->len; i++)
    g_string_append_printf(paragraph, " %s", (const char *)story->explanation->pdata[i]);
  g_ptr_array_add(answer, (char *)draft_prose(found->draft, paragraph->str));
}

void cause_report_lines(const bundle_findings *found, report_document *out) {
  const GArray *excerpts = found->story.excerpts;
  if (excerpts->len)
    document_heading(out, answer_clears_compiler(&found->answer) ? "The program's lines"
                                                                 : "Where the fault shows");
  for (guint i = 0; i < excerpts->len; i++) {
    const story_excerpt *excerpt = &g_array_index(excerpts, story_excerpt, i);
    document_paragraph(out, draft_prose(found->draft, excerpt->caption));
    if (excerpt->lines)
      document_source(out, draft_prose(found->draft, excerpt->lines));
  }
}

static void add_section(report_document *out, bundle_draft *draft, const char *heading,
                        const GPtrArray *items, bool numbered) {
  if (!items->len)
    return;
  g_autoptr(GPtrArray) blanked = g_ptr_array_new();
  for (guint i = 0; i < items->len; i++)
    g_ptr_array_add(blanked, (char *)draft_prose(draft, items->pdata[i]));
  document_heading(out, heading);
  document_list(out, blanked, numbered);
}

void cause_report_evidence(const bundle_findings *found, report_document *out) {
  const cause_story *story = &found->story;
  add_section(out, found->draft, "The evidence", story->evidence, false);
  add_section(out, found->draft, story->suspects_heading, story->suspects, true);
  add_section(out, found->draft, story->harmless_heading, story->harmless, false);
}
