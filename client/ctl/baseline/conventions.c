#include "client/ctl/baseline/conventions.h"

/* Of the flags that a row matches, the last one holds. */
static const struct {
  const char *subject;
  const char *flags;
  /* Those of them that change nothing on any common target, or NULL. */
  const char *usual;
} flag_groups[] = {
    {"The return of a struct", "^-f(reg|pcc)-struct-return$", NULL},
    {"The calling convention", "^-mabi=", "^-mabi=(sysv|lp64)$"},
    {"The calling convention", "^-mregparm=", "=0$"},
    {"The calling convention", "^-m(no-)?rtd$", "no-"},
    {"The calling convention", "^-m(no-)?sseregparm$", "no-"},
    {"The calling convention", "^-f(no-)?f2c$", "no-"},
    {"The passing of floating-point values", "^-m(float-abi=|(soft|hard)-float$)", "^-mhard"},
    {"The passing of floating-point values", "^-m(no-)?fp-ret-in-387$", "^-mfp"},
    {"The passing of floating-point values", "^-m(no-sse2?|general-regs-only)$", NULL},
    {"The format of long double", "^-mlong-double-", "-80$"},
    {"The width of pointers", "^-m(16|32|64|x32)$", "64"},
    {"The order of bytes", "^-(m(big|little)-endian$|E[BL]$|fsso-struct=)", "little|EL|native"},
    {"The alignment of the stack",
     "^-m(preferred-stack-boundary|stack-alignment)=", "boundary=4$|alignment=16$"},
    {"The use of registers", "^-f(fixed|call-(used|saved))-", NULL},
    {"The version of the C++ ABI",
     "^-f(abi-version|clang-abi-compat|c\\+\\+-abi)=", "=(0|latest)$"},
    {"The layout of virtual tables", "^-f(no-)?experimental-relative-c\\+\\+-abi-vtables$", "no-"},
    {"The storage of thread-local variables", "^-f(no-)?emulated-tls$", "no-"},
    {"The spelling of symbols", "^-f(no-)?underscoring$", "^-fund"},
    {"The spelling of symbols", "^-f(no-)?(second|leading)-underscore$", "no-"},
    {"The default kind of real", "^-f(no-)?default-real-", "no-"},
    {"The default kind of double precision", "^-f(no-)?default-double-", "no-"},
    {"The default kind of integer", "^-f(no-)?default-integer-", "no-"},
    {"The meaning of a kind", "^-f(real|integer)-\\d+-(real|integer)-", NULL},
    {"The padding of common blocks", "^-f(no-)?align-commons$", "^-falign"},
};

static const char *flag_in_effect(const command_pair *pair, int side, size_t row) {
  const char *flag = pair_last_flag(pair, side, flag_groups[row].flags);
  const char *usual = flag_groups[row].usual;
  return !flag || (usual && g_regex_match_simple(usual, flag, G_REGEX_RAW, 0)) ? "the default"
                                                                               : flag;
}

static bool is_flang(const pair_side *side) { return g_str_has_prefix(side->compiler, "flang "); }

void conventions_compare_flags(difference_notes *notes) {
  for (size_t row = 0; row < G_N_ELEMENTS(flag_groups); row++) {
    const char *own = flag_in_effect(notes->pair, SIDE_OWN, row);
    const char *good = flag_in_effect(notes->pair, SIDE_BASELINE, row);
    if (!g_str_equal(own, good))
      notes_add_abi(notes, "%s follows %s with %s, and %s with %s.", flag_groups[row].subject, own,
                    notes->own, good, notes->good);
  }
  if (is_flang(&notes->pair->sides[SIDE_OWN]) != is_flang(&notes->pair->sides[SIDE_BASELINE]))
    notes_add_abi(notes,
                  "%s and %s have their own array descriptors, modules and run-time library.",
                  notes->own, notes->good);
}

/* ---- Macros ---- */

