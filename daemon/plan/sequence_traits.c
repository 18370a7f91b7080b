#include "daemon/plan/sequence_traits.h"

#include "lib/support/message.h"

static const unsigned TRAITS_BY_KIND[] = {
    [PB_(SEQUENCE__KIND__KIND_GUARDED)] = SEQUENCE_HAS_RULES | SEQUENCE_REPORTS_LAST_RULE,
    [PB_(SEQUENCE__KIND__KIND_LLVM_COUNTER)] = SEQUENCE_FLAG_NEEDS_RESUME,
    [PB_(SEQUENCE__KIND__KIND_GCC_COUNTER)] = SEQUENCE_FLAG_STANDS_ALONE,
    [PB_(SEQUENCE__KIND__KIND_COMBINER_RULES)] =
        SEQUENCE_HAS_RULES | SEQUENCE_FLAG_NEEDS_COUNT | SEQUENCE_IGNORES_STOCK_LIMIT,
};

/* GCC begins the names of all its passes with one of these, so they tell nothing about a pass. */
static const char COMMON_PREFIXES[] = "^(tree|rtl|ipa)[-_]";

bool sequence_traits_has(const PB(Sequence) *sequence, sequence_trait trait) {
  size_t kind = sequence->kind;
  return kind < G_N_ELEMENTS(TRAITS_BY_KIND) && (TRAITS_BY_KIND[kind] & trait);
}

/* Returns the first few letters after any common prefix, in lower case, for g_free. */
static char *stem_of(bytes name) {
  enum { ENOUGH_LETTERS = 4 };
  g_autofree char *text = bytes_to_text(name);
  const char *next = text;
  if (g_regex_match_simple(COMMON_PREFIXES, text, G_REGEX_RAW, 0))
    next += strcspn(text, "-_");
  GString *stem = g_string_new(NULL);
  for (; *next && stem->len < ENOUGH_LETTERS; next++)
    if (g_ascii_isalpha(*next))
      g_string_append_c(stem, g_ascii_tolower(*next));
  return g_string_free(stem, FALSE);
}

bool sequence_traits_named_after(const PB(Sequence) *sequence, bytes pass) {
  g_autofree char *of_sequence = stem_of(sequence->name);
  g_autofree char *of_pass = stem_of(pass);
  return g_str_has_prefix(of_sequence, of_pass) || g_str_has_prefix(of_pass, of_sequence);
}

const char *sequence_traits_why_none(const PB(Pipeline) *pipeline) {
  if (pipeline_way(pipeline) != WAY(ADAPTER))
    return "that needs an adapter";
  switch (pipeline->counters) {
  case PB_(PIPELINE__COUNTERS__COUNTERS_USABLE):
    return "the step queries no debug counter and guards no transformation";
  case PB_(PIPELINE__COUNTERS__COUNTERS_INERT):
    return "the step guards no transformation, and debug counters need LLVM 22 or later";
  case PB_(PIPELINE__COUNTERS__COUNTERS_SHARED):
    return "the step guards no transformation, and this compiler's threads share debug counters";
  default:
    return "the step guards no transformation";
  }
}
