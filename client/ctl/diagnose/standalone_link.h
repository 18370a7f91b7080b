/* A link that optimizes, made to stand alone: its preprocessed sources in the draft, and a command
 * of the stock driver that names nothing of the project and writes nothing into the tree. */
#ifndef CLIENT_CTL_DIAGNOSE_STANDALONE_LINK_H
#define CLIENT_CTL_DIAGNOSE_STANDALONE_LINK_H

#include "client/ctl/diagnose/standalone.h"

/* Its strings belong to the draft. Flags are quoted for a shell. */
typedef struct standalone_link {
  const build_job *job;
  /* Of standalone_compile, in the link's order. */
  GArray *compiles;
  const char *program;
  /* What goes before the objects, and what after. */
  const char *flags, *libraries;
} standalone_link;

/* `blamed` is the compile whose source is in the draft already, or NULL. The error says why the
 * link cannot stand alone. */
bool standalone_link_init(standalone_link *self, bundle_draft *draft, const PB(Pipeline) *pipeline,
                          const standalone_compile *blamed, GError **error);
/* Takes the sources that it has added out of the draft again. */
void standalone_link_withdraw(const standalone_link *self);
void standalone_link_clear(standalone_link *self);

static inline standalone_compile *standalone_link_compile(const standalone_link *self,
                                                          guint index) {
  return &g_array_index(self->compiles, standalone_compile, index);
}

#endif
