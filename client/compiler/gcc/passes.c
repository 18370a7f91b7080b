#include "client/compiler/gcc/passes.h"

#include "client/shared/option.h"

#define DIGITS "0123456789"

static const struct {
  const char *role;
  const char *names;
} roles[] = {
#define PASSES(role, names) {#role, names},
#include "client/adapters/gcc/pass_roles.def"
#undef PASSES
};

/* The adapter skips the passes of any other role only by looking at the function, or by tidying up
 * after them. Flags can do neither. */
static const struct {
  const char *role;
  gcc_pass_kind kind;
} skippable_roles[] = {
    {"Analysis", GCC_PASS_SKIPPABLE},    {"IfConversion", GCC_PASS_IF_CONVERSION},
    {"Vectorizer", GCC_PASS_VECTORIZER}, {"EarlyInliner", GCC_PASS_EARLY_INLINER},
    {"Inliner", GCC_PASS_INLINER},       {"ModrefPropagation", GCC_PASS_MODREF},
};

/* Nothing tells an instance's number from digits in the name itself, as in "tree-veclower21". So
 * the longest name that the table has prevails. */
static const char *role_of(const char *instance) {
  g_autofree char *name = g_strdup(instance);
  for (size_t length = strlen(name); length > 0; name[--length] = '\0') {
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
      if (option_listed(roles[i].names, name))
        return roles[i].role;
    if (!g_ascii_isdigit(name[length - 1]))
      break;
  }
  return NULL;
}

static gcc_pass_kind kind_of_role(const char *role) {
  for (size_t i = 0; i < G_N_ELEMENTS(skippable_roles); i++)
    if (g_str_equal(role, skippable_roles[i].role))
      return skippable_roles[i].kind;
  return GCC_PASS_REQUIRED;
}

/* ---- What -fdump-passes prints ---- */

typedef struct listed_pass {
  const char *name;
  /* A pass is indented further than the one that holds it. */
  int indent;
  bool is_outermost;
  /* It is on, and so is all that holds it. */
  bool runs;
} listed_pass;

/* These hold the passes after register allocation, and are listed as off until that is done. */
static bool is_off_only_for_now(const char *name) {
  return option_listed(" *all-postreload *all-late_compilation ", name);
}

static GArray *read_listing(const char *text) {
  GArray *listing = g_array_new(FALSE, FALSE, sizeof(listed_pass));
  g_autoptr(GRegex) line =
      g_regex_new("^( +)(\\S.*?) *: +(ON|OFF)\\b", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    listed_pass pass = {g_intern_string(parts[2]), (int)strlen(parts[1]), true,
                        g_str_equal(parts[3], "ON") || is_off_only_for_now(parts[2])};
    for (guint i = listing->len; i > 0 && pass.is_outermost; i--) {
      const listed_pass *earlier = &g_array_index(listing, listed_pass, i - 1);
      if (earlier->indent < pass.indent) {
        pass.is_outermost = false;
        pass.runs &= earlier->runs;
      }
    }
    g_array_append_val(listing, pass);
  }
  return listing;
}

static bool can_be_named(const char *name) {
  return option_has_prefix(name, (const char *[]){"tree-", "rtl-", "ipa-", NULL});
}

/* The table expects one instance of constant propagation more than GCC 11 has. */
static bool is_last_constant_folding(const GArray *listing, const char *name) {
  if (!g_str_equal(name, "tree-ccp3"))
    return false;
  for (guint i = 0; i < listing->len; i++)
    if (g_str_equal(g_array_index(listing, listed_pass, i).name, "tree-ccp5"))
      return false;
  return true;
}

/* A pass that the table lacks is a step, unless its place suggests that the code needs it: it holds
 * others, or runs at -O0 too. An outermost pass that optimizing does not turn on is there for some
 * feature of the language, or for an option that asks for its effect. */
static gcc_pass_kind kind_of(const GArray *optimized, const GArray *unoptimized, guint index) {
  const listed_pass *pass = &g_array_index(optimized, listed_pass, index);
  const char *role = role_of(pass->name);
  if (role)
    return kind_of_role(role);
  bool holds_others = index + 1 < optimized->len && pass[1].indent > pass->indent;
  bool is_needed = holds_others || g_array_index(unoptimized, listed_pass, index).runs ||
                   (pass->is_outermost && !pass->runs) ||
                   is_last_constant_folding(optimized, pass->name);
  return is_needed ? GCC_PASS_REQUIRED : GCC_PASS_SKIPPABLE;
}

