/* Which programs are whose, and what each family makes of their command lines. */
#include "client/compiler/rustc/command_line.h"
#include "client/compiler/family.h"
#include "tests/unit/unit.h"

static command *parse(const char *line) {
  g_auto(GStrv) argv = g_strsplit(line, " ", -1);
  return family_read_command(family_of_tool(tool_named(argv[0])), argv);
}

static void expect_command(const char *line, command_kind kind, const char *source,
                           const char *output) {
  g_autoptr(command) parsed = parse(line);
  CU_ASSERT_EQUAL(parsed->kind, kind);
  CU_ASSERT_EQUAL(g_strcmp0(parsed->source, source), 0);
  CU_ASSERT_EQUAL(g_strcmp0(parsed->output, output), 0);
}

static void expect_words(const GPtrArray *arguments, const char *expected) {
  g_autofree char *line = g_strjoinv(" ", (char **)arguments->pdata);
  CU_ASSERT_STRING_EQUAL(line, expected);
}

static void a_target_and_a_version_do_not_hide_a_tool(void) {
  CU_ASSERT_STRING_EQUAL(tool_named("x86_64-linux-gnu-g++-12").name, "g++");
  CU_ASSERT_STRING_EQUAL(tool_named("opt-19").name, "opt");
  CU_ASSERT_EQUAL(tool_named("aarch64-linux-gnu-ld.bfd").kind, TOOL_LINKER);
  CU_ASSERT_EQUAL(tool_named("llvm-ar-16").kind, TOOL_ARCHIVER);
}

static void a_name_that_only_resembles_a_tool_is_none(void) {
  CU_ASSERT_EQUAL(tool_named("wasm-opt").kind, TOOL_NONE);
  CU_ASSERT_EQUAL(tool_named("clang-format-19").kind, TOOL_NONE);
  CU_ASSERT_EQUAL(tool_named("gcc2").kind, TOOL_NONE);
  CU_ASSERT_EQUAL(tool_named("").kind, TOOL_NONE);
}

static void a_program_and_its_name_in_results_lead_to_one_family(void) {
  static const char *const pairs[][2] = {{"clang++-19", "clang 19.1.7"},
                                         {"llc", "lld 16.0.6"},
                                         {"opt", "LLVM 14.0.6"},
                                         {"gfortran", "gcc 12.2.0"},
                                         {"rustc", "rustc 1.85.0"}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
    const compiler_family *family = family_of_tool(tool_named(pairs[i][0]));
    CU_ASSERT_PTR_NOT_NULL(family);
    CU_ASSERT_PTR_EQUAL(family_of_compiler(bytes_of(pairs[i][1])), family);
  }
  CU_ASSERT_PTR_NULL(family_of_compiler(bytes_of("gccgo 12.2.0")));
  CU_ASSERT_PTR_NULL(family_of_compiler(bytes_of("")));
  CU_ASSERT_PTR_NULL(family_of_tool(tool_named("ld.lld")));
}

static void every_family_has_the_operations_that_go_together(void) {
  for (const compiler_family *const *each = compiler_families; *each; each++) {
    const compiler_family *family = *each;
    CU_ASSERT(family->compiler_names && family->examine);
    CU_ASSERT(!family->probe_flags || family->run_with_flags || family->run_tool);
    CU_ASSERT_EQUAL(!family->is_driver, !family->run_tool);
    CU_ASSERT_EQUAL(!family->runs_front_ends, !family->expose_front_ends);
  }
}

static void only_cc_like_programs_are_drivers(void) {
  CU_ASSERT(family_tool_is_driver(tool_named("clang++")));
  CU_ASSERT(family_tool_is_driver(tool_named("gcc")));
  CU_ASSERT_FALSE(family_tool_is_driver(tool_named("llc")));
  CU_ASSERT_FALSE(family_tool_is_driver(tool_named("rustc")));
  CU_ASSERT_FALSE(family_tool_is_driver(tool_named("ld")));
}

static void a_compile_has_its_source_and_output(void) {
  expect_command("gcc -O2 -c src/a.c -o out/a.o", COMMAND_COMPILE, "src/a.c", "out/a.o");
  expect_command("gcc -c src/a.c -oout/a.o", COMMAND_COMPILE, "src/a.c", "out/a.o");
  expect_command("clang -c src/a.cc", COMMAND_COMPILE, "src/a.cc", "a.o");
  expect_command("clang -S -emit-llvm a.c", COMMAND_COMPILE, "a.c", "a.ll");
  expect_command("gcc -c -x c notes.txt", COMMAND_COMPILE, "notes.txt", "notes.o");
  expect_command("clang -cc1 -emit-obj -o a.o -x c a.c", COMMAND_COMPILE, "a.c", "a.o");
}

static void other_commands_are_told_apart(void) {
  expect_command("gcc a.c", COMMAND_COMPOUND, "a.c", "a.out");
  expect_command("clang a.c b.c -o both", COMMAND_COMPOUND, "a.c", "both");
  expect_command("gcc -c start.S", COMMAND_ASSEMBLE, "start.S", "start.o");
  expect_command("gcc a.o b.o -o both", COMMAND_OTHER, NULL, NULL);
  expect_command("gcc -E a.c", COMMAND_OTHER, "a.c", NULL);
  expect_command("clang --driver-mode=cpp a.c", COMMAND_OTHER, "a.c", NULL);
}

static void an_options_value_is_no_source(void) {
  expect_command("gcc -c -include first.c a.c", COMMAND_COMPILE, "a.c", "a.o");
  expect_command("clang -c -Xclang b.c a.c", COMMAND_COMPILE, "a.c", "a.o");
  expect_command("unknown-cc -c -I b.c a.c", COMMAND_COMPILE, "a.c", "a.o");
}

