#include "client/reduce/source/entries.h"

#include "client/reduce/source/blame.h"
#include "client/reduce/source/edits.h"
#include "client/reduce/source/neighbours.h"
#include "client/reduce/source/pieces.h"
#include "client/reduce/source/runner.h"
#include "client/reduce/source/scaffold.h"
#include "client/reduce/source/slice.h"

/* Each offer costs several compiles, and recording may come next. */
enum { MOST_WHOLE_ROOTS = 5, MOST_PARTIAL_ROOTS = 2, MOST_SLICES = 100 };
/* Up to this size the source's own `main` is tried before any smaller root. */
enum { SHORT_MAIN_BYTES = 4000 };

typedef struct entry_offers {
  candidate_fn *take;
  void *data;
  /* The texts that have been offered. */
  GHashTable *offered;
  /* No other file has been joined to the source. */
  bool is_own_file;
} entry_offers;

/* Takes the candidate, which may be NULL. */
static bool offer(const entry_offers *self, const parsed_source *source, char *candidate,
                  const char *origin) {
  return candidate && g_hash_table_add(self->offered, candidate) &&
         subject_may_go_on(source->subject) && self->take(candidate, origin, self->data);
}

/* ---- Wrong code ---- */

static bool offer_root(const entry_offers *self, const parsed_source *source, CXCursor root) {
  g_autofree char *name = cursor_qualified_name(root);
  g_autofree char *origin = g_strdup_printf("a call of %s", name);
  for (runner_form form = 0; form < RUNNER_FORMS; form++)
    if (offer(self, source, runner_write(source, root, form), origin))
      return true;
  return false;
}

/* Takes `functions`. */
static void add_runnable(const parsed_source *source, GArray *roots, GArray *functions) {
  CURSORS_EACH (functions, function)
    if (roots->len < MOST_SLICES && runner_needs_no_input(source, *function))
      cursors_add(roots, *function);
  g_array_unref(functions);
}

/* The code that goes wrong may be that of a callee, which was inlined. */
static GArray *list_roots(const parsed_source *source) {
  GArray *roots = cursors_new();
  add_runnable(source, roots, source_roots(source));
  CURSORS_EACH (source->blamed, blamed)
    add_runnable(source, roots, blame_callers(source->graph, *blamed));
  CURSORS_EACH (source->blamed, blamed)
    add_runnable(source, roots, blame_callees(source->graph, *blamed));
  return roots;
}

/* Returns an array of CXCursor with what the function's slice lacks. */
static GArray *find_undefined(const parsed_source *source, CXCursor function, size_t *size) {
  g_autoptr(GArray) needed = cursors_new();
  cursors_add(needed, function);
  g_auto(source_slice) slice = slice_make(source, &(slice_request){.needed = needed});
  *size = strlen(slice.text);
  return g_steal_pointer(&slice.undefined);
}

/* Offers the first few roots whose slices lack nothing, and then those that lack something, which
 * may be only for paths that are not taken. `lacking` gets that. */
static bool offer_runs(const entry_offers *self, const parsed_source *source, GArray *lacking) {
  g_autoptr(GArray) roots = list_roots(source);
  g_autoptr(GArray) whole = cursors_new();
  g_autoptr(GArray) partial = cursors_new();
  CURSORS_EACH (roots, root) {
    size_t size;
    g_autoptr(GArray) undefined = find_undefined(source, *root, &size);
    bool is_first = cursor_is_main(*root) && size <= SHORT_MAIN_BYTES;
    if (!undefined->len) {
      g_array_insert_val(whole, is_first ? 0 : whole->len, *root);
    } else if (partial->len < MOST_PARTIAL_ROOTS) {
      g_array_append_val(partial, *root);
      g_array_append_vals(lacking, undefined->data, undefined->len);
    }
  }
  g_array_set_size(whole, MIN(whole->len, MOST_WHOLE_ROOTS));
  if (self->is_own_file)
    g_array_append_vals(whole, partial->data, partial->len);
  CURSORS_EACH (whole, root)
    if (offer_root(self, source, *root))
      return true;
  return false;
}

/* ---- Crashes and hangs ---- */

static bool is_external(CXCursor function) {
  return clang_getCursorLinkage(function) == CXLinkage_External &&
         !clang_Cursor_isFunctionInlined(function);
}

/* A compiler drops a static or inline function that nothing calls, and a link drops any. */
static void keep_alive(const parsed_source *source, CXCursor function, GArray *edits) {
  const source_graph *graph = source->graph;
  const source_entity *entity = graph_find(graph, function);
  if (!entity || !entity->definition || cursor_is_templated(entity->cursor) ||
      (is_external(function) && !source->subject->at_link_time))
    return;
  piece_mark_used(graph, entity->definition, edits);
}

static bool offer_linked(const entry_offers *self, const parsed_source *source,
                         const source_slice *slice, bool has_main, const char *origin) {
  for (int defines = 1; defines >= 0; defines--) {
    GString *text = g_string_new(slice->text);
    if (defines)
      scaffold_define(text, slice->undefined, source->subject->cplusplus);
    else
      scaffold_excuse(text, slice->undefined);
    if (!has_main)
      g_string_append(text, "\nint main(void) { return 0; }\n");
    if (offer(self, source, g_string_free(text, false), origin))
      return true;
  }
  return false;
}

