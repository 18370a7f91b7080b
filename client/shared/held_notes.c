#include "client/shared/held_notes.h"

#include <unistd.h>

#include "client/shared/files.h"

static char *note_path(const char *folder, held_note kind) {
  return g_build_filename(folder, kind == HELD_NOTE_REJECTION ? "rejection" : "unmixable", NULL);
}

void held_notes_add(const char *folder, held_note kind, const char *text) {
  g_autofree char *path = note_path(folder, kind);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    file_publish(path, text, strlen(text), NULL);
}

char *held_notes_read(const char *folder, held_note kind) {
  g_autofree char *path = note_path(folder, kind);
  char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  return text;
}

void held_notes_clear(const char *folder, held_note kind) {
  g_autofree char *path = note_path(folder, kind);
  unlink(path);
}