/* Appends a pass. A stage lasts from its witness to the next interprocedural pass. */
static void add_pass(GArray *passes, const char *name, gcc_pass_kind kind) {
  gcc_pass pass = {g_intern_string(name), kind, GCC_NO_STAGE};
  if (kind == GCC_PASS_WITNESS) {
    pass.stage = 0;
    for (guint i = 0; i < passes->len; i++)
      pass.stage += gcc_pass_at(passes, i)->kind == GCC_PASS_WITNESS;
  } else if (passes->len && !g_str_has_prefix(name, "ipa-")) {
    pass.stage = gcc_pass_at(passes, passes->len - 1)->stage;
  }
  if (pass.stage < GCC_MAX_STAGES)
    g_array_append_val(passes, pass);
}

GArray *gcc_passes_from_listings(const char *optimized_text, const char *unoptimized_text) {
  g_autoptr(GArray) optimized = read_listing(optimized_text);
  g_autoptr(GArray) unoptimized = read_listing(unoptimized_text);
  GArray *passes = g_array_new(FALSE, FALSE, sizeof(gcc_pass));
  /* The passes before the first interprocedural one only lower the language. */
  bool lowering = true;
  for (guint i = 0; i < optimized->len && optimized->len == unoptimized->len; i++) {
    const listed_pass *pass = &g_array_index(optimized, listed_pass, i);
    if (!can_be_named(pass->name))
      continue;
    lowering &= !g_str_has_prefix(pass->name, "ipa-");
    gcc_pass_kind kind = lowering ? GCC_PASS_REQUIRED : kind_of(optimized, unoptimized, i);
    if (!lowering && kind == GCC_PASS_REQUIRED && pass->runs &&
        g_str_has_prefix(pass->name, "tree-") &&
        gcc_pass_at(passes, passes->len - 1)->stage == GCC_NO_STAGE)
      kind = GCC_PASS_WITNESS;
    add_pass(passes, pass->name, kind);
  }
  return passes;
}

/* ---- The text form ---- */

GArray *gcc_passes_from_text(const char *text) {
  GArray *passes = g_array_new(FALSE, FALSE, sizeof(gcc_pass));
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++)
    if (**line && can_be_named(*line + 1))
      add_pass(passes, *line + 1, (gcc_pass_kind)(*line)[0]);
  return passes;
}

char *gcc_passes_to_text(const GArray *passes) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < passes->len; i++)
    g_string_append_printf(text, "%c%s\n", gcc_pass_at(passes, i)->kind,
                           gcc_pass_at(passes, i)->name);
  return g_string_free(text, FALSE);
}

/* ---- One pass ---- */

bool gcc_pass_is_required(const gcc_pass *pass) {
  return pass->kind == GCC_PASS_REQUIRED || pass->kind == GCC_PASS_WITNESS;
}

char **gcc_pass_aliases(const gcc_pass *pass) {
  g_autoptr(GStrvBuilder) aliases = g_strv_builder_new();
  /* "rtl-rtl pre" is also "rtl-pre". */
  const char *bare = strchr(pass->name, '-') + 1;
  const char *word = strchr(bare, ' ') ? strrchr(bare, ' ') + 1 : bare;
  g_autofree char *name = g_strdup_printf("%.*s%s", (int)(bare - pass->name), pass->name, word);
  const char *unprefixed = name + (bare - pass->name);
  g_strv_builder_add_many(aliases, name, unprefixed, NULL);
  for (size_t length = strlen(name); g_ascii_isdigit(name[length - 1]);)
    name[--length] = '\0';
  g_strv_builder_add_many(aliases, name, unprefixed, NULL);
  if (pass->kind == GCC_PASS_VECTORIZER)
    g_strv_builder_add_many(aliases, "tree-ifcvt", "ifcvt", NULL);
  if (pass->kind == GCC_PASS_EARLY_INLINER)
    g_strv_builder_add(aliases, "inline");
  return g_strv_builder_end(aliases);
}

bool gcc_pass_is_instance(const gcc_pass *pass, const char *name) {
  if (!g_str_has_prefix(pass->name, name))
    return false;
  const char *number = pass->name + strlen(name);
  return !number[strspn(number, DIGITS)];
}
