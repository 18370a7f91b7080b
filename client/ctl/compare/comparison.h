/* Compares output, as it arrives, with a reference in a file. It takes fixed memory and linear
 * time, and how the output is cut into pieces makes no difference. */
#ifndef CLIENT_CTL_COMPARE_COMPARISON_H
#define CLIENT_CTL_COMPARE_COMPARISON_H

#include "client/shared/files.h"

/* As a tolerance: the bytes must be the same. */
#define TOLERANCE_EXACT (-1.0)

/* Reads the value of --tolerance, whose `data` is NULL if it was not given. */
bool comparison_read_tolerance(bytes text, double *tolerance, GError **error);

typedef struct comparison comparison;

/* Borrows the descriptor, and leaves its offset alone. */
comparison *comparison_new(int reference, double tolerance);
void comparison_free(comparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

/* These fail only if the reference cannot be read. */
bool comparison_add(comparison *self, const char *data, size_t size, GError **error);
/* Returns a message to free. The two are alike if its `count` is 0. */
PB(Drift) *comparison_end(comparison *self, GError **error);

/* Adds the exit statuses to an owning message, if they differ. */
void comparison_add_statuses(PB(Drift) *drift, uint32_t expected, uint32_t actual);

#endif
