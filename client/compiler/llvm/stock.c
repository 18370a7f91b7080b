#include "client/compiler/llvm/stock.h"

#include <inttypes.h>

#include "client/compiler/llvm/bisect_log.h"
#include "client/compiler/llvm/front_end_code.h"
#include "client/compiler/llvm/stock_replay.h"
#include "client/compiler/stock_flags.h"

#define LIMIT_OPTION "-opt-bisect-limit"

/* ---- Showing a culprit ---- */

static char *limit_flags(uint64_t limit) {
  return g_strdup_printf("-mllvm " LIMIT_OPTION "=%" PRIu64, limit);
}

/* lld knows the plugin's spellings too. The limit counts all threads together. */
static char *link_limit_flags(uint64_t limit) {
  return g_strdup_printf("-Wl,-plugin-opt=jobs=1,-plugin-opt=" LIMIT_OPTION "=%" PRIu64, limit);
}

/* ThinLTO adds a hash of the module to a local symbol that it exports. */
static bytes without_module_hash(const char *symbol) {
  const char *hash = strstr(symbol, ".llvm.");
  return (bytes){hash ? (size_t)(hash - symbol) : strlen(symbol), (uint8_t *)symbol};
}

static GArray *find_in_log(const char *text, const PB(StepId) *id) {
  g_autoptr(bisect_log) log = bisect_log_new();
  g_autofree char *copy = g_strdup(text);
  for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
    bisect_log_read(log, (bytes){strlen(line), (uint8_t *)line});
  g_autofree char *symbol = bytes_to_text(id->symbol);
  GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  for (uint64_t number = 1; number <= bisect_log_count(log); number++) {
    const logged_step *step = bisect_log_step(log, (guint)number);
    if (bytes_equal(bytes_of(step->pass), id->pass) &&
        bytes_equal(without_module_hash(step->symbol ?: ""), without_module_hash(symbol)))
      g_array_append_val(numbers, number);
  }
  return numbers;
}

/* zig's name has that of its clang in parentheses. */
static unsigned driver_version(const char *compiler) {
  const char *within = strstr(compiler, "(clang ");
  return stock_major_version(within ? within + 1 : compiler, "clang");
}

/* With -g, stock clang 14 and 19 crash at most limits while tracking variables. The older way of
 * tracking them has the same steps. */
static const char *limit_guard(const char *compiler, const char *flags) {
  unsigned major_version = driver_version(compiler);
  bool crashes = (major_version == 14 || major_version == 19) && flags_mention_debug_info(flags);
  return crashes ? " -mllvm -experimental-debug-variable-locations=false" : "";
}

/* The option lists the queries that it allows, counted from 0: here the first `allowed`, and all
 * from the one that `resume` counts from 1. The list cannot be empty, so allowing nothing takes a
 * number that no compile reaches. */
static char *counter_option(bytes name, uint64_t allowed, uint64_t resume) {
  static const uint64_t unreached = 9999999999;
  GString *option = g_string_new(NULL);
  g_string_printf(option, "-debug-counter=%.*s=", BYTES_ARG(name));
  if (allowed)
    g_string_append(option, "0");
  if (allowed > 1)
    g_string_append_printf(option, "-%" PRIu64, allowed - 1);
  if (resume > allowed)
    g_string_append_printf(option, "%s%" PRIu64 "-%" PRIu64, allowed ? ":" : "", resume - 1,
                           unreached);
  else if (!allowed)
    g_string_append_printf(option, "%" PRIu64, unreached);
  return g_string_free(option, FALSE);
}

/* A range must hold two rules or more, and it does no harm to name one that does not exist. */
static char *combiner_option(bytes name, uint64_t allowed, uint64_t end) {
  return g_strdup_printf("-%.*s-disable-rule=%" PRIu64 "-%" PRIu64, BYTES_ARG(name), allowed,
                         MAX(end, allowed + 1));
}

static char *transformation_option(const PB(Transformation) *found, bool with_it) {
  uint64_t allowed = with_it ? found->stock_number : found->stock_number - 1;
  uint64_t resume = with_it ? found->stock_resume_with : found->stock_resume_without;
  switch (found->kind) {
  case PB_(SEQUENCE__KIND__KIND_LLVM_COUNTER):
    return counter_option(found->rule, allowed, resume);
  case PB_(SEQUENCE__KIND__KIND_COMBINER_RULES):
    return combiner_option(found->rule, allowed, resume);
  default:
    return NULL;
  }
}

static char *transformation_flags(const PB(Step) *step, const char *option) {
  g_autofree char *limit = limit_flags(step->stock_number);
  return g_strdup_printf("%s -mllvm %s", limit, option);
}

/* A combiner's rules are off in every function, and not only in the step's. */
static bool transformation_is_exact(const PB(Transformation) *found) {
  return found->kind == PB_(SEQUENCE__KIND__KIND_LLVM_COUNTER);
}

/* ---- Compiling one file again ---- */

