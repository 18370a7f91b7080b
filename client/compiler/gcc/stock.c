#include "client/compiler/gcc/stock.h"

#include <inttypes.h>

#include "client/compiler/gcc/front_end_code.h"
#include "client/compiler/stock_flags.h"

/* ---- Showing a culprit ---- */

/* For these passes, -fdisable- would also stop always_inline, or leave a link with half-made
 * summaries. Returns NULL for any other. */
static const char *whole_file_option(bytes pass) {
  static const struct {
    const char *pass;
    const char *option;
  } options[] = {
      {"tree-einline", "-fno-early-inlining"},
      {"ipa-inline", "-fno-inline"},
      {"ipa-modref", "-fno-ipa-modref"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
    if (bytes_equal(pass, bytes_of(options[i].pass)))
      return options[i].option;
  return NULL;
}

static char *disable_option(const char *pass, bytes symbol) {
  return g_strdup_printf("-fdisable-%s%s%.*s", pass, symbol.len ? "=" : "", BYTES_ARG(symbol));
}

static char *disable_flags(const PB(StepId) *id) {
  g_autofree char *pass = bytes_to_text(id->pass);
  g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
  /* The adapter takes if-conversion and the vectorizer as one step. */
  if (g_str_equal(pass, "tree-vect"))
    g_ptr_array_add(options, disable_option("tree-ifcvt", id->symbol));
  g_ptr_array_add(options, disable_option(pass, id->symbol));
  return arguments_quote(options);
}

static bool has_plain_names(const PB(StepId) *id) {
  g_autofree char *pass = stock_plain_name(id->pass);
  g_autofree char *symbol = stock_plain_name(id->symbol);
  bool names_a_pass = pass && g_regex_match_simple("^(tree|rtl|ipa)-", pass, G_REGEX_RAW, 0);
  return names_a_pass && (symbol || !id->symbol.len);
}

/* In a link, each function keeps the optimization options that it was compiled with. */
static const char *skip_place(const PB(Culprit) *culprit, bool is_optimization_option) {
  if (culprit->pipeline->stage != PB_(STAGE__STAGE_LINK))
    return "the compile's flags";
  return is_optimization_option ? "the flags of the link and of its compiles" : "the link's flags";
}

static stock_skip skip_step(const PB(Culprit) *culprit) {
  if (culprit->step->required)
    return (stock_skip){0};
  const PB(StepId) *id = culprit->step->id;
  const char *whole_file = whole_file_option(id->pass);
  return (stock_skip){.flags = whole_file ? g_strdup(whole_file) : disable_flags(id),
                      .place = skip_place(culprit, whole_file != NULL),
                      .one_function = !whole_file && id->symbol.len,
                      .safe_to_run = has_plain_names(id)};
}

/* The counter stays off for the rest of the file, with the later passes on, so it is never exact.
 */
static char *transformation_option(const PB(Transformation) *found, bool with_it) {
  if (found->kind != PB_(SEQUENCE__KIND__KIND_GCC_COUNTER))
    return NULL;
  uint64_t allowed = with_it ? found->stock_number : found->stock_number - 1;
  return g_strdup_printf("-fdbg-cnt=%.*s:%" PRIu64, BYTES_ARG(found->rule), allowed);
}

/* ---- Compiling one file again ---- */

#define UNRECORDED "-gno-record-gcc-switches"

static unsigned driver_version(const char *compiler) {
  return stock_major_version(compiler, "gcc");
}

static const char *assembly_flags(bool link_time_optimized) {
  return link_time_optimized ? "-fno-lto " UNRECORDED " -S" : UNRECORDED " -S";
}

static const char *const crash_signatures[] = {
    "(during (?:GIMPLE|RTL|IPA) pass: \\S+)",
    "(internal compiler error)",
    NULL,
};

/* ---- Cures and checks ---- */

static const stock_pass_cure known_cures[] = {
    {"^tree-(vect|ifcvt)", "-fno-tree-loop-vectorize"},
    {"^tree-slp", "-fno-tree-slp-vectorize"},
    {"^tree-dse", "-fno-tree-dse"},
    {"^tree-(cd)?dce", "-fno-tree-dce"},
    {"^tree-ccp", "-fno-tree-ccp"},
    {"^tree-fre", "-fno-tree-fre"},
    {"^tree-pre$", "-fno-tree-pre"},
    {"^tree-e?vrp", "-fno-tree-vrp"},
    {"^tree-e?sra", "-fno-tree-sra"},
    {"^tree-dom", "-fno-tree-dominator-opts"},
    {"^tree-e?thread", "-fno-thread-jumps"},
    {"^tree-forwprop", "-fno-tree-forwprop"},
    {"^tree-phiopt", "-fno-ssa-phiopt"},
    {"^tree-reassoc", "-fno-tree-reassoc"},
    {"^tree-sink", "-fno-tree-sink"},
    {"^tree-lim", "-fno-tree-loop-im"},
    {"^tree-ivopts", "-fno-ivopts"},
    {"^tree-ldist", "-fno-tree-loop-distribution -fno-tree-loop-distribute-patterns"},
    {"^tree-strlen", "-fno-optimize-strlen"},
    {"^tree-store-merging", "-fno-store-merging"},
    {"^tree-tail[cr]", "-fno-optimize-sibling-calls"},
    {"modref", "-fno-ipa-modref"},
    {"pure-const", "-fno-ipa-pure-const"},
    {"^ipa-cp", "-fno-ipa-cp"},
    {"^ipa-sra", "-fno-ipa-sra"},
    {"^ipa-icf", "-fno-ipa-icf"},
    {"inline$", "-fno-inline"},
    {"^rtl-dse", "-fno-dse"},
    {"^rtl-ce\\d", "-fno-if-conversion -fno-if-conversion2"},
    {"^rtl-(cprop\\d|rtl pre)", "-fno-gcse"},
    {"^rtl-cprop_hardreg", "-fno-cprop-registers"},
    {"^rtl-fwprop", "-fno-forward-propagate"},
    {"^rtl-peephole2", "-fno-peephole2"},
    {"^rtl-ree", "-fno-ree"},
    {"^rtl-sched", "-fno-schedule-insns -fno-schedule-insns2"},
    {NULL, NULL},
};

static void pass_cures(const char *pass, bool required G_GNUC_UNUSED,
                       unsigned major_version G_GNUC_UNUSED, GPtrArray *cures) {
  stock_add_pass_cures(known_cures, pass, cures);
}

static const char *spell_switch(PB(Switch) change, unsigned major_version) {
  enum { FIRST_THAT_ZEROES = 12 };
  switch (change) {
  case PB_(SWITCH__SWITCH_SANITIZERS):
    return STOCK_SANITIZER_FLAGS " -fno-sanitize-undefined-trap-on-error";
  case PB_(SWITCH__SWITCH_ZERO_LOCALS):
    return major_version >= FIRST_THAT_ZEROES ? "-ftrivial-auto-var-init=zero" : NULL;
  case PB_(SWITCH__SWITCH_NO_STACK_REUSE):
    return "-fstack-reuse=none";
  case PB_(SWITCH__SWITCH_NO_LOOP_BOUNDS):
    return "-fno-aggressive-loop-optimizations";
  case PB_(SWITCH__SWITCH_EXACT_FLOAT):
    return "-fno-fast-math -fno-cx-limited-range -ffp-contract=off";
  /* It has no narrower flag. This one also takes back reassociation, reciprocals and the sign of
   * zero. */
  case PB_(SWITCH__SWITCH_NO_APPROXIMATION):
    return "-fno-unsafe-math-optimizations";
  case PB_(SWITCH__SWITCH_FULL_COMPLEX_RANGE):
    return "-fno-cx-limited-range";
  case PB_(SWITCH__SWITCH_NO_SHRINK_WRAP):
    return "-fno-shrink-wrap";
  case PB_(SWITCH__SWITCH_NO_EXPRESSION_REPLACEMENT):
    return "-fno-tree-ter";
  case PB_(SWITCH__SWITCH_NO_COALESCING):
    return "-fno-tree-coalesce-vars";
  default:
    return stock_common_switch_flags(change);
  }
}

static char *switch_flags(PB(Switch) change, unsigned major_version) {
  return g_strdup(spell_switch(change, major_version));
}

/* ---- The table ---- */

static const stock_dump_format dump_formats[] = {
    {".gimple", "GIMPLE"}, {".rtl", "RTL"}, {NULL, NULL}};

const stock_operations gcc_stock = {
    .capabilities = STOCK_LINK_MIXES_SOURCES,

    .skip_step = skip_step,
    .transformation_option = transformation_option,

    .driver_version = driver_version,
    .assembly_flags = assembly_flags,
    .unrecorded_flags = UNRECORDED,
    .crash_signatures = crash_signatures,

    .pass_cures = pass_cures,
    .switch_flags = switch_flags,
    .tracker_flags = "-fno-strict-aliasing -fwrapv -fno-aggressive-loop-optimizations",

    .dump_formats = dump_formats,
    .noise = {.line = "^\\s*(# DEBUG |\\d+: debug |\\.L(VL|VU|BB|BE|BI)\\d+:)"},
    .evaluation = &gcc_evaluation,
};
