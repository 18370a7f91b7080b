/* A line is "BISECT: [NOT ]running pass (NUMBER) PASS on UNIT". The new pass manager's units are
 * "[module]", "(f, g)" for an SCC, "f" and a loop. The legacy one's are "module (a.c)",
 * "SCC (f, g)", "function (f)", "loop" and a few more. */
#include "client/compiler/llvm/bisect_log.h"

struct bisect_log {
  GArray *steps;
  GStringChunk *names;
  /* From a pass to its pass_need. */
  GHashTable *needs;
  /* From each function that has been through instruction selection, to whether that ran. */
  GHashTable *selected;
  /* The latest that a line has named. */
  const char *function;
  bool out_of_order;
  bool dumps_back_end;
};

/* These go by the class name, the descriptive name and the name in -passes=, since each is what
 * some version prints. */
#define SELECTION "Instruction Selection$|-isel$|^ir-?translator$"
static const struct {
  const char *pattern;
  pass_need need;
} need_rules[] = {
    {"^(GCOVProfiler|insert-gcov-profiling|Insert instrumentation for GCOV|InstrProf|"
     "Frontend instrumentation-based|PGOInstrumentation|pgo-instr-|SampleProfileProbe|"
     "pseudo-probe$)",
     PASS_INSTRUMENTS},
    {"^(ModuleInlinerWrapper|inliner-(wrapper|ml-advisor)|Canonicalize-?Aliases|Name-?Anon-?Global|"
     "LowerTypeTests|Lower-?Allow-?Check|WholeProgramDevirt|Cross-?DSO-?CFI|BPF-?Adjust-?Opt)",
     PASS_NEEDED_TO_BUILD},
    {"^(EliminateAvailableExternally|elim-avail-extern|GlobalDCE)", PASS_NEEDED_TO_LINK},
    {SELECTION "|^Instruction-?Select$|^Two-?Address|Pre-Emit.Peephole$|^Fixup.Statepoint.Caller|"
               "^Remove.Loads.Into.Fake",
     PASS_DOWNGRADABLE},
};

/* Some versions call a loop only by its header's name, which looks like a function's. */
static const char *const loop_passes[] = {"LICMPass",
                                          "LNICMPass",
                                          "IndVarSimplifyPass",
                                          "LoopDeletionPass",
                                          "LoopFullUnrollPass",
                                          "LoopIdiomRecognizePass",
                                          "LoopInstSimplifyPass",
                                          "LoopRotatePass",
                                          "LoopSimplifyCFGPass",
                                          "SimpleLoopUnswitchPass",
                                          NULL};

bisect_log *bisect_log_new(void) {
  bisect_log *self = g_new(bisect_log, 1);
  *self = (bisect_log){.steps = g_array_new(FALSE, FALSE, sizeof(logged_step)),
                       .names = g_string_chunk_new(4096),
                       .needs = g_hash_table_new(NULL, NULL),
                       .selected = g_hash_table_new(NULL, NULL)};
  return self;
}

void bisect_log_free(bisect_log *self) {
  if (!self)
    return;
  g_array_unref(self->steps);
  g_string_chunk_free(self->names);
  g_hash_table_unref(self->needs);
  g_hash_table_unref(self->selected);
  g_free(self);
}

guint bisect_log_count(const bisect_log *self) { return self->steps->len; }

logged_step *bisect_log_step(const bisect_log *self, guint number) {
  return &g_array_index(self->steps, logged_step, number - 1);
}

bool bisect_log_is_in_order(const bisect_log *self) { return !self->out_of_order; }

