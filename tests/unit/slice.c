/* Slices, blame, merging and entries, on texts that need no preprocessor. */
#include "client/reduce/source/slice.h"

#include "client/reduce/source/cursors.h"
#include "client/reduce/source/entries.h"
#include "client/reduce/source/merge.h"
#include "client/reduce/source/runner.h"
#include "tests/unit/unit.h"

static reduce_subject subject;

static parsed_source *parse(bool cplusplus, const char *symbol, const char *text) {
  subject_clear(&subject);
  subject = (reduce_subject){.compile = {.program = "cc", .preprocessed_flags = "", .source = "a"},
                             .cplusplus = cplusplus,
                             .symbols = g_ptr_array_new()};
  g_ptr_array_add(subject.symbols, (char *)symbol);
  parsed_source *source = source_parse(&subject, text, NULL);
  CU_ASSERT_PTR_NOT_NULL_FATAL(source);
  return source;
}

/* `present` and `absent` are phrases, with `|` between them. */
static void expect_text(const char *text, const char *present, const char *absent) {
  g_autoptr(parsed_source) again = source_parse(&subject, text, NULL);
  bool holds = clang_getNumDiagnostics(again->unit) == 0;
  g_auto(GStrv) wanted = g_strsplit(present, "|", -1);
  g_auto(GStrv) unwanted = g_strsplit(absent, "|", -1);
  for (char **phrase = wanted; *phrase; phrase++)
    holds &= strstr(text, *phrase) != NULL;
  for (char **phrase = unwanted; *phrase; phrase++)
    holds &= strstr(text, *phrase) == NULL;
  if (!holds)
    g_printerr("%s\n", text);
  CU_ASSERT(holds);
}

static void expect_names(const GArray *cursors, const char *expected) {
  g_autoptr(GString) names = g_string_new(NULL);
  CURSORS_EACH (cursors, cursor) {
    g_autofree char *name = cursor_qualified_name(*cursor);
    g_string_append_printf(names, "%s%s", names->len ? " " : "", name);
  }
  if (!g_str_equal(names->str, expected))
    g_printerr("%s\n", names->str);
  CU_ASSERT_STRING_EQUAL(names->str, expected);
}

static void c_keeps_what_attributes_pragmas_and_assembly_name(void) {
  g_autoptr(parsed_source) source =
      parse(false, "root.constprop.0",
            "#include <stdio.h>\n#include <string.h>\n#pragma pack(1)\n"
            "struct outer { struct inner { int z; } in; enum { ONE, TWO } e; };\n"
            "int idle(void), count(void);\nint idle(void) { int tidy = puts(\"\"); return tidy; }\n"
            "static void tidy(int *p) { *p = 0; }\nint real(void) { return 1; }\n"
            "int other(void) __attribute__((alias(\"real\")));\nint bare(void);\n__asm__(\"bare: "
            "ret\");\n"
            "int old(a) int a; { return a; }\nextern int far, unused_far;\nvoid abort(void);\n"
            "int root(void) { __attribute__((cleanup(tidy))) int idle = other(); struct inner i = "
            "{TWO};\n"
            "  if (far) abort(); return old(i.z) + bare() + (int)strlen(\"\") + idle; }\n");
  g_auto(source_slice) slice = slice_make(source, &(slice_request){.needed = source->blamed});
  expect_text(slice.text, "string.h|pack(1)|void tidy|int real|bare: ret", "stdio.h|idle(void)");
  expect_names(slice.undefined, "far");
}

static void an_error_elsewhere_does_no_harm(void) {
  g_autoptr(parsed_source) source =
      parse(false, "root",
            "unknown_t broken(void) { int nested(void) { return 1; } }\nint used;\n"
            "int root(void) { return used; }\n");
  g_auto(source_slice) slice = slice_make(source, &(slice_request){.needed = source->blamed});
  expect_text(slice.text, "int used;", "broken");
}

static void an_inline_function_is_defined_only_outside_the_project(void) {
  g_autoptr(parsed_source) source = parse(
      false, "root", "inline int one(void) { return 1; }\nint root(void) { return one(); }\n");
  g_auto(source_slice) alone = slice_make(source, &(slice_request){.needed = source->blamed});
  expect_text(alone.text, "extern __typeof__(one) one;", "__typeof__(root)");
  g_auto(source_slice) part =
      slice_make(source, &(slice_request){.needed = source->blamed, .stays_in_project = true});
  expect_text(part.text, "inline int one", "extern");
}

static const char classes[] =
    "namespace geo {\nstruct base { virtual int area() const = 0; };\n"
    "class square : base { int side = 3; int secret() const; friend int peek(const square &); "
    "public: int area() const override;\n"
    "  int norm() const; int idle() const { return secret(); } };\n"
    "int square::area() const { return side; }\nint square::norm() const { return 1; }\n"
    "int peek(const square &s) { return s.side; }\n"
    "struct stranger { int norm() const { return 2; } };\n}\n"
    "template <class T> struct trait;\ntemplate <class T> struct trait<T *> { enum { v = 2 }; };\n"
    "template <class T> int inner(const T &t) { return t.norm() + trait<T *>::v; }\n"
    "template <class T> int outer(const T &t) { return inner(t); }\n"
    "int pick(int, int = 4);\nint pick(int a, int) { return a; }\nint pick(double) { return 2; }\n"
    "using geo::square;\nextern \"C\" { int plain(); }\n"
    "int root() { square s; return outer(s) + peek(s) + pick(1) + [] { return 1; }(); }\n";