static void each_dialect_keeps_its_own_rules(void) {
  expect_command("gcc --compi a.c --output b.o", COMMAND_COMPILE, "a.c", "b.o");
  expect_command("gcc -xlto -c a.o", COMMAND_LINK_STAGE, "a.o", NULL);
  expect_command("clang -c a.bc", COMMAND_COMPILE, "a.bc", "a.o");
  expect_command("gcc -c a.bc", COMMAND_OTHER, NULL, NULL);
  expect_command("clang -c -o a.o -- -odd.c", COMMAND_COMPILE, "./-odd.c", "a.o");
  expect_command("clang --driver-mode=cl /c /Foout/ a.c", COMMAND_COMPILE, "a.c", "out/a.obj");
}

static void a_dependency_file_is_found_however_it_is_asked_for(void) {
  static const char *const cases[][2] = {{"gcc -c a.c -o out/a.o -MD", "out/a.d"},
                                         {"gcc -c a.c -MMD -MF deps/a", "deps/a"},
                                         {"gcc -c a.c -Wp,-MMD,.a.o.d", ".a.o.d"},
                                         {"clang -c a.c -MF unused", NULL}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(command) parsed = parse(cases[i][0]);
    CU_ASSERT_EQUAL(g_strcmp0(parsed->dependency_file, cases[i][1]), 0);
  }
}

static void arguments_are_chosen_by_role(void) {
  g_autoptr(command) parsed = parse("gcc -O2 -I include -MD a.c b.o -lm -o program");
  g_autoptr(GPtrArray) flags = command_select(parsed, ROLE_FLAG);
  g_autoptr(GPtrArray) rest = command_select(parsed, ROLE_LINK | ROLE_OUTPUT);
  expect_words(flags, "gcc -O2 -I include");
  expect_words(rest, "gcc b.o -lm -o program");
}

static void expect_planned(const char *line, const char *expected) {
  g_autoptr(command) parsed = parse(line);
  g_autoptr(GPtrArray) arguments = arguments_copy((char **)parsed->arguments->pdata);
  Tree__Compiler compiler = TREE__COMPILER__INIT;
  compiler.adapter = bytes_of("x.so");
  family_of_tool(tool_named(arguments->pdata[0]))->apply_plan(parsed, arguments, &compiler);
  expect_words(arguments, expected);
}

static void a_plan_is_applied_in_each_dialects_spelling(void) {
  expect_planned("gcc -c a.c", "gcc -fplugin=x.so -pass-exit-codes -c a.c");
  expect_planned("clang -cc1 -emit-obj a.c", "clang -cc1 -fpass-plugin=x.so -emit-obj a.c");
  expect_planned("clang -c a.c", "clang --start-no-unused-arguments -fpass-plugin=x.so "
                                 "-fno-crash-diagnostics --end-no-unused-arguments -c a.c");
  expect_planned("clang --driver-mode=cl a.c",
                 "clang --start-no-unused-arguments /clang:-fpass-plugin=x.so "
                 "-fno-crash-diagnostics --end-no-unused-arguments --driver-mode=cl a.c");
}

static void a_link_names_its_output_files_and_libraries(void) {
  g_auto(GStrv) argv = g_strsplit("ld a.o -L lib --library=m -lz --output out b.a", " ", -1);
  g_autoptr(link_line) line = link_line_parse(argv);
  CU_ASSERT_STRING_EQUAL(line->output, "out");
  CU_ASSERT_FATAL(line->files->len == 2 && line->folders->len == 1 && line->libraries->len == 2);
  CU_ASSERT_STRING_EQUAL(line->files->pdata[1], "b.a");
  CU_ASSERT_STRING_EQUAL(line->folders->pdata[0], "lib");
  CU_ASSERT_STRING_EQUAL(line->libraries->pdata[0], "m");
}

static void rustc_names_what_it_emits_after_the_crate(void) {
  g_auto(GStrv) argv = g_strsplit("rustc --crate-name ledger src/lib.rs --emit=dep-info,link -C "
                                  "extra-filename=-1f -Clto=thin --out-dir deps",
                                  " ", -1);
  g_autoptr(rust_command) crate = rust_command_parse(argv);
  g_autofree char *rule = rust_command_emitted(crate, "dep-info", ".d");
  CU_ASSERT_STRING_EQUAL(crate->base->source, "src/lib.rs");
  CU_ASSERT_STRING_EQUAL(rule, "deps/ledger-1f.d");
  CU_ASSERT(crate->link_time_optimized);
  CU_ASSERT_FALSE(crate->asks_a_question);
}

UNIT_MAIN(UNIT_CASE(a_target_and_a_version_do_not_hide_a_tool),
          UNIT_CASE(a_name_that_only_resembles_a_tool_is_none),
          UNIT_CASE(a_program_and_its_name_in_results_lead_to_one_family),
          UNIT_CASE(every_family_has_the_operations_that_go_together),
          UNIT_CASE(only_cc_like_programs_are_drivers),
          UNIT_CASE(a_compile_has_its_source_and_output), UNIT_CASE(other_commands_are_told_apart),
          UNIT_CASE(an_options_value_is_no_source), UNIT_CASE(each_dialect_keeps_its_own_rules),
          UNIT_CASE(a_dependency_file_is_found_however_it_is_asked_for),
          UNIT_CASE(arguments_are_chosen_by_role),
          UNIT_CASE(a_plan_is_applied_in_each_dialects_spelling),
          UNIT_CASE(a_link_names_its_output_files_and_libraries),
          UNIT_CASE(rustc_names_what_it_emits_after_the_crate))
