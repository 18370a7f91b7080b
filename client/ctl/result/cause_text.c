#include "client/ctl/result/cause_text.h"

#include "client/ctl/result/cause_story.h"
#include "client/ctl/result/prose.h"

static void add_excerpts(GString *text, const GArray *excerpts) {
  if (excerpts->len)
    g_string_append_c(text, '\n');
  for (guint i = 0; i < excerpts->len; i++) {
    const story_excerpt *excerpt = &g_array_index(excerpts, story_excerpt, i);
    g_string_append_printf(text, "  %s\n", excerpt->caption);
    if (excerpt->lines)
      g_string_append_printf(text, "  %s\n", excerpt->lines);
  }
}

static void add_remedies(GString *text, const session_answer *answer, const cause_story *story) {
  g_string_append_printf(text, "\n  Cure: %s\n", story->cure ?: "none has passed a test.");
  if (story->advice)
    g_string_append_printf(text, "  %s\n", story->advice);
  bool may_find_cure = !story->cure && !answer_is_difference(answer);
  if (answer->step && !answer_clears_compiler(answer))
    g_string_append_printf(text, "  bisectctl report %s %swrites the evidence for a bug report.\n",
                           answer->session->name, may_find_cure ? "may find one, and " : "");
}

static void add_list(GString *text, const char *heading, const GPtrArray *items, bool numbered) {
  if (items->len)
    g_string_append_printf(text, "\n  %s:\n", heading);
  for (guint i = 0; i < items->len; i++) {
    g_string_append(text, "    ");
    if (numbered)
      g_string_append_printf(text, "%u. ", i + 1);
    g_string_append_printf(text, "%s\n", (const char *)items->pdata[i]);
  }
}

char *cause_text(const session_answer *answer, source_finder *sources) {
  g_auto(cause_story) story = cause_story_tell(answer, sources, STORY_BRIEF);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "Cause: %s\n", story.verdict);
  for (guint i = 0; i < story.explanation->len; i++)
    g_string_append_printf(text, "  %s\n", (const char *)story.explanation->pdata[i]);
  add_excerpts(text, story.excerpts);
  add_remedies(text, answer, &story);
  add_list(text, "Evidence", story.evidence, false);
  add_list(text, story.suspects_heading, story.suspects, true);
  add_list(text, story.harmless_heading, story.harmless, false);
  return prose_plain(text->str);
}