static void cplusplus_keeps_virtuals_and_dependent_names(void) {
  g_autoptr(parsed_source) source = parse(true, "_Z4rootv", classes);
  g_auto(source_slice) slice =
      slice_make(source, &(slice_request){.needed = source->blamed, .opens_classes = true});
  expect_text(slice.text,
              "friend int peek|square::area|square::norm|trait<T *> {|int = 4|struct square",
              "secret|idle|stranger|double|plain");
  expect_names(slice.undefined, "");
}

static void expect_roots(const char *symbol, const char *names) {
  g_autoptr(parsed_source) source = parse(true, symbol, classes);
  g_autoptr(GArray) roots = source_roots(source);
  expect_names(roots, names);
}

static void symbols_lead_to_definitions(void) {
  expect_roots("_Z4pickd.llvm.123", "pick");
  expect_roots("_Z4pickii.cold", "pick root");
  expect_roots("_ZZ4rootvENKUlvE_clEv", "root");
  expect_roots("_Z5innerIN3geo6squareEEiRKT_.isra.0", "inner outer root");
}

static bool is_root(CXCursor cursor, G_GNUC_UNUSED void *data) {
  return g_str_equal(cursor_name(cursor), "root");
}

static void bodies_and_initializers_can_go(void) {
  g_autoptr(parsed_source) source =
      parse(false, "root",
            "int deep(void) { return 1; }\nint never(void) { return deep(); }\n"
            "int (*table[])(void) = {deep, deep}, size = 2;\n"
            "int root(void) { return never() + table[size](); }\n");
  slice_request request = {
      .needed = source->blamed, .may_run = is_root, .needs_initializer = is_root};
  g_auto(source_slice) slice = slice_make(source, &request);
  expect_text(slice.text, "never(void) { __builtin_trap(); }|(*table[2])(void), size;", "deep");
}

static void merging_shares_headers_and_parts_statics(void) {
#define HEADER                                                                                     \
  "struct pair { int count; };\nstatic int count;\nstatic int get(void) { return count; }\n"
  g_autoptr(parsed_source) first = parse(false, "", HEADER "int two(void);\nenum { MODE = 1 };\n");
  g_autoptr(parsed_source) second = parse(
      false, "",
      HEADER
      "enum { MODE = 2 };\nint two(void) { struct pair p = {MODE}; return p.count + get(); }\n");
#undef HEADER
  g_autofree char *text = merge_texts(first->graph, second->graph);
  expect_text(text, "get_2(void) { return count_2; }|{MODE_2}|p.count + get_2()|int two(void) {",
              "pair_2");
}

static void a_function_without_input_runs_in_each_form(void) {
  g_autoptr(parsed_source) source = parse(
      false, "root",
      "struct state;\nvoid complain(const char *, ...);\nstatic double cells[2];\n"
      "void other(void) { cells[0] = 1; }\n"
      "static int root(struct state *s) { (void)s; if (cells[1]) complain(\"\"); return 7; }\n");
  CXCursor root = g_array_index(source->blamed, CXCursor, 0);
  CU_ASSERT(runner_needs_no_input(source, root));
  static const char *const phrases[RUNNER_FORMS] = {
      [RUNNER_CALL] = "observe_integer(root(0))|, ...) { __builtin_trap(); }",
      [RUNNER_AS_MAIN] = "int main(void) { (void)0;",
      [RUNNER_HIDDEN_CALL] = "__attribute__((used)) static double cells|entry_point(0)",
      [RUNNER_AS_OBSERVING_MAIN] = "observe_integer((int)(7)); return 0;",
      [RUNNER_WITH_VARIABLES] = "observe_real(cells["};
  for (runner_form form = 0; form < RUNNER_FORMS; form++) {
    g_autofree char *text = runner_write(source, root, form);
    expect_text(text, phrases[form], "other");
  }
}

static bool take_with_caller(const char *candidate, G_GNUC_UNUSED const char *origin,
                             void *offers) {
  if (!(*(unsigned *)offers)++)
    expect_text(candidate, "((used)) static int root|int main(void) { return 0; }|((weak))",
                "caller");
  return strstr(candidate, "caller");
}

static void a_crash_gets_the_function_and_then_its_callers(void) {
  g_autoptr(parsed_source) source =
      parse(false, "root",
            "extern int far;\nstatic int root(int a) { return a + far; }\n"
            "int caller(void) { return root(1); }\n");
  subject.goal = GOAL_CRASH;
  unsigned offers = 0;
  CU_ASSERT(entries_offer(source, take_with_caller, &offers));
  CU_ASSERT_EQUAL(offers, 3);
}

UNIT_MAIN(UNIT_CASE(c_keeps_what_attributes_pragmas_and_assembly_name),
          UNIT_CASE(an_error_elsewhere_does_no_harm),
          UNIT_CASE(an_inline_function_is_defined_only_outside_the_project),
          UNIT_CASE(cplusplus_keeps_virtuals_and_dependent_names),
          UNIT_CASE(symbols_lead_to_definitions), UNIT_CASE(bodies_and_initializers_can_go),
          UNIT_CASE(merging_shares_headers_and_parts_statics),
          UNIT_CASE(a_function_without_input_runs_in_each_form),
          UNIT_CASE(a_crash_gets_the_function_and_then_its_callers))