static void compare_macro(difference_notes *notes, preprocessed_source *const sources[N_SIDES],
                          const char *subject, const char *macro) {
  const char *own = preprocessed_macro(sources[SIDE_OWN], macro);
  const char *good = preprocessed_macro(sources[SIDE_BASELINE], macro);
  if (g_strcmp0(own, good) == 0)
    return;
  notes_add_abi(notes, "%s: %s is %s with %s, and %s with %s.", subject, macro,
                own ? *own ? own : "defined" : "not defined", notes->own,
                good ? *good ? good : "defined" : "not defined", notes->good);
}

static const char *library_of(const preprocessed_source *source) {
  if (preprocessed_macro(source, "_LIBCPP_VERSION"))
    return "libc++";
  return preprocessed_macro(source, "__GLIBCXX__") ? "libstdc++" : NULL;
}

static void compare_libraries(difference_notes *notes,
                              preprocessed_source *const sources[N_SIDES]) {
  static const char *const macros[] = {"_GLIBCXX_USE_CXX11_ABI", "_GLIBCXX_DEBUG",
                                       "_GLIBCXX_INLINE_VERSION", "_LIBCPP_ABI_VERSION",
                                       "_LIBCPP_ABI_NAMESPACE"};
  const char *own = library_of(sources[SIDE_OWN]), *good = library_of(sources[SIDE_BASELINE]);
  if (!own || !good)
    return;
  if (!g_str_equal(own, good)) {
    notes_add_abi(notes, "The C++ library is %s with %s, and %s with %s.", own, notes->own, good,
                  notes->good);
    return;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(macros); i++)
    compare_macro(notes, sources, "The types of the C++ library differ", macros[i]);
}

/* The names of an object's sections, symbols and types are plain text in it. */
static bool mentions(const char *object, const char *name) {
  g_autoptr(GBytes) content = object ? file_map(object) : NULL;
  size_t size = 0;
  const char *data = content ? g_bytes_get_data(content, &size) : NULL;
  return size && memmem(data, size, name, strlen(name));
}

static bool either_mentions(char *const objects[N_SIDES], const char *name) {
  return mentions(objects[SIDE_OWN], name) || mentions(objects[SIDE_BASELINE], name);
}

static bool has_in_one(preprocessed_source *const sources[N_SIDES], const char *macro) {
  return !preprocessed_macro(sources[SIDE_OWN], macro) !=
         !preprocessed_macro(sources[SIDE_BASELINE], macro);
}

static void compare_unwinding(difference_notes *notes, preprocessed_source *const sources[N_SIDES],
                              char *const objects[N_SIDES]) {
  if (!has_in_one(sources, "__EXCEPTIONS"))
    return;
  int without = preprocessed_macro(sources[SIDE_OWN], "__EXCEPTIONS") ? SIDE_BASELINE : SIDE_OWN;
  const char *with = objects[!without];
  if (mentions(with, ".gcc_except_table") || mentions(with, "__cxa_throw") ||
      (mentions(with, ".eh_frame") && objects[without] && !mentions(objects[without], ".eh_frame")))
    notes_add_abi(notes,
                  "Exceptions are on with %s, and off with %s (-fno-exceptions), in a file that "
                  "has work to do for them.",
                  notes->pair->sides[!without].label, notes->pair->sides[without].label);
}

void conventions_compare_macros(difference_notes *notes,
                                preprocessed_source *const sources[N_SIDES],
                                char *const objects[N_SIDES]) {
  compare_libraries(notes, sources);
  compare_unwinding(notes, sources, objects);
  if (either_mentions(objects, "_ZTV"))
    compare_macro(notes, sources, "Only one side's virtual tables name their types (-fno-rtti)",
                  "__GXX_RTTI");
  if (either_mentions(objects, "__m256"))
    compare_macro(notes, sources, "Vectors of 32 bytes are passed differently", "__AVX__");
  if (either_mentions(objects, "__m512"))
    compare_macro(notes, sources, "Vectors of 64 bytes are passed differently", "__AVX512F__");
  if (preprocessed_macro(sources[SIDE_OWN], "__SIZEOF_POINTER__") &&
      preprocessed_macro(sources[SIDE_BASELINE], "__SIZEOF_POINTER__"))
    compare_macro(notes, sources, "The targets differ", "__SIZEOF_POINTER__");
}
