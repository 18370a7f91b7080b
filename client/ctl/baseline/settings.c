#include "client/ctl/baseline/settings.h"

#include "client/shared/arguments.h"
#include "lib/support/text.h"

void settings_note_flags(difference_notes *notes) {
  const Tree__Baseline *baseline = notes->pair->tree->state->baseline;
  g_autoptr(GPtrArray) flags = arguments_copy((char *[]){NULL});
  for (size_t i = 0; i < baseline->n_flags; i++)
    g_ptr_array_add(flags, bytes_to_text(baseline->flags[i]));
  g_autofree char *line = arguments_quote(flags);
  if (flags->len)
    notes_add(notes, (note_head){.kind = FINDING(SETTING), .rank = RANK_MIDDLE},
              "The baseline adds %s to the build's flags.", line);
}

static note_head head_of(note_rank rank) {
  return (note_head){.kind = FINDING(SETTING), .rank = rank};
}

static bool is_on(const preprocessed_source *source, const char *macro) {
  const char *value = preprocessed_macro(source, macro);
  return value && !g_str_equal(value, "0");
}

static void compare_switches(difference_notes *notes, preprocessed_source *const sources[N_SIDES]) {
  static const struct {
    const char *macro;
    note_rank rank;
    const char *effect;
  } switches[] = {
      {"__CHAR_UNSIGNED__", RANK_MIDDLE, "makes plain char unsigned"},
      {"__FAST_MATH__", RANK_MIDDLE, "may rearrange floating-point arithmetic (-ffast-math)"},
      {"__FINITE_MATH_ONLY__", RANK_MIDDLE, "assumes that no value is NaN or infinite"},
      {"__FLT_EVAL_METHOD__", RANK_MIDDLE, "computes with more precision than a type has"},
      {"_OPENMP", RANK_MIDDLE, "follows OpenMP's directives"},
      {"__NO_MATH_ERRNO__", RANK_LOW, "lets mathematical functions leave errno alone"},
      {"__GNUC_GNU_INLINE__", RANK_BACKGROUND, "gives inline the meaning that it had in GNU C89"},
      {"__STRICT_ANSI__", RANK_LOW, "leaves out GNU's extensions to the standard"},
      {"__OPTIMIZE__", RANK_LOW, "optimizes"},
      {"__OPTIMIZE_SIZE__", RANK_LOW, "optimizes for size"},
      {"__PIC__", RANK_BACKGROUND, "makes position-independent code"},
      {"__SSP_STRONG__", RANK_BACKGROUND, "protects the stack (-fstack-protector-strong)"},
      {"_GLIBCXX_ASSERTIONS", RANK_LOW, "checks the preconditions of the C++ library"},
  };
  bool is_cplusplus = is_on(sources[SIDE_OWN], "__cplusplus");
  for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
    bool own = is_on(sources[SIDE_OWN], switches[i].macro);
    /* In C++ the macro says nothing, and each compiler has its own habit. */
    bool applies = !is_cplusplus || !g_str_equal(switches[i].macro, "__GNUC_GNU_INLINE__");
    if (applies && own != is_on(sources[SIDE_BASELINE], switches[i].macro))
      notes_add(notes, head_of(switches[i].rank), "Only %s %s.", own ? notes->own : notes->good,
                switches[i].effect);
  }
}

/* A draft of a standard has an earlier date than the standard. */
static char *name_standard(const preprocessed_source *source) {
  static const struct {
    long latest;
    const char *c, *cplusplus;
  } standards[] = {{199409, "C89", "C++98"}, {199901, "C99", "C++98"}, {201112, "C11", "C++11"},
                   {201402, "C17", "C++14"}, {201703, "C17", "C++17"}, {201710, "C17", "C++20"},
                   {202002, "C23", "C++20"}, {202311, "C23", "C++23"}};
  const char *cplusplus = preprocessed_macro(source, "__cplusplus");
  long date = strtol(cplusplus ?: preprocessed_macro(source, "__STDC_VERSION__") ?: "0", NULL, 10);
  for (size_t i = 0; i < G_N_ELEMENTS(standards); i++)
    if (date <= standards[i].latest)
      return g_strdup(cplusplus ? standards[i].cplusplus : standards[i].c);
  return g_strdup_printf("%s of %ld", cplusplus ? "C++" : "C", date);
}

static void compare_standards(difference_notes *notes,
                              preprocessed_source *const sources[N_SIDES]) {
  g_autofree char *own = name_standard(sources[SIDE_OWN]);
  g_autofree char *good = name_standard(sources[SIDE_BASELINE]);
  if (!g_str_equal(own, good))
    notes_add(notes, head_of(RANK_LOW), "The standard is %s with %s, and %s with %s.", own,
              notes->own, good, notes->good);
}

/* The C library defines this from _FORTIFY_SOURCE, to the level that takes effect. */
static void compare_fortification(difference_notes *notes,
                                  preprocessed_source *const sources[N_SIDES]) {
  const char *own = preprocessed_macro(sources[SIDE_OWN], "__USE_FORTIFY_LEVEL");
  const char *good = preprocessed_macro(sources[SIDE_BASELINE], "__USE_FORTIFY_LEVEL");
  if (own && good && !g_str_equal(own, good))
    notes_add(notes, head_of(RANK_LOW),
              "The level of _FORTIFY_SOURCE is %s with %s, and %s with %s.", own, notes->own, good,
              notes->good);
}

/* These are the extensions that every compiler has a macro for. */
static void compare_processors(difference_notes *notes,
                               preprocessed_source *const sources[N_SIDES]) {
  static const char *const extensions[] = {
      "__FMA__",    "__AVX512F__", "__AVX2__",          "__AVX__",
      "__SSE4_2__", "__SSE4_1__",  "__SSSE3__",         "__SSE2__",
      "__BMI2__",   "__LZCNT__",   "__POPCNT__",        "__ARM_FEATURE_SVE",
      "__ARM_NEON", "__VSX__",     "__ARM_FEATURE_FMA", "__ARM_FEATURE_ATOMICS",
      "__riscv_v"};
  EACH_SIDE (side) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
      if (is_on(sources[side], extensions[i]) && !is_on(sources[!side], extensions[i]))
        g_ptr_array_add(names, text_first_match("^__(?:ARM_FEATURE_)?(.*?)_*$", extensions[i]));
    g_autofree char *list = notes_list(names);
    if (names->len)
      notes_add(notes, head_of(RANK_MIDDLE), "Only %s compiles for a processor with %s.",
                notes->pair->sides[side].label, list);
  }
}

void settings_compare(difference_notes *notes, preprocessed_source *const sources[N_SIDES]) {
  compare_switches(notes, sources);
  compare_processors(notes, sources);
  compare_fortification(notes, sources);
  if (is_on(sources[SIDE_OWN], "__STDC__") && is_on(sources[SIDE_BASELINE], "__STDC__"))
    compare_standards(notes, sources);
}