/* A driver with a name such as aarch64-linux-gnu-clang takes its target from that name, which the
 * front end's program no longer has. */
static char *driver_line(const command *front_end, const char *line) {
  g_auto(GStrv) words = flags_split(line);
  if (!words[0])
    return NULL;
  const char *triple = flags_value_before_source(front_end, "-triple");
  if (!triple || !strstr(path_name(words[0]), "-clang"))
    return g_strdup(line);
  g_autofree char *quoted = flags_quote_word(triple);
  return g_strdup_printf("%s --target=%s", line, quoted);
}

static const char *assembly_flags(bool link_time_optimized G_GNUC_UNUSED) {
  return "-fno-verbose-asm -S";
}

static const char *const crash_signatures[] = {
    "(?:error in backend|LLVM ERROR): ([A-Za-z ]{8,})",
    "(?s).*(Running pass ['\"][^'\"<(\\n]+)",
    "(Stack dump)",
    NULL,
};

/* ---- Cures and checks ---- */

static const stock_pass_cure known_cures[] = {
    {"^slp.?vectorizer", "-fno-slp-vectorize"},
    {"^loop.?vectorize", "-fno-vectorize"},
    {"^loop.?(full)?unroll", "-fno-unroll-loops"},
    {"^inline", "-fno-inline-functions"},
    {"^tail.?call.?elim", "-fno-optimize-sibling-calls"},
    {"^loop.?idiom", "-mllvm -disable-loop-idiom-all"},
    {"^licm", "-mllvm -disable-licm-promotion"},
    {"^vector.?combine", "-mllvm -disable-vector-combine"},
    {"^constraint.?elimination", "-mllvm -enable-constraint-elimination=false"},
    {"^simple.?loop.?unswitch", "-mllvm -enable-npm-O3-nontrivial-unswitch=false"},
    {"^gvn", "-mllvm -enable-pre=false -mllvm -enable-load-pre=false"},
    {"^loop.?(strength|reduce)", "-mllvm -disable-lsr"},
    {"^codegen.?prepare", "-mllvm -disable-cgp"},
    {"^const(ant )?hoist", "-mllvm -disable-constant-hoisting"},
    {"^(control flow opt|branch-folder)", "-mllvm -disable-branch-fold"},
    {"^early.tail.?dup", "-mllvm -disable-early-taildup"},
    {"^tail.?dup", "-mllvm -disable-tail-duplicate"},
    {"block.placement", "-mllvm -disable-block-placement"},
    {"^early.if", "-mllvm -disable-early-ifcvt"},
    {"^early.machine.?(licm|loop)", "-mllvm -disable-machine-licm"},
    {"^machine.?(licm|loop inv)", "-mllvm -disable-postra-machine-licm"},
    {"^machine.(cse|common)", "-mllvm -disable-machine-cse"},
    {"^machine.(code )?sink", "-mllvm -disable-machine-sink"},
    {"^postra.machine.sink", "-mllvm -disable-postra-machine-sink"},
    {"^machine.(cp|copy)", "-mllvm -disable-copyprop"},
    {"^machine.(instruction )?scheduler", "-mllvm -enable-misched=false"},
    {"^peephole", "-mllvm -disable-peephole"},
    {"^shrink.wrap", "-mllvm -enable-shrink-wrap=false"},
    {"^(stack-coloring|merge disjoint)", "-mllvm -no-stack-coloring"},
    {"^stack.slot.coloring", "-mllvm -disable-ssc"},
    {"^x86.cmov", "-mllvm -x86-cmov-converter=false"},
    {NULL, NULL},
};

static void pass_cures(const char *pass, bool required, unsigned major_version, GPtrArray *cures) {
  enum { FIRST_WITH_OPT_DISABLE = 22 };
  stock_add_pass_cures(known_cures, pass, cures);
  if (major_version >= FIRST_WITH_OPT_DISABLE && !required) {
    g_autofree char *quoted = flags_quote_word(pass);
    g_ptr_array_add(cures, g_strconcat("-mllvm -opt-disable=", quoted, NULL));
  }
}

static char *function_cure(const char *symbol) {
  g_autofree char *quoted = flags_quote_word(symbol);
  return g_strdup_printf("-mllvm -force-attribute=%s:noinline -mllvm -force-attribute=%s:optnone",
                         quoted, quoted);
}

