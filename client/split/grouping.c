#include "client/split/grouping.h"

#include "client/split/likeness.h"

/* A piece's place in the sets that are being joined. */
typedef struct grouped_piece {
  /* Leads to the piece that stands for its set. */
  size_t leader;
  bool tied;
  /* It has a partner, and may not be the same as that. */
  bool differs;
  /* It holds only pointers to the types that handlers catch. */
  bool lists_types;
  /* Of a leader: its set's symbols, if the set is a group, and that group's index. */
  GPtrArray *symbols;
  size_t group;
} grouped_piece;

typedef struct piece_reference {
  const piece *from;
  const piece *to;
  /* It can go to the other object's copy instead. */
  bool movable;
} piece_reference;

struct grouping {
  const pairing *pairs;
  grouped_piece *members;
  /* Of piece_reference. */
  GArray *references;
  /* The leader of each group. */
  GPtrArray *groups;
};

static grouped_piece *member(const grouping *self, const piece *one) {
  return &self->members[one - self->pairs->pieces];
}

static grouped_piece *leader(const grouping *self, const piece *one) {
  grouped_piece *at = member(self, one);
  while (&self->members[at->leader] != at) {
    at->leader = self->members[at->leader].leader;
    at = &self->members[at->leader];
  }
  return at;
}

static void join(grouping *self, const piece *a, const piece *b) {
  size_t joined = leader(self, b)->leader;
  leader(self, a)->leader = joined;
}

static bool is_data(const piece *one) {
  return one->kind == PIECE_VARIABLE || one->kind == PIECE_CONSTANT;
}

/* Of code, only the start means the same in both objects. An instruction's own length makes the
 * addend of a reference to the start negative. */
static bool is_movable(const grouping *self, const piece *from, size_t relocation) {
  const Elf64_Sym *symbol = pairing_target(self->pairs, from, relocation);
  const piece *to = pairing_piece(self->pairs, from->side, symbol);
  bool named = pairing_namesake(self->pairs, from->side, symbol);
  if (to->kind != PIECE_CODE)
    return pairing_twin(to);
  if (relocatable_relocation(from->section, relocation)->r_addend > 0)
    return false;
  return named || (pairing_twin(to) && symbol->st_value == 0);
}

/* A frame's entry names its function and then that function's handlers. */
static void add_references(grouping *self, const piece *from) {
  const piece *function = NULL;
  for (guint i = 0; i < from->section->relocations->len; i++) {
    const piece *to = pairing_piece(self->pairs, from->side, pairing_target(self->pairs, from, i));
    if (!to)
      continue;
    piece_reference found = {from, to, is_movable(self, from, i)};
    if (from->kind == PIECE_FRAMES) {
      function = to->kind == PIECE_CODE ? to : function;
      if (!function || to->kind != PIECE_HANDLERS)
        continue;
      found.from = function;
    }
    member(self, to)->lists_types |= from->kind == PIECE_HANDLERS && !to->name;
    g_array_append_val(self->references, found);
  }
}

/* Compilers do not agree on how a lambda's captures are laid out, or on how the lambdas and statics
 * of an inline function are numbered. */
static bool has_private_interface(const char *name) {
  if (!name || !g_str_has_prefix(name, "_Z"))
    return false;
  return g_str_has_prefix(name, "_ZZ") || g_str_has_prefix(name, "_ZGV") ||
         g_str_has_prefix(name, "_ZGR") ||
         (strstr(name, "Ul") && g_regex_match_simple("Ul.+E[0-9]*_", name, G_REGEX_RAW, 0));
}

/* Whether the program cannot tell if there are two of a piece that has no partner. */
static bool may_be_copied(const grouping *self, const piece *one) {
  if (one->kind != PIECE_CODE && one->kind != PIECE_STARTUP && !is_data(one))
    return true;
  /* The linker takes one definition of a weak symbol. */
  if (one->name)
    return one->exported && !one->irregular && !pairing_is_lone_variable(one);
  /* GCC keeps the unnamed constants of all functions in one section. */
  return member(self, one)->lists_types || g_str_equal(one->section->name, ".rodata");
}

