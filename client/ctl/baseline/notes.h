/* Collects what the parts of a comparison find, and puts it into a Difference: ranked, within its
 * limits, and without secrets. */
#ifndef CLIENT_CTL_BASELINE_NOTES_H
#define CLIENT_CTL_BASELINE_NOTES_H

#include "client/ctl/baseline/pair.h"

#define FINDING(name) PB_(DIFFERENCE__FINDING__KIND__KIND_##name)

/* How likely a finding is to explain a failure. */
typedef enum note_rank {
  RANK_HIGH,
  RANK_MIDDLE,
  RANK_LOW,
  /* It holds for nearly any file that these two compile. */
  RANK_BACKGROUND,
} note_rank;

typedef struct note_head {
  PB(Difference__Finding__Kind) kind;
  note_rank rank;
  /* These may be NULL and 0. The file is as a compiler names it. */
  const char *symbol, *file;
  unsigned line;
} note_head;

typedef struct difference_notes {
  /* Borrowed. */
  command_pair *pair;
  /* The labels of its sides. */
  const char *own, *good;
  /* Private. */
  PB(Difference) *into;
  GArray *ranked;
} difference_notes;

/* It adds to `into`, which it borrows. */
void notes_init(difference_notes *self, command_pair *pair, PB(Difference) *into);
/* Only now do the findings go in. */
void notes_finish(difference_notes *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(difference_notes, notes_finish)

/* These drop a sentence that is there already. */
void notes_add(difference_notes *self, note_head head, const char *format, ...) G_GNUC_PRINTF(3, 4);
void notes_add_abi(difference_notes *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These return text for g_free. */

/* Such as "a, b, c and 4 more". */
char *notes_list(const GPtrArray *names);
/* A symbol as its source spells it, without parameters. */
char *notes_demangle(const char *symbol);

#endif
