#include "client/compiler/baseline.h"

#include <sys/stat.h>

#include "client/compiler/stock_flags.h"
#include "tests/unit/unit.h"

static char *without(const char *text, const char *part) {
  g_auto(GStrv) pieces = g_strsplit(text, part, -1);
  return g_strjoinv("", pieces);
}

/* `installed` are the names of the good compiler's programs, and `compiler` begins with one of
 * them. Returns the baseline's form of `line`, or the error, without their folder. */
static char *spell(const char *installed, const char *compiler, const char *line) {
  g_autofree char *folder = g_dir_make_tmp("bisect-unit.XXXXXX", NULL);
  g_autofree char *prefix = g_strconcat(folder, "/", NULL);
  g_auto(GStrv) names = flags_split(installed);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_strconcat(prefix, *name, NULL);
    CU_ASSERT(g_file_set_contents(path, "", 0, NULL) && chmod(path, 0700) == 0);
  }
  AUTO_MESSAGE Tree__Baseline *baseline = message_new(&tree__baseline__descriptor);
  g_auto(GStrv) words = flags_split(compiler);
  for (char **word = words; *word; word++) {
    bool is_program = g_strv_contains((const char *const *)names, *word);
    MESSAGE_APPEND(baseline, compiler, bytes_printf("%s%s", is_program ? prefix : "", *word));
  }
  MESSAGE_APPEND(baseline, flags, bytes_printf("-O1"));
  g_auto(GStrv) argv = flags_split(line);
  g_autoptr(GPtrArray) arguments = arguments_copy(argv);
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) spelled = baseline_spell(baseline, argv[0], arguments, &error);
  folder_remove(folder);
  g_autofree char *text = spelled ? arguments_quote(spelled) : g_strdup(error->message);
  return without(text, prefix);
}

static bool spells(const char *installed, const char *compiler, const char *line,
                   const char *expected) {
  g_autofree char *actual = spell(installed, compiler, line);
  return g_pattern_match_simple(expected, actual);
}

static void a_driver_keeps_its_target_and_version(void) {
  const char *gcc = "arm-linux-gcc-0 arm-linux-g++-0 arm-linux-gfortran-0";
  CU_ASSERT(spells(gcc, "arm-linux-gcc-0", "c++ -c a.c", "arm-linux-g++-0 -c a.c -O1"));
  CU_ASSERT(spells(gcc, "arm-linux-g++-0", "cc a.o", "arm-linux-gcc-0 a.o -O1"));
  CU_ASSERT(spells(gcc, "arm-linux-gcc-0", "gfortran a.o", "arm-linux-gfortran-0 a.o -O1"));
  CU_ASSERT(spells("icx icpx", "icx", "clang++-19 a.o", "icpx a.o -O1"));
}

static void a_source_may_need_another_driver_than_the_build_named(void) {
  CU_ASSERT(spells("clang flang", "clang", "gcc -c a.F90", "flang -c a.F90 -O1"));
  CU_ASSERT(spells("clang flang", "flang", "gfortran -c a.c", "clang -c a.c -O1"));
}

static void a_compiler_may_be_several_words(void) {
  CU_ASSERT(spells("ccache gcc g++", "ccache gcc -m32", "g++ a.o", "ccache g++ -m32 a.o -O1"));
  CU_ASSERT(spells("zig", "zig cc", "g++ a.o", "zig c++ a.o -O1"));
  CU_ASSERT(spells("clang", "clang", "g++ a.o", "clang --driver-mode=g++ a.o -O1"));
  CU_ASSERT(spells("old.sh", "old.sh", "g++ a.o", "old.sh a.o -O1"));
}

static void a_driver_with_no_version_is_not_taken_from_the_path(void) {
  CU_ASSERT(spells("gcc", "gcc", "g++ a.o", "* no C++ driver: looked for g++. *"));
  CU_ASSERT(spells("zig", "zig cc", "gfortran a.o", "* no Fortran driver. *"));
}

static void another_compiler_gets_no_options_about_messages(void) {
  CU_ASSERT(spells("gcc", "gcc",
                   "clang -c -Wcomma -Werror -Wno-error=x -Wl,-z,now -fcolor-diagnostics a.c",
                   "gcc -c -Wno-x -Wl,-z,now a.c -O1"));
}

UNIT_MAIN(UNIT_CASE(a_driver_keeps_its_target_and_version),
          UNIT_CASE(a_source_may_need_another_driver_than_the_build_named),
          UNIT_CASE(a_compiler_may_be_several_words),
          UNIT_CASE(a_driver_with_no_version_is_not_taken_from_the_path),
          UNIT_CASE(another_compiler_gets_no_options_about_messages))
