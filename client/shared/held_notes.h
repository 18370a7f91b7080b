/* What the wrapper has found wrong with the baseline, as sentences for
 * bisectctl. `folder` is the work tree's state folder. The first note of each kind stands. */
#ifndef CLIENT_SHARED_HELD_NOTES_H
#define CLIENT_SHARED_HELD_NOTES_H

typedef enum held_note {
  /* The good compiler does not take a flag, in the current trial. */
  HELD_NOTE_REJECTION,
  /* Build.unmixable. */
  HELD_NOTE_UNMIXABLE,
} held_note;

void held_notes_add(const char *folder, held_note kind, const char *text);

/* Returns the note, for g_free, or NULL. */
char *held_notes_read(const char *folder, held_note kind);

void held_notes_clear(const char *folder, held_note kind);

#endif
