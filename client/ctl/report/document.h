/* One report, written as Markdown and as a page at once. Prose is as in prose.h; all other text
 * is a user's, and stays text in both. */
#ifndef CLIENT_CTL_REPORT_DOCUMENT_H
#define CLIENT_CTL_REPORT_DOCUMENT_H

#include "client/ctl/report/html.h"

typedef struct report_document {
  GString *markdown;
  GString *page;
} report_document;

/* `title` is prose, and `plain_title` the same without its marks. */
report_document document_begin(const char *title, const char *plain_title);

void document_heading(report_document *self, const char *prose);
void document_paragraph(report_document *self, const char *prose);
/* The first paragraphs, set off on the page. */
void document_answer(report_document *self, const GPtrArray *paragraphs);
void document_list(report_document *self, const GPtrArray *items, bool numbered);
/* `cells` are prose, row after row, and the first row has the headings. */
void document_table(report_document *self, const GPtrArray *cells, unsigned columns);
/* These cut a long text short, and say so. */
void document_block(report_document *self, const char *language, const char *text);
/* Numbered lines of source. The page marks those that begin with '>'. */
void document_source(report_document *self, const char *lines);
/* Unified in Markdown, and side by side on the page. */
void document_diff(report_document *self, const char *diff);

#endif
