/* An *event* is a call, or a read of a variable or a member. Two events *meet* where their values
 * become different operands of one operation, as those of g() and h() do in f(1 + g(), h()). The
 * language mostly leaves their order open. A finding is a meeting that both sides have on the same
 * lines but in opposite orders, and of events that neither side can show to be independent.
 *
 * Events of different names are told apart by those, so the operands' positions do not matter. For
 * two of the same name they do, and only calls and assignments keep their operands in place. */
#include "client/ctl/baseline/call_order.h"

#include "client/ctl/baseline/effects.h"
#include "lib/support/text.h"

/* A longer expression has its first events compared. */
enum { MAX_EVENTS = 16 };

typedef struct event_meeting {
  /* In the order in which they run. */
  const evaluation_operation *earlier, *later;
  const evaluation_operation *where;
  /* For a read: the variable is changed too, as by ++. */
  bool earlier_changes, later_changes;
  /* The left one runs first. Events of different names stand in the order of those. */
  bool is_forward;
  order_conflict conflict;
} event_meeting;

typedef struct function_walk {
  effect_table *effects;
  /* From a temporary to an array of the events that its value comes from. */
  GHashTable *origins;
  /* The reads whose value goes back into their variable, changed. */
  GHashTable *changing;
  GArray *meetings;
} function_walk;

/* ---- Names ---- */

/* Compilers spell a function's class and its template's arguments differently. */
static char *plain_name(const char *name) {
  if (!name)
    return g_strdup("");
  g_autofree char *full = notes_demangle(name);
  g_autofree char *special =
      text_last_match("\\b(operator ?(?:\\(\\)|\\[\\]|[^\\w ]+|\\w+))", full);
  if (special)
    return g_steal_pointer(&special);
  g_autoptr(GString) plain = g_string_new(NULL);
  int nested = 0;
  for (const char *at = full; *at; at++) {
    nested += *at == '<' || *at == '[';
    if (!nested && *at == ':')
      g_string_truncate(plain, 0);
    else if (!nested)
      g_string_append_c(plain, *at);
    nested -= *at == '>' || *at == ']';
  }
  return g_strdup(plain->str);
}

static char *name_event(const evaluation_operation *event) {
  if (event->member)
    return g_strconcat("the member ", event->member, NULL);
  g_autofree char *name = plain_name(event->name);
  return g_strconcat(name, event->kind == OPERATION_READ ? "" : "()", NULL);
}

/* Returns NULL for events that cannot be told apart. */
static char *name_meeting(const event_meeting *meeting) {
  g_autofree char *a = name_event(meeting->earlier);
  g_autofree char *b = name_event(meeting->later);
  int order = strcmp(a, b);
  if (order)
    return g_strjoin(" ", order < 0 ? a : b, order < 0 ? b : a, NULL);
  operation_kind kind = meeting->where->kind;
  if (kind == OPERATION_COMPUTE || kind == OPERATION_READ)
    return NULL;
  g_autofree char *callee = kind == OPERATION_CALL ? plain_name(meeting->where->name) : NULL;
  return g_strjoin(" ", a, "in", callee ?: kind == OPERATION_WRITE ? "=" : "new", NULL);
}

/* ---- One side's meetings ---- */

static bool has_event(const GPtrArray *events, const void *event) {
  return events && g_ptr_array_find((GPtrArray *)events, event, NULL);
}

static const GPtrArray *origins_of(const function_walk *self, const evaluation_operation *user,
                                   guint operand) {
  return g_hash_table_lookup(self->origins, user->operands->pdata[operand]);
}

static void meet(const function_walk *self, const evaluation_operation *where,
                 const GPtrArray *left, const GPtrArray *right) {
  for (guint i = 0; left && right && i < left->len; i++)
    for (guint j = 0; j < right->len; j++) {
      const evaluation_operation *a = left->pdata[i], *b = right->pdata[j];
      event_meeting meeting = {MIN(a, b), MAX(a, b), where, .is_forward = a < b};
      if (!has_event(right, a) && !has_event(left, b))
        g_array_append_val(self->meetings, meeting);
    }
}

static void note_change(const function_walk *self, const evaluation_operation *write,
                        const GPtrArray *events) {
  const evaluation_operation *read = events->len == 1 ? events->pdata[0] : NULL;
  if (read && read->kind == OPERATION_READ && read->name && read->name == write->name)
    g_hash_table_add(self->changing, (void *)read);
}

