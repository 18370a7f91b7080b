#include "client/ctl/report/document.h"

#include "client/ctl/result/prose.h"
#include "lib/support/text.h"

/* A bug tracker takes about 65,000 characters, and the report must fit. */
enum { MAX_BLOCK_LINES = 300, MAX_BLOCK_BYTES = 24000, MAX_DIFF_ROWS = 4000 };

static const char style[] =
    "h1 code{font-size:.92em}"
    ".facts th,.facts td{padding:.25rem .7rem;border-bottom:1px solid var(--rule)}"
    ".diff{width:100%;table-layout:fixed;font:12px/1.45 ui-monospace,monospace;"
    "border:1px solid var(--rule)}"
    ".diff td,.diff th{padding:0 .5rem;white-space:pre-wrap}"
    ".diff th{padding:.3rem .5rem}.diff td+td,.diff th+th{border-left:1px solid var(--rule)}"
    ".hunk{background:#3572c622;color:var(--faint)}.gap{background:#8881}"
    ".removed{background:#d1383d22}.added{background:#1a8a4a22}"
    "pre mark{background:#d1383d33}"
    "mark{color:inherit}.removed mark{background:#d1383d44}.added mark{background:#1a8a4a44}";

/* Returns at least `least` backticks, and more than any run of them in the text. */
static char *fence_for(const char *text, size_t least) {
  for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
    least = MAX(least, strspn(at, "`") + 1);
  return g_strnfill(least, '`');
}

static void add_prose(report_document *self, const char *prose) {
  g_auto(GStrv) parts = g_strsplit_set(prose, CODE_BEGIN CODE_END, -1);
  for (size_t i = 0; parts[i]; i++) {
    if (i % 2 == 0) {
      g_string_append(self->markdown, parts[i]);
      html_text(self->page, parts[i]);
    } else if (*parts[i]) {
      g_autofree char *fence = fence_for(parts[i], 1);
      const char *padding = fence[1] ? " " : "";
      g_string_append_printf(self->markdown, "%s%s%s%s%s", fence, padding, parts[i], padding,
                             fence);
      html_element(self->page, "code", "%s", parts[i]);
    }
  }
}

static void add_element(report_document *self, const char *tag, const char *lead,
                        const char *prose) {
  g_string_append(self->markdown, lead);
  g_string_append_printf(self->page, "<%s>", tag);
  add_prose(self, prose);
  g_string_append(self->markdown, g_str_equal(tag, "li") ? "\n" : "\n\n");
  g_string_append_printf(self->page, "</%s>\n", tag);
}

report_document document_begin(const char *title, const char *plain_title) {
  report_document self = {g_string_new(NULL), html_page_new(plain_title, style)};
  add_element(&self, "h1", "# ", title);
  return self;
}

void document_heading(report_document *self, const char *prose) {
  add_element(self, "h2", "## ", prose);
}

void document_paragraph(report_document *self, const char *prose) {
  add_element(self, "p", "", prose);
}

void document_answer(report_document *self, const GPtrArray *paragraphs) {
  html_markup(self->page, "<div class=answer>\n");
  for (guint i = 0; i < paragraphs->len; i++)
    document_paragraph(self, paragraphs->pdata[i]);
  html_markup(self->page, "</div>\n");
}

void document_list(report_document *self, const GPtrArray *items, bool numbered) {
  html_markup(self->page, numbered ? "<ol>\n" : "<ul>\n");
  for (guint i = 0; i < items->len; i++) {
    g_autofree char *lead = numbered ? g_strdup_printf("%u. ", i + 1) : g_strdup("- ");
    add_element(self, "li", lead, items->pdata[i]);
  }
  html_markup(self->page, numbered ? "</ol>\n" : "</ul>\n");
  g_string_append_c(self->markdown, '\n');
}

static void add_cell(report_document *self, const char *tag, const char *prose) {
  report_document cell = {g_string_new(NULL), self->page};
  g_string_append_printf(self->page, "<%s>", tag);
  add_prose(&cell, prose);
  g_string_append_printf(self->page, "</%s>", tag);
  g_string_replace(cell.markdown, "|", "\\|", 0);
  g_string_append_printf(self->markdown, "| %s ", cell.markdown->str);
  g_string_free(cell.markdown, TRUE);
}

void document_table(report_document *self, const GPtrArray *cells, unsigned columns) {
  html_markup(self->page, "<table class=facts>");
  for (guint row = 0; row < cells->len / columns; row++) {
    html_markup(self->page, "\n<tr>");
    for (guint i = 0; i < columns; i++)
      add_cell(self, row ? "td" : "th", cells->pdata[row * columns + i]);
    g_string_append(self->markdown, "|\n");
    for (guint i = 0; !row && i < columns; i++)
      g_string_append(self->markdown, i + 1 < columns ? "|---" : "|---|\n");
  }
  html_markup(self->page, "\n</table>\n");
  g_string_append_c(self->markdown, '\n');
}