static const char *spell_switch(PB(Switch) change, unsigned major_version) {
  bool zeroes_freely = major_version >= 16, has_complex_range = major_version >= 18;
  switch (change) {
  case PB_(SWITCH__SWITCH_SANITIZERS):
    return STOCK_SANITIZER_FLAGS " -fno-sanitize=local-bounds -fno-sanitize-trap=all";
  case PB_(SWITCH__SWITCH_ZERO_LOCALS):
    return zeroes_freely
               ? "-ftrivial-auto-var-init=zero"
               : "-ftrivial-auto-var-init=zero "
                 "-enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang";
  case PB_(SWITCH__SWITCH_NO_ALIAS_MARKS):
    return "-fno-strict-aliasing -mllvm -enable-scoped-noalias=false";
  case PB_(SWITCH__SWITCH_NO_STACK_REUSE):
    return "-Xclang -disable-lifetime-markers";
  case PB_(SWITCH__SWITCH_EXACT_FLOAT):
    return has_complex_range ? "-fno-fast-math -fno-cx-limited-range -ffp-contract=off"
                             : "-fno-fast-math -ffp-contract=off";
  case PB_(SWITCH__SWITCH_FULL_COMPLEX_RANGE):
    return has_complex_range ? "-fno-cx-limited-range" : NULL;
  case PB_(SWITCH__SWITCH_NO_APPROXIMATION):
    return "-fno-approx-func";
  case PB_(SWITCH__SWITCH_OTHER_SELECTOR):
    return "-mllvm -fast-isel";
  case PB_(SWITCH__SWITCH_OTHER_ALLOCATOR):
    return "-mllvm -regalloc=basic";
  case PB_(SWITCH__SWITCH_NO_SHRINK_WRAP):
    return "-mllvm -enable-shrink-wrap=false";
  default:
    return stock_common_switch_flags(change);
  }
}

static char *switch_flags(PB(Switch) change, unsigned major_version) {
  return g_strdup(spell_switch(change, major_version));
}

static unsigned flang_version(const char *compiler) {
  return stock_major_version(compiler, "flang");
}

/* The other switches are about C, or have no flag in flang. */
static char *flang_switch_flags(PB(Switch) change, unsigned major_version) {
  enum { FIRST_WITH_WRAPPING = 20 };
  switch (change) {
  case PB_(SWITCH__SWITCH_WRAPPING):
    return major_version >= FIRST_WITH_WRAPPING ? switch_flags(change, major_version) : NULL;
  case PB_(SWITCH__SWITCH_NO_STRICT_ALIASING):
    return g_strdup("-mllvm -enable-tbaa=false");
  case PB_(SWITCH__SWITCH_NO_ALIAS_MARKS):
    return g_strdup("-mllvm -enable-tbaa=false -mllvm -enable-scoped-noalias=false");
  case PB_(SWITCH__SWITCH_EXACT_FLOAT):
    return g_strdup("-fno-fast-math -ffp-contract=off");
  case PB_(SWITCH__SWITCH_UNOPTIMIZED):
  case PB_(SWITCH__SWITCH_NO_REASSOCIATION):
  case PB_(SWITCH__SWITCH_NO_RECIPROCALS):
  case PB_(SWITCH__SWITCH_SIGNED_ZEROS):
  case PB_(SWITCH__SWITCH_NO_CONTRACTION):
  case PB_(SWITCH__SWITCH_NO_APPROXIMATION):
  case PB_(SWITCH__SWITCH_FRAME_POINTER):
  case PB_(SWITCH__SWITCH_OTHER_SELECTOR):
  case PB_(SWITCH__SWITCH_OTHER_ALLOCATOR):
  case PB_(SWITCH__SWITCH_NO_SHRINK_WRAP):
    return switch_flags(change, major_version);
  default:
    return NULL;
  }
}

/* ---- The tables ---- */

static const stock_dump_format dump_formats[] = {{".ll", "LLVM IR"}, {".mir", "MIR"}, {NULL, NULL}};

const stock_operations llvm_stock = {
    .capabilities = STOCK_FILE_IS_FROM_DEBUG_INFO | STOCK_LINK_OBJECTS_ARE_MARKED |
                    STOCK_TRANSFORMATION_ENDS_PIPELINE,

    .limit_option = LIMIT_OPTION,
    .limit_flags = limit_flags,
    .limit_guard = limit_guard,
    .link_limit_flags = link_limit_flags,
    .find_in_log = find_in_log,
    .transformation_option = transformation_option,
    .transformation_flags = transformation_flags,
    .transformation_is_exact = transformation_is_exact,

    .driver_version = driver_version,
    .driver_line = driver_line,
    .assembly_flags = assembly_flags,
    .cplusplus_flags = "--driver-mode=g++",
    .quiet_flags = "-Qunused-arguments -fno-crash-diagnostics",
    .crash_signatures = crash_signatures,

    .pass_cures = pass_cures,
    .unoptimized_attribute = "optnone",
    .function_cure = function_cure,
    .switch_flags = switch_flags,

    .dump_formats = dump_formats,
    .noise = LLVM_NOISE,
    .function_heading = "^define ",
    .replay = &llvm_replay,
    .evaluation = &llvm_evaluation,
};

const stock_operations flang_stock = {
    .limit_option = LIMIT_OPTION,
    .limit_flags = limit_flags,
    .driver_version = flang_version,
    .quiet_flags = "-Qunused-arguments",
    .crash_signatures = crash_signatures,
    .pass_cures = pass_cures,
    .function_cure = function_cure,
    .switch_flags = flang_switch_flags,
};