static void add_events(GPtrArray *events, const GPtrArray *more) {
  for (guint i = 0; more && i < more->len && events->len < MAX_EVENTS; i++)
    if (!has_event(events, more->pdata[i]))
      g_ptr_array_add(events, more->pdata[i]);
}

static void follow(const function_walk *self, const evaluation_operation *step) {
  g_autoptr(GPtrArray) events = g_ptr_array_new();
  if (step->kind == OPERATION_CALL ||
      (step->kind == OPERATION_READ && (step->name || step->member)))
    g_ptr_array_add(events, (void *)step);
  for (guint i = 0; i < step->operands->len; i++) {
    for (guint j = 0; step->kind != OPERATION_CHOOSE && i < MAX_EVENTS && j < i; j++)
      meet(self, step, origins_of(self, step, j), origins_of(self, step, i));
    add_events(events, origins_of(self, step, i));
  }
  if (step->kind == OPERATION_WRITE)
    note_change(self, step, events);
  if (!step->result)
    return;
  /* Each branch of a ?: sets the same temporary. */
  add_events(events, g_hash_table_lookup(self->origins, step->result));
  g_hash_table_insert(self->origins, (char *)step->result, g_steal_pointer(&events));
}

static order_conflict judge(const function_walk *self, const event_meeting *meeting) {
  const evaluation_operation *a = meeting->earlier, *b = meeting->later;
  if (a->kind == OPERATION_CALL && b->kind == OPERATION_CALL)
    return effects_between_calls(self->effects, a->name, b->name);
  bool is_changed = meeting->earlier_changes || meeting->later_changes;
  /* Two members of one name may belong to different structs. */
  if (a->kind == b->kind)
    return is_changed && a->name && a->name == b->name ? CONFLICT_CERTAIN : CONFLICT_NONE;
  return a->kind == OPERATION_CALL ? effects_on_read(self->effects, a, b, is_changed)
                                   : effects_on_read(self->effects, b, a, is_changed);
}

static bool has_places(const event_meeting *meeting) {
  return meeting->earlier->line && meeting->later->line && meeting->where->line;
}

/* `by_name` maps the name of a meeting to an array of those that have it. */
static void add_meeting(GHashTable *by_name, event_meeting meeting) {
  char *name = has_places(&meeting) ? name_meeting(&meeting) : NULL;
  if (!name)
    return;
  g_autofree char *a = name_event(meeting.earlier);
  g_autofree char *b = name_event(meeting.later);
  if (!g_str_equal(a, b))
    meeting.is_forward = strcmp(a, b) < 0;
  GArray *alike = g_hash_table_lookup(by_name, name);
  alike = alike ? g_array_ref(alike) : g_array_new(FALSE, FALSE, sizeof meeting);
  g_hash_table_insert(by_name, name, g_array_append_val(alike, meeting));
}

/* Returns the function's meetings by name. */
static GHashTable *find_meetings(const evaluated_function *function, effect_table *effects) {
  g_autoptr(GHashTable) origins =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) changing = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) meetings = g_array_new(FALSE, FALSE, sizeof(event_meeting));
  function_walk walk = {effects, origins, changing, meetings};
  for (guint i = 0; i < function->operations->len; i++)
    follow(&walk, &g_array_index(function->operations, evaluation_operation, i));
  GHashTable *by_name =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  for (guint i = 0; i < meetings->len; i++) {
    event_meeting meeting = g_array_index(meetings, event_meeting, i);
    meeting.earlier_changes = g_hash_table_contains(changing, meeting.earlier);
    meeting.later_changes = g_hash_table_contains(changing, meeting.later);
    meeting.conflict = judge(&walk, &meeting);
    if (meeting.conflict)
      add_meeting(by_name, meeting);
  }
  return by_name;
}

/* ---- Both sides ---- */

static unsigned first_line(const event_meeting *meeting) {
  return MIN(MIN(meeting->earlier->line, meeting->later->line), meeting->where->line);
}

static unsigned last_line(const event_meeting *meeting) {
  return MAX(MAX(meeting->earlier->line, meeting->later->line), meeting->where->line);
}

/* Returns the one of `others` on the same lines, unless any of those has the same order. */
static const event_meeting *find_opposite(const event_meeting *meeting, const GArray *others) {
  const event_meeting *found = NULL;
  for (guint i = 0; others && i < others->len; i++) {
    const event_meeting *other = &g_array_index(others, event_meeting, i);
    if (first_line(other) > last_line(meeting) || last_line(other) < first_line(meeting))
      continue;
    if (other->is_forward == meeting->is_forward)
      return NULL;
    found = other;
  }
  return found;
}