/* The ABI fixes what vtables and typeinfo mean, though not their bytes. */
static bool is_class_table(const piece *one) { return g_str_has_prefix(one->name, "_ZT"); }

/* A constant's value may be compiled into any function, with no reference to show for it. */
static bool compare(grouping *self, const piece *one, GError **error) {
  if (is_data(one) && is_class_table(one))
    return true;
  likeness found = likeness_of(self->pairs, one);
  if (found == LIKENESS_DIFFERENT && one->kind == PIECE_CONSTANT)
    return error_set(error, "The value of the constant %s differs between the two compiles.",
                     one->name);
  member(self, one)->differs = found != LIKENESS_SAME;
  return true;
}

static void join_namesakes(grouping *self) {
  const relocatable *own = self->pairs->objects[SIDE_OWN];
  for (guint i = 1; i < own->symbols->len; i++) {
    const Elf64_Sym *symbol = relocatable_symbol(own, i);
    const Elf64_Sym *namesake = pairing_namesake(self->pairs, SIDE_OWN, symbol);
    const piece *home = pairing_piece(self->pairs, SIDE_OWN, symbol);
    if (namesake && home)
      join(self, home, pairing_piece(self->pairs, SIDE_BASELINE, namesake));
  }
}

/* All constructors and destructors come from one compile, so that each runs once and in order. */
static bool examine_pieces(grouping *self, GError **error) {
  const piece *startup = NULL;
  for (size_t i = 0; i < self->pairs->n_pieces; i++) {
    const piece *one = &self->pairs->pieces[i];
    if (one->partner && !compare(self, one, error))
      return false;
    member(self, one)->tied =
        has_private_interface(one->name) || (!one->partner && !may_be_copied(self, one));
    if (one->kind == PIECE_STARTUP) {
      startup = startup ? startup : one;
      join(self, one, startup);
    }
  }
  return true;
}

static bool has_one_copy(const grouping *self, const piece *one) {
  return one->partner || member(self, one)->tied;
}

/* Code that the compiler writes to give variables their values is all among this. */
static bool may_initialize(const grouping *self, const piece *one) {
  return one->kind == PIECE_CODE &&
         (!one->partner || member(self, one)->tied || g_str_has_prefix(one->name, "_ZTH"));
}

static bool must_be_together(const grouping *self, const piece_reference *reference) {
  const piece *to = reference->to;
  if (member(self, to)->tied || (to->partner && !reference->movable))
    return true;
  /* One compile may give a variable its value at start-up, where the other has it in the object. */
  return is_data(to) && member(self, to)->differs && may_initialize(self, reference->from);
}

/* A function may have a constant pointer's value compiled in, and compare the two. */
static bool fixes_address(const piece_reference *reference) {
  return reference->from->kind == PIECE_CONSTANT && reference->from->name &&
         reference->to->kind == PIECE_CONSTANT && !reference->to->name;
}

/* A piece that could be copied is tied as soon as it depends on one side. */
static void follow_references(grouping *self) {
  for (bool changed = true; changed;) {
    changed = false;
    for (guint i = 0; i < self->references->len; i++) {
      const piece_reference *reference = &g_array_index(self->references, piece_reference, i);
      member(self, reference->to)->tied |= fixes_address(reference);
      if (!must_be_together(self, reference))
        continue;
      changed |= leader(self, reference->from) != leader(self, reference->to) ||
                 !has_one_copy(self, reference->from);
      join(self, reference->from, reference->to);
      member(self, reference->from)->tied |= !reference->from->partner;
    }
  }
}

/* The order of a group's symbols. One of the last rank is given only if there is no other. */
typedef enum symbol_rank {
  RANK_VARIABLE,
  RANK_FUNCTION,
  RANK_TIED_FUNCTION,
  RANK_OTHER,
  N_RANKS
} symbol_rank;