static bool pass_matches(const char *pattern, const char *pass) {
  return g_regex_match_simple(pattern, pass, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static pass_need need_of(bisect_log *self, const char *pass) {
  void *known;
  if (g_hash_table_lookup_extended(self->needs, pass, NULL, &known))
    return (pass_need)GPOINTER_TO_UINT(known);
  pass_need need = PASS_OPTIONAL;
  for (size_t i = 0; i < G_N_ELEMENTS(need_rules) && !need; i++)
    if (pass_matches(need_rules[i].pattern, pass))
      need = need_rules[i].need;
  g_hash_table_insert(self->needs, (char *)pass, GUINT_TO_POINTER(need));
  return need;
}

static bool skip_prefix(char **text, const char *prefix) {
  bool found = g_str_has_prefix(*text, prefix);
  *text += found ? strlen(prefix) : 0;
  return found;
}

static void cut_at(char *text, const char *ending) {
  char *found = strstr(text, ending);
  if (found)
    *found = '\0';
}

/* ThinLTO adds a hash of the module to a local name that it exports, and that hash depends on the
 * plan. */
static const char *symbol_named(bisect_log *self, char *name) {
  cut_at(name, ".llvm.");
  return g_string_chunk_insert_const(self->names, name + (name[0] == '\1'));
}

/* `list` follows an opening parenthesis. */
static const char *first_listed(bisect_log *self, char *list) {
  if (g_str_has_suffix(list, ")"))
    list[strlen(list) - 1] = '\0';
  cut_at(list, ", ");
  return symbol_named(self, list);
}

/* A function may be called "loop" too, but its passes have no descriptive names. */
static bool is_legacy_loop(const char *pass, const char *unit) {
  return g_str_equal(unit, "loop") && strchr(pass, ' ') && !strchr(pass, '<');
}

static bool read_legacy_unit(bisect_log *self, logged_step *step, char *unit) {
  char *holder = strstr(unit, " in function (");
  if (skip_prefix(&unit, "function (")) {
    step->symbol = first_listed(self, unit);
    if (step->need == PASS_DOWNGRADABLE && pass_matches(SELECTION, step->pass))
      g_hash_table_insert(self->selected, (char *)step->symbol, GINT_TO_POINTER(step->ran));
    step->drops_markers = (g_str_equal(step->pass, "stack-coloring") ||
                           g_str_equal(step->pass, "Merge disjoint stack slots")) &&
                          g_hash_table_lookup(self->selected, step->symbol);
    step->unit = g_hash_table_contains(self->selected, step->symbol) ? BISECT_UNIT_MACHINE_FUNCTION
                                                                     : BISECT_UNIT_FUNCTION;
  } else if (skip_prefix(&unit, "SCC (")) {
    step->unit = BISECT_UNIT_SCC;
    step->symbol = first_listed(self, unit);
  } else if (holder) {
    step->unit = g_str_has_prefix(unit, "loop") ? BISECT_UNIT_LOOP : BISECT_UNIT_OTHER;
    step->symbol = first_listed(self, holder + strlen(" in function ("));
  } else if (g_str_has_prefix(unit, "module (")) {
    step->unit = BISECT_UNIT_MODULE;
  } else if (is_legacy_loop(step->pass, unit)) {
    step->unit = BISECT_UNIT_LOOP;
  } else {
    return false;
  }
  return true;
}

static void read_unit(bisect_log *self, logged_step *step, char *unit) {
  char *holder = strstr(unit, " in function ");
  if (g_str_equal(unit, "[module]")) {
    step->unit = BISECT_UNIT_MODULE;
  } else if (skip_prefix(&unit, "(")) {
    step->unit = BISECT_UNIT_SCC;
    step->symbol = first_listed(self, unit);
  } else if (holder) {
    step->unit = BISECT_UNIT_LOOP;
    step->symbol = symbol_named(self, holder + strlen(" in function "));
  } else if (strstr(unit, "Loop at depth ") || g_str_equal(unit, "<unnamed loop>") ||
             g_strv_contains(loop_passes, step->pass)) {
    /* The passes that prepare a function's loops have just named it. */
    step->unit = BISECT_UNIT_LOOP;
    step->symbol = self->function;
  } else {
    step->unit = BISECT_UNIT_FUNCTION;
    step->symbol = self->function = symbol_named(self, unit);
  }
}

/* The back end's loop passes may be a function's first, so it is the next line that names it. */
static void name_waiting_loops(bisect_log *self, const char *function) {
  for (guint number = self->steps->len; number; number--) {
    logged_step *step = bisect_log_step(self, number);
    if (step->unit != BISECT_UNIT_LOOP || step->symbol)
      break;
    step->symbol = function;
  }
}

bool bisect_log_read(bisect_log *self, bytes line) {
  if (!bytes_has_prefix(line, "BISECT: "))
    return false;
  g_autofree char *text = bytes_to_text(line);
  cut_at(text, "\n");
  char *at = text + strlen("BISECT: ");
  logged_step step = {.ran = !skip_prefix(&at, "NOT ")};
  if (!skip_prefix(&at, "running pass ("))
    return false;
  guint64 number = g_ascii_strtoull(at, &at, 10);
  char *unit = strstr(at, " on function (") ?: strstr(at, " on ");
  if (!skip_prefix(&at, ") ") || !unit || unit <= at)
    return false;
  *unit = '\0';
  unit += strlen(" on ");
  step.pass = g_string_chunk_insert_const(self->names, at);
  step.need = need_of(self, step.pass);
  step.back_end = read_legacy_unit(self, &step, unit);
  if (!step.back_end)
    read_unit(self, &step, unit);
  else if (step.symbol)
    name_waiting_loops(self, step.symbol);
  /* The back end of some versions dumps nothing, and none dumps after a loop pass. */
  bool would_dump = !step.back_end || (self->dumps_back_end && step.unit != BISECT_UNIT_LOOP);
  step.change = would_dump ? PB_(CHANGE__CHANGE_NO) : PB_(CHANGE__CHANGE_UNKNOWN);
  g_array_append_val(self->steps, step);
  self->out_of_order |= number != self->steps->len;
  return true;
}

/* Required passes dump too. In the back end they are many, and its headings have both names of a
 * pass. The optimizer's have the class name, which the log may not. */
void bisect_log_read_dump(bisect_log *self, bytes line) {
  if (!self->steps->len || !bytes_has_prefix(line, "*** IR D"))
    return;
  logged_step *step = bisect_log_step(self, self->steps->len);
  self->dumps_back_end |= step->back_end;
  if (!step->back_end || memmem(line.data, line.len, step->pass, strlen(step->pass)))
    step->change = PB_(CHANGE__CHANGE_YES);
}