static char *say_event(const evaluation_operation *event, bool changes) {
  g_autofree char *name = name_event(event);
  if (event->kind == OPERATION_READ)
    return g_strconcat(changes ? "changes " : "reads ", name, NULL);
  return g_strconcat("calls ", event->name ? name : "through a pointer", NULL);
}

static char *say_operands(const evaluation_operation *where) {
  if (where->kind == OPERATION_WRITE)
    return g_strdup("the two sides of an assignment");
  g_autofree char *callee = name_event(where);
  bool has_name = where->kind == OPERATION_CALL && where->name;
  return g_strconcat("the arguments of ", has_name ? callee : "a call", NULL);
}

static void report(difference_notes *notes, note_head head, const event_meeting *own) {
  g_autofree char *earlier = say_event(own->earlier, own->earlier_changes);
  g_autofree char *later = say_event(own->later, own->later_changes);
  g_autofree char *operands = say_operands(own->where);
  const char *forward = "left to right", *backward = "right to left";
  if (g_str_equal(earlier, later))
    notes_add(notes, head, "%s %s for %s from %s, and %s from %s.", notes->own, earlier, operands,
              own->is_forward ? forward : backward, notes->good,
              own->is_forward ? backward : forward);
  else if (own->earlier->kind == OPERATION_CALL && own->earlier->name &&
           own->later->kind == OPERATION_CALL && own->later->name)
    notes_add(notes, head, "%s %s before %s, and %s calls them the other way round.", notes->own,
              earlier, later + strlen("calls "), notes->good);
  else
    notes_add(notes, head, "%s %s before it %s, and %s does so the other way round.", notes->own,
              earlier, later, notes->good);
}

static void compare_alike(difference_notes *notes, const char *symbol, const GArray *own,
                          const GArray *good) {
  for (guint i = 0; i < own->len; i++) {
    const event_meeting *meeting = &g_array_index(own, event_meeting, i);
    const event_meeting *other = find_opposite(meeting, good);
    if (!other)
      continue;
    bool is_certain = MAX(meeting->conflict, other->conflict) == CONFLICT_CERTAIN;
    note_head head = {FINDING(CALL_ORDER), is_certain ? RANK_HIGH : RANK_MIDDLE, symbol,
                      meeting->where->file, first_line(meeting)};
    report(notes, head, meeting);
  }
}

static void compare_function(difference_notes *notes, const evaluated_function *const both[N_SIDES],
                             effect_table *const effects[N_SIDES]) {
  g_autoptr(GHashTable) own = find_meetings(both[SIDE_OWN], effects[SIDE_OWN]);
  g_autoptr(GHashTable) good = find_meetings(both[SIDE_BASELINE], effects[SIDE_BASELINE]);
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(own), (GCompareFunc)strcmp);
  for (const GList *name = names; name; name = name->next)
    compare_alike(notes, both[SIDE_OWN]->symbol, g_hash_table_lookup(own, name->data),
                  g_hash_table_lookup(good, name->data));
}

/* The order within the system's headers is not the program's affair. */
static bool is_in_project(const evaluated_function *function, const work_tree *tree) {
  for (guint i = function->operations->len; i-- > 0;) {
    const char *file = g_array_index(function->operations, evaluation_operation, i).file;
    if (file)
      return g_str_has_prefix(file, tree->root) ||
             (!path_is_system(file) && !strstr(file, "/include/c++/"));
  }
  return false;
}

void call_order_compare(difference_notes *notes, const front_ends *code) {
  const GPtrArray *own = code->sides[SIDE_OWN]->functions;
  const GPtrArray *good = code->sides[SIDE_BASELINE]->functions;
  g_autoptr(GHashTable) by_symbol = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < good->len; i++)
    g_hash_table_insert(by_symbol, (char *)((evaluated_function *)good->pdata[i])->symbol,
                        good->pdata[i]);
  g_autoptr(effect_table) own_effects = effects_new(code->sides[SIDE_OWN]);
  g_autoptr(effect_table) good_effects = effects_new(code->sides[SIDE_BASELINE]);
  for (guint i = 0; i < own->len; i++) {
    const evaluated_function *function = own->pdata[i];
    const evaluated_function *other = g_hash_table_lookup(by_symbol, function->symbol);
    if (other && is_in_project(function, notes->pair->tree))
      compare_function(notes, (const evaluated_function *[]){function, other},
                       (effect_table *[]){own_effects, good_effects});
  }
}
