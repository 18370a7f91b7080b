#include "client/reduce/source/entries.h"

#include "client/reduce/source/cursors.h"
#include "client/reduce/source/slice.h"

#define OLD_MAIN "program_main"

/* Each offer costs several compiles. */
enum { MOST_ROOTS = 6, MOST_SLICES = 200 };

typedef struct entry_offers {
  const parsed_source *source;
  candidate_fn *take;
  void *data;
} entry_offers;

/* Takes the candidate. */
static bool offer(const entry_offers *self, GString *candidate, const char *origin) {
  g_autofree char *text = g_string_free(candidate, false);
  return subject_may_go_on(self->source->subject) && self->take(text, origin, self->data);
}

static source_slice slice_of(const entry_offers *self, CXCursor root, const char *name_for_main) {
  g_autoptr(GArray) needed = cursors_new();
  cursors_add(needed, root);
  return slice_make(self->source,
                    &(slice_request){.needed = needed, .name_for_main = name_for_main});
}

static bool offer_root(const entry_offers *self, CXCursor root) {
  if (root.kind != CXCursor_FunctionDecl || clang_Cursor_getNumArguments(root) > 0)
    return false;
  g_auto(source_slice) slice = slice_of(self, root, cursor_is_main(root) ? NULL : OLD_MAIN);
  if (slice.undefined->len)
    return false;
  GString *text = g_string_new(slice.text);
  g_autofree char *name = cursor_qualified_name(root);
  if (cursor_is_main(root))
    return offer(self, text, "main");
  if (clang_getCursorResultType(root).kind == CXType_Void)
    g_string_append_printf(text, "\nint main(void) {\n  %s();\n  return 0;\n}\n", name);
  else
    g_string_append_printf(text,
                           "\n" OBSERVE_DECLARATIONS
                           "\nint main(void) {\n  observe_integer(%s());\n  return 0;\n}\n",
                           name);
  return offer(self, text, name);
}

bool entries_offer(const parsed_source *source, candidate_fn *take, void *data) {
  entry_offers self = {source, take, data};
  g_autoptr(GArray) roots = source_roots(source);
  CURSORS_EACH (roots, root)
    if (offer_root(&self, *root))
      return true;
  return false;
}