/* Returns printable lines, with no newline after the last. */
static char *excerpt(const char *text) {
  size_t length = 0;
  for (unsigned lines = 0; text[length] && length < MAX_BLOCK_BYTES && lines < MAX_BLOCK_LINES;)
    lines += text[length++] == '\n';
  g_autofree char *start = text_printable_lines((bytes){length, (uint8_t *)text});
  return g_strconcat(g_strchomp(start), text[length] ? "\n[cut short]" : "", NULL);
}

static void add_fenced(GString *markdown, const char *language, const char *shown) {
  g_autofree char *fence = fence_for(shown, 3);
  g_string_append_printf(markdown, "%s%s\n%s\n%s\n\n", fence, language, shown, fence);
}

void document_block(report_document *self, const char *language, const char *text) {
  g_autofree char *shown = excerpt(text);
  add_fenced(self->markdown, language, shown);
  html_element(self->page, "pre", "%s", shown);
}

void document_source(report_document *self, const char *lines) {
  g_autofree char *shown = excerpt(lines);
  add_fenced(self->markdown, "text", shown);
  g_auto(GStrv) each = g_strsplit(shown, "\n", -1);
  html_markup(self->page, "<pre>");
  for (char **line = each; *line; line++) {
    html_markup(self->page, **line == '>' ? "<mark>" : "");
    html_text(self->page, *line);
    html_markup(self->page, **line == '>' ? "</mark>\n" : "\n");
  }
  html_markup(self->page, "</pre>\n");
}

/* ---- Side by side ---- */

static bool is_word(char character) { return g_ascii_isalnum(character) || character & 0x80; }

/* Marks the whole words in which a line differs from the one beside it, if they are alike. */
static void add_changed(GString *page, const char *tag, const char *line, const char *beside) {
  if (!line) {
    html_markup(page, "<td class=gap></td>");
    return;
  }
  size_t length = strlen(line), other = beside ? strlen(beside) : 0;
  /* How much the two have in common at their start and at their end, in whole words. */
  size_t head = 0, tail = 0;
  while (head < MIN(length, other) && line[head] == beside[head])
    head++;
  while (head && is_word(line[head - 1]))
    head--;
  while (head + tail < MIN(length, other) && line[length - tail - 1] == beside[other - tail - 1])
    tail++;
  while (tail && is_word(line[length - tail]))
    tail--;
  bool alike = 2 * (head + tail) >= MAX(length, other);
  if (!alike) {
    html_element(page, tag, "%s", line);
    return;
  }
  g_autofree char *start = g_strndup(line, head);
  g_string_append_printf(page, "<%s>", tag);
  html_text(page, start);
  html_element(page, "mark", "%.*s", (int)(length - head - tail), line + head);
  html_text(page, line + length - tail);
  html_markup(page, "</td>");
}

static size_t count_run(char **lines, char sign) {
  size_t count = 0;
  while (lines[count] && lines[count][0] == sign)
    count++;
  return count;
}

/* Adds the rows for one unchanged line, or for one run of removed and added lines, and counts them
 * in `rows`. Returns how many lines that took. */
static size_t add_rows(GString *page, char **lines, size_t *rows) {
  size_t removed = count_run(lines, '-');
  size_t added = count_run(lines + removed, '+');
  for (size_t i = 0; i < MAX(removed, added) && ++*rows <= MAX_DIFF_ROWS; i++) {
    const char *left = i < removed ? lines[i] + 1 : NULL;
    const char *right = i < added ? lines[removed + i] + 1 : NULL;
    html_markup(page, "\n<tr>");
    add_changed(page, "td class=removed", left, right);
    add_changed(page, "td class=added", right, left);
  }
  if (removed + added)
    return removed + added;
  ++*rows;
  html_markup(page, "\n<tr>");
  if (lines[0][0] == ' ')
    for (int side = 0; side < 2; side++)
      html_element(page, "td", "%s", lines[0][1] ? lines[0] + 1 : " ");
  else
    html_element(page, "td class=hunk colspan=2", "%s", lines[0]);
  return 1;
}

void document_diff(report_document *self, const char *diff) {
  g_autofree char *shown = excerpt(diff);
  add_fenced(self->markdown, "diff", shown);
  g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
  if (g_strv_length(lines) < 2)
    return;
  html_markup(self->page, "<table class=diff><thead><tr>");
  for (int side = 0; side < 2; side++)
    html_element(self->page, "th", "%s", lines[side] + strspn(lines[side], "-+ "));
  html_markup(self->page, "</thead><tbody>");
  size_t rows = 0;
  for (char **at = lines + 2; *at && **at && rows <= MAX_DIFF_ROWS;)
    at += add_rows(self->page, at, &rows);
  if (rows > MAX_DIFF_ROWS)
    html_markup(self->page, "\n<tr><td class=hunk colspan=2>[cut short]</td>");
  html_markup(self->page, "\n</tbody></table>\n");
}
