/* One of LLVM's pipelines, as opt's -passes spells it, from which any passes can be chosen. */
#ifndef CLIENT_REDUCE_SHRINK_PASS_LIST_H
#define CLIENT_REDUCE_SHRINK_PASS_LIST_H

#include <glib.h>
#include <stdbool.h>

typedef struct pipeline_pass {
  /* With its parameters, and without. */
  char *spelling, *name;
  /* Of strings: the managers and adaptors around it, the outermost first. Passes in the same one
   * have the same pointer. */
  GPtrArray *managers;
} pipeline_pass;

/* Returns an array that owns its pipeline_pass items. */
GPtrArray *pass_list_parse(const char *text);

/* Returns the pipeline of those passes for which `chosen` is true, for g_free. `plain` leaves out
 * the managers' parameters, and the call graph around a pass on functions. */
char *pass_list_spell(const GPtrArray *passes, const bool *chosen, bool plain);

#endif