/* The source's `main` may need input, so it loses that name if the failure survives that. */
static bool offer_compiled(const entry_offers *self, const parsed_source *source,
                           const GArray *functions, const char *origin) {
  g_autoptr(GArray) edits = edits_new();
  g_autoptr(GHashTable) included = g_hash_table_new(NULL, NULL);
  bool has_main = false;
  CURSORS_EACH (functions, function) {
    const source_entity *entity = graph_find(source->graph, *function);
    g_hash_table_add(included, entity ? entity->definition : NULL);
    has_main |= cursor_is_main(*function);
  }
  CURSORS_EACH (functions, function) {
    const source_entity *entity = graph_find(source->graph, *function);
    bool is_called = false;
    const GPtrArray *users = entity ? entity->users : NULL;
    POINTERS_EACH (source_piece, users, user)
      is_called |= user != entity->definition && g_hash_table_contains(included, user);
    if (!is_called)
      keep_alive(source, *function, edits);
  }
  for (int keeps_main = 0; keeps_main <= has_main; keeps_main++) {
    slice_request request = {.needed = functions,
                             .name_for_main = keeps_main ? NULL : RUNNER_OLD_MAIN,
                             .marks_shared = functions->len > 1,
                             .edits = edits};
    g_auto(source_slice) slice = slice_make(source, &request);
    if (offer_linked(self, source, &slice, keeps_main, origin))
      return true;
  }
  return false;
}

/* Its `main` would need input, so it is renamed first. At link time that leaves nothing alive. */
static bool offer_whole_text(const entry_offers *self, const parsed_source *source) {
  g_autoptr(GArray) everything = cursors_new();
  g_autoptr(GArray) edits = edits_new();
  bool has_main = false;
  POINTERS_EACH (source_entity, source->graph->entities, entity) {
    if (!entity->definition)
      continue;
    g_array_append_val(everything, entity->cursor);
    has_main |= cursor_is_main(entity->cursor);
    if (source->subject->at_link_time && entity->cursor.kind == CXCursor_FunctionDecl &&
        !entity->users->len && is_external(entity->cursor))
      keep_alive(source, entity->cursor, edits);
  }
  slice_request request = {.needed = everything, .name_for_main = RUNNER_OLD_MAIN, .edits = edits};
  g_auto(source_slice) slice = slice_make(source, &request);
  if (offer_linked(self, source, &slice, false, "the whole file"))
    return true;
  g_free(slice.text);
  slice.text = g_strdup(source->text);
  return offer_linked(self, source, &slice, has_main, "the whole file");
}

/* At link time, `lacking` gets what the failure may need from other files. */
static bool offer_compiles(const entry_offers *self, const parsed_source *source, GArray *lacking) {
  g_autoptr(GArray) roots = source_roots(source);
  if (source->subject->at_link_time) {
    g_auto(source_slice) slice = slice_make(source, &(slice_request){.needed = roots});
    g_array_append_vals(lacking, slice.undefined->data, slice.undefined->len);
  }
  g_autofree char *name =
      source->blamed->len ? cursor_qualified_name(g_array_index(roots, CXCursor, 0)) : NULL;
  for (guint count = 1; name && count < roots->len * 4; count *= 4) {
    g_autoptr(GArray) nearest =
        g_array_append_vals(cursors_new(), roots->data, MIN(count, roots->len));
    g_autofree char *origin = g_strconcat(name, count > 1 ? " with its callers" : "", NULL);
    if (offer_compiled(self, source, nearest, origin))
      return true;
  }
  return offer_whole_text(self, source);
}

/* ---- Other files ---- */

/* At link time the blamed function's callers matter too, wherever they are. */
static parsed_source *widen(neighbour_files *files, const parsed_source *source,
                            const GArray *lacking) {
  parsed_source *wider =
      lacking->len ? neighbours_join(files, source, lacking, NEIGHBOUR_DEFINES) : NULL;
  if (wider || !source->subject->at_link_time)
    return wider;
  g_autoptr(GArray) roots = source_roots(source);
  return neighbours_join(files, source, roots, NEIGHBOUR_USES);
}

bool entries_offer(const parsed_source *source, candidate_fn *take, void *data) {
  const reduce_subject *subject = source->subject;
  bool only_compiles = subject->goal == GOAL_CRASH || subject->goal == GOAL_HANG;
  g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(neighbour_files) files = neighbours_new(subject);
  g_autoptr(parsed_source) joined = NULL;
  entry_offers self = {take, data, offered, .is_own_file = true};
  while (source && subject_may_go_on(subject)) {
    g_autoptr(GArray) lacking = cursors_new();
    if ((only_compiles ? offer_compiles : offer_runs)(&self, source, lacking))
      return true;
    parsed_source *wider = widen(files, source, lacking);
    g_clear_pointer(&joined, source_free);
    source = joined = wider;
    self.is_own_file = false;
  }
  return false;
}