static symbol_rank rank(const grouping *self, const piece *one) {
  if (one->side == SIDE_BASELINE || !one->name)
    return RANK_OTHER;
  if (one->kind != PIECE_CODE)
    return member(self, one)->differs ? RANK_VARIABLE : RANK_OTHER;
  return member(self, one)->tied ? RANK_TIED_FUNCTION : RANK_FUNCTION;
}

static void name_groups(grouping *self) {
  for (symbol_rank wanted = 0; wanted < N_RANKS; wanted++)
    for (size_t i = 0; i < self->pairs->n_pieces; i++) {
      const piece *one = &self->pairs->pieces[i];
      GPtrArray *symbols = leader(self, one)->symbols;
      if (symbols && rank(self, one) == wanted && (wanted != RANK_OTHER || !symbols->len))
        g_ptr_array_add(symbols, (char *)(one->name ? one->name : one->section->name));
    }
}

static int compare_groups(const void *a, const void *b) {
  const grouped_piece *const *first = a;
  const grouped_piece *const *second = b;
  return strcmp((*first)->symbols->pdata[0], (*second)->symbols->pdata[0]);
}

/* A set is a group if it matters which compile it comes from. */
static void find_groups(grouping *self) {
  const pairing *pairs = self->pairs;
  for (size_t i = 0; i < pairs->n_pieces; i++) {
    const piece *one = &pairs->pieces[i];
    grouped_piece *first = leader(self, one);
    if (!first->symbols && (member(self, one)->differs || one->kind == PIECE_STARTUP)) {
      first->symbols = g_ptr_array_new();
      g_ptr_array_add(self->groups, first);
    }
  }
  name_groups(self);
  g_ptr_array_sort(self->groups, compare_groups);
  for (guint i = 0; i < self->groups->len; i++)
    ((grouped_piece *)self->groups->pdata[i])->group = i;
}

grouping *grouping_new(const pairing *pairs, GError **error) {
  g_autoptr(grouping) self = g_new(grouping, 1);
  *self = (grouping){pairs, g_new0(grouped_piece, pairs->n_pieces),
                     g_array_new(FALSE, FALSE, sizeof(piece_reference)), g_ptr_array_new()};
  for (size_t i = 0; i < pairs->n_pieces; i++) {
    self->members[i].leader = i;
    if (pairs->pieces[i].kind != PIECE_UNUSED)
      add_references(self, &pairs->pieces[i]);
  }
  join_namesakes(self);
  if (!examine_pieces(self, error))
    return NULL;
  follow_references(self);
  find_groups(self);
  if (self->groups->len)
    return g_steal_pointer(&self);
  error_set(error, "Without optimization, the two compiles make the same code.");
  return NULL;
}

void grouping_free(grouping *self) {
  for (size_t i = 0; i < self->pairs->n_pieces; i++)
    g_clear_pointer(&self->members[i].symbols, g_ptr_array_unref);
  g_ptr_array_unref(self->groups);
  g_array_unref(self->references);
  g_free(self->members);
  g_free(self);
}

size_t grouping_count(const grouping *self) { return self->groups->len; }

const GPtrArray *grouping_symbols(const grouping *self, size_t group) {
  return ((const grouped_piece *)self->groups->pdata[group])->symbols;
}

bool *grouping_choose(const grouping *self, const split_side *sides) {
  bool *taken = g_new(bool, self->pairs->n_pieces);
  for (size_t i = 0; i < self->pairs->n_pieces; i++) {
    const piece *one = &self->pairs->pieces[i];
    const grouped_piece *first = leader(self, one);
    split_side side = first->symbols ? sides[first->group] : SIDE_BASELINE;
    taken[i] = one->kind != PIECE_UNUSED && (!has_one_copy(self, one) || one->side == side);
  }
  return taken;
}
