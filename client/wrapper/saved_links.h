/* Saves and serves the outputs of links that optimize. */
#ifndef CLIENT_WRAPPER_SAVED_LINKS_H
#define CLIENT_WRAPPER_SAVED_LINKS_H

#include "client/job/link_line.h"

/* Whether a family has named the link as one that may optimize, and the trial and the command line
 * allow its output to be saved or served. The other functions are only for such a link. */
bool saved_links_apply(const tool_call *self, const link_line *line, const Tree__Record *record);

/* Writes the output from a saved one, and marks the record. Returns false if the link must run. */
bool saved_links_serve(const tool_call *self, const link_line *line, Tree__Record *record);

/* The same from a checkpoint. */
bool saved_links_resume(const tool_call *self, const link_line *line, Tree__Record *record);

/* Call these before the linker runs, and once the families have completed the record. The first
 * returns `began_ns` for the second. It adds to `arguments` if the link is to plant checkpoints. */
int64_t saved_links_begin(const tool_call *self, const Tree__Record *record, GPtrArray *arguments);
void saved_links_end(const tool_call *self, const link_line *line, const Tree__Record *record,
                     int64_t began_ns, bool succeeded);

#endif
