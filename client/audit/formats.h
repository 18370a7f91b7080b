/* An audit's results for people and for other programs. */
#ifndef BISECT_AUDIT_FORMATS_H
#define BISECT_AUDIT_FORMATS_H

#include "audit/results.h"

/* On standard output, with only the worst rows of each table. */
void format_print(const json_t *results);

/* These return a file's content, for g_free. */
char *format_json(const json_t *results);
char *format_csv(const json_t *results);
char *format_html(const json_t *results);

#endif
