#include "client/checks/checks.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/checks/log.h"
#include "lib/common/protocol.h"
#include "tests/unit/unit.h"

#define SAME_PROMISE(name) ((int)LOG_##name == (int)BISECT__V1__PROMISE__PROMISE_##name)
G_STATIC_ASSERT(SAME_PROMISE(ALIASING) && SAME_PROMISE(RESTRICT) && SAME_PROMISE(LIFETIME) &&
                SAME_PROMISE(INITIALIZED) && SAME_PROMISE(SETJMP) && SAME_PROMISE(ASM) &&
                SAME_PROMISE(EFFECTS) && SAME_PROMISE(NO_RACE));

#define HERE "key\tf\ta.c\t" G_STRINGIFY(__LINE__)

static int real_stderr;

/* The object has not been given a path, so it logs to stderr. */
static void capture(void) {
  real_stderr = dup(STDERR_FILENO);
  int file = memfd_create("log", 0);
  dup2(file, STDERR_FILENO);
  close(file);
}

static char *captured(void) {
  char *text = NULL;
  g_file_get_contents("/proc/self/fd/2", &text, NULL, NULL);
  dup2(real_stderr, STDERR_FILENO);
  close(real_stderr);
  return text;
}

/* `pattern` is a glob for one line, or empty for none. */
static void expect_log(const char *pattern) {
  g_autofree char *text = captured();
  bool matches = g_pattern_match_simple(pattern, text) && strchr(text, '\n') == strrchr(text, '\n');
  if (!matches)
    g_printerr("The log is: %s\n", text);
  CU_ASSERT(matches);
}

static void a_sighting_is_logged_once(void) {
  capture();
  errno = EDOM;
  bisect_check(0, 3, 0, HERE, "unseen");
  for (int i = 0; i < 3; i++)
    bisect_check_values(1, 2, "key\tf\tonce.c\t7", "%d + %u\n", -5, -1);
  CU_ASSERT_EQUAL(errno, EDOM);
  expect_log("2\t0\tkey\tf\tonce.c\t7\t\t\t\t\t-5 + 18446744073709551615 \n");
}

static void a_load_of_another_type_is_seen(void) {
  static int cell;
  capture();
  bisect_check_store(&cell, sizeof cell, "pair@0>long long", "key\tg\tb.c\t1");
  bisect_check_load(&cell, sizeof cell, "long long", 1, HERE);
  bisect_check_load(&cell, sizeof cell, "outer@8>pair@0>long long", 1, HERE);
  bisect_check_load(&cell, 1, NULL, 1, HERE);
  bisect_check_load(&cell, sizeof cell, "long", 1, HERE);
  expect_log("1\t0\t*\tkey\tg\tb.c\t1\t*as pair@0>long long is read as long\n");
}

static void a_type_ends_with_a_copy_an_allocation_or_an_unchecked_write(void) {
  static int cells[4];
  capture();
  bisect_check_store(cells, sizeof cells, "int", HERE);
  bisect_check_copy(&cells[0], &cells[3], sizeof *cells, HERE);
  bisect_check_allocated(&cells[1], sizeof *cells);
  cells[2] = 1;
  for (int i = 0; i < 3; i++)
    bisect_check_load(&cells[i], sizeof *cells, "float", 1, HERE);
  expect_log("");
}

static void an_unwritten_local_is_seen_through_a_copy(void) {
  int local[2], copy[2];
  capture();
  bisect_check_local_begins(local, sizeof local, "key\tf\tdeclared.c\t2");
  local[0] = 1;
  memcpy(copy, local, sizeof copy);
  bisect_check_copy(copy, local, sizeof copy, HERE);
  bisect_check_load(&copy[0], sizeof *copy, "int", 1, HERE);
  bisect_check_load(&copy[1], sizeof *copy, "int", 0, HERE);
  bisect_check_load(&copy[1], sizeof *copy, "int", 1, HERE);
  expect_log("9\t0\t*declared.c\t2\t*");
}

static void a_byte_that_libc_wrote_may_equal_the_pattern(void) {
  char buffer[8];
  capture();
  bisect_check_local_begins(buffer, sizeof buffer, HERE);
  memset(buffer, buffer[3], sizeof buffer);
  bisect_check_load(&buffer[3], 1, NULL, 1, HERE);
  expect_log("");
}

static void a_dead_local_is_seen_until_its_function_returns(void) {
  long pair[2] = {0};
  bisect_check_local_ends(&pair[1], sizeof *pair, HERE);
  capture();
  bisect_check_load(&pair[1], sizeof *pair, "long", 0, HERE);
  expect_log("5\t*is read after*");
  capture();
  pair[1] = 5;
  bisect_check_store(&pair[1], sizeof *pair, "long", HERE);
  expect_log("5\t*is written after*");
  capture();
  bisect_check_local_freed(pair, sizeof *pair);
  bisect_check_passed(&pair[1], HERE);
  expect_log("5\t*is passed after*");
  capture();
  bisect_check_local_begins(pair, sizeof *pair, HERE);
  bisect_check_passed(&pair[1], HERE);
  bisect_check_local_freed(pair, sizeof pair);
  bisect_check_load(&pair[1], sizeof *pair, "long", 1, HERE);
  expect_log("");
}

static jmp_buf landing;
static uintptr_t abandoned;

static G_GNUC_NO_INLINE void leave_by_longjmp(void) {
  char local[8192] = {0};
  abandoned = (uintptr_t)local;
  bisect_check_local_ends(local, sizeof local, HERE);
  bisect_check_effects_enter(__builtin_frame_address(0), CHECK_WRITE, HERE, "pure");
  longjmp(landing, 1);
}

static void longjmp_leaves_nothing_behind(void) {
  static int global;
  capture();
  if (!setjmp(landing))
    leave_by_longjmp();
  bisect_check_store((void *)abandoned, 4, "int", HERE);
  bisect_check_effects_access(&global, sizeof global, CHECK_WRITE, HERE);
  expect_log("");
}

static void a_local_that_changed_after_setjmp_is_seen(void) {
  int locals[2] = {1, 1}, saved[2];
  capture();
  bisect_check_setjmp(0, locals, saved, sizeof locals, HERE);
  locals[1] = 2;
  bisect_check_setjmp(1, locals, saved, sizeof locals, HERE);
  bisect_check_load(&locals[0], sizeof *locals, "int", 1, HERE);
  bisect_check_load(&locals[1], sizeof *locals, "int", 1, HERE);
  bisect_check_store(&locals[1], sizeof *locals, "int", HERE);
  bisect_check_load(&locals[1], sizeof *locals, "int", 1, HERE);
  expect_log("10\t*");
}

static void restrict_needs_a_write_to_the_same_bytes_in_one_run(void) {
  static _Alignas(8) int cells[2];
  capture();
  void *earlier = bisect_check_restrict_enter();
  bisect_check_restrict_access(earlier, 3, cells, sizeof cells, CHECK_WRITE, HERE);
  void *run = bisect_check_restrict_enter();
  bisect_check_restrict_access(run, 1, &cells[0], sizeof *cells, CHECK_READ, "key\tf\tread.c\t3");
  bisect_check_restrict_access(run, 2, &cells[0], sizeof *cells, CHECK_READ, HERE);
  bisect_check_restrict_access(run, 2, &cells[1], sizeof *cells, CHECK_WRITE, HERE);
  bisect_check_restrict_access(run, 2, &cells[0], sizeof *cells, CHECK_WRITE, HERE);
  expect_log("4\t*read.c\t3\t*");
}

static void assembly_may_be_given_any_pointer(void) {
  static int counter;
  unsigned char saved[CHECK_ASM_BYTES];
  capture();
  bisect_check_asm_before(NULL, saved);
  bisect_check_asm_after(NULL, saved, HERE);
  bisect_check_asm_before(&counter, saved);
  bisect_check_asm_after(&counter, saved, HERE);
  counter++;
  bisect_check_asm_after(&counter, saved, HERE);
  expect_log("11\t*");
}

static void set_handler(int number, void (*handler)(int)) {
  sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

static int handled;

static void handle(int number) {
  bisect_check_effects_access(&handled, sizeof handled, CHECK_WRITE, HERE);
  handled = number;
}

static void effects_leave_out_the_stack_constants_and_handlers(void) {
  static int allowed;
  const int both = CHECK_READ | CHECK_WRITE;
  /* AddressSanitizer would move a named local off the stack. */
  int *local = __builtin_alloca(sizeof *local);
  *local = 0;
  capture();
  set_handler(SIGUSR1, handle);
  bisect_check_effects_enter(__builtin_frame_address(0), both, "lto\tpure\tp.c\t1", "const");
  bisect_check_effects_allow(&allowed, sizeof allowed, CHECK_READ);
  bisect_check_effects_access(local, sizeof *local, both, HERE);
  bisect_check_effects_access("constant", 1, CHECK_READ, HERE);
  bisect_check_effects_access(&allowed, sizeof allowed, CHECK_READ, HERE);
  raise(SIGUSR1);
  bisect_check_effects_access(&allowed, sizeof allowed, CHECK_WRITE, "key\tcallee\tq.c\t9");
  bisect_check_effects_leave(__builtin_frame_address(0));
  bisect_check_effects_access(&handled, sizeof handled, CHECK_READ, HERE);
  expect_log("14\t0\tlto\tpure\tq.c\t9\tlto\tpure\tp.c\t1\tconst\n");
}

enum { CHECKED_FUNCTION = 100, CHECKED_HANDLER };
#define WRITER "key\twriter\tw.c\t1"

/* Expects these sightings of races, apart from those that only say that memory is shared. */
static void expect_races(const char *pattern) {
  g_autofree char *text = captured();
  g_autoptr(GRegex) sharing = g_regex_new("^20\t1\t.*\n", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *races = g_regex_replace_literal(sharing, text, -1, 0, "", 0, NULL);
  capture();
  g_printerr("%s", races);
  expect_log(pattern);
}

static void *write_shared(void *shared) {
  int entered = bisect_check_race_enter(CHECKED_FUNCTION, 0);
  bisect_check_race_access(shared, CHECK_WRITE, WRITER);
  bisect_check_race_leave(entered);
  return NULL;
}

static void write_in_thread(int *shared) {
  g_thread_join(g_thread_new(NULL, write_shared, shared));
}

static void sharing_with_synchronization_is_noted_once_for_each_pipeline(void) {
  static int shared;
  capture();
  bisect_check_race_access(&shared, CHECK_READ, HERE);
  bisect_check_race_call(CHECK_CALLEE_OUTSIDE);
  write_in_thread(&shared);
  bisect_check_race_call(CHECKED_FUNCTION);
  int entered = bisect_check_race_enter(CHECKED_FUNCTION, 0);
  bisect_check_race_access(&shared, CHECK_READ, HERE);
  bisect_check_race_access(&shared, CHECK_WRITE, HERE);
  bisect_check_race_leave(entered);
  expect_log("20\t1\t*\t" WRITER "\t*");
}

static void a_call_of_checked_code_does_not_hide_a_race(void) {
  static int shared;
  capture();
  bisect_check_race_access(&shared, CHECK_READ, HERE);
  write_in_thread(&shared);
  bisect_check_race_call(CHECKED_FUNCTION);
  bisect_check_race_leave(bisect_check_race_enter(CHECKED_FUNCTION, 0));
  bisect_check_race_access(&shared, CHECK_READ, HERE);
  expect_races("20\t0\t*\t" WRITER "\tmemory is read while another thread writes it*");
}

static int plain_counter, volatile_flag, setting;
static sigjmp_buf out_of_handler;

static void handle_with_checks(int number) {
  int entered = bisect_check_race_enter(CHECKED_HANDLER, number);
  bisect_check_race_access(&errno, CHECK_READ, HERE);
  bisect_check_race_access(&setting, CHECK_READ, HERE);
  bisect_check_race_access(&volatile_flag, CHECK_WRITE | CHECK_VOLATILE, HERE);
  if (number == SIGUSR2) {
    bisect_check_race_call(CHECK_CALLEE_OUTSIDE);
    siglongjmp(out_of_handler, 1);
  }
  bisect_check_race_access(&plain_counter, CHECK_READ, HERE);
  bisect_check_race_leave(entered);
}

static void a_handler_races_only_with_the_stretch_that_it_interrupts(void) {
  capture();
  set_handler(SIGUSR1, handle_with_checks);
  set_handler(SIGUSR2, handle_with_checks);
  bisect_check_race_access(&setting, CHECK_WRITE, HERE);
  bisect_check_race_call(CHECK_CALLEE_OUTSIDE);
  if (!sigsetjmp(out_of_handler, 1))
    raise(SIGUSR2);
  bisect_check_race_access(&errno, CHECK_WRITE, HERE);
  bisect_check_race_access(&plain_counter, CHECK_WRITE, WRITER);
  raise(SIGUSR1);
  bisect_check_race_access(&volatile_flag, CHECK_READ | CHECK_VOLATILE, HERE);
  expect_races("20\t0\t*\t" WRITER "\tmemory is read while the interrupted code writes it*");
}

static void *sight_many(void *unused) {
  static char sites[2 * LOG_MAX_LINES][32];
  static int next;
  for (int i; (i = g_atomic_int_add(&next, 1)) < 2 * LOG_MAX_LINES;) {
    g_snprintf(sites[i], sizeof *sites, "key\tf\tmany.c\t%d", i);
    bisect_check(1, 12, CHECK_FLAG_UNCHECKED, sites[i], "sum");
  }
  return unused;
}

static void threads_log_whole_lines_up_to_a_bound(void) {
  capture();
  fcntl(STDERR_FILENO, F_SETFL, O_APPEND);
  GThread *thread = g_thread_new(NULL, sight_many, NULL);
  sight_many(NULL);
  g_thread_join(thread);
  g_autofree char *text = captured();
  g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
  CU_ASSERT_EQUAL_FATAL(g_strv_length(lines), LOG_MAX_LINES + 1);
  for (int i = 0; i < LOG_MAX_LINES; i++)
    CU_ASSERT(g_pattern_match_simple("12\t1\tkey\tf\tmany.c\t*\t\t\t\t\tsum", lines[i]));
}

UNIT_MAIN(UNIT_CASE(a_sighting_is_logged_once), UNIT_CASE(a_load_of_another_type_is_seen),
          UNIT_CASE(a_type_ends_with_a_copy_an_allocation_or_an_unchecked_write),
          UNIT_CASE(an_unwritten_local_is_seen_through_a_copy),
          UNIT_CASE(a_byte_that_libc_wrote_may_equal_the_pattern),
          UNIT_CASE(a_dead_local_is_seen_until_its_function_returns),
          UNIT_CASE(longjmp_leaves_nothing_behind),
          UNIT_CASE(a_local_that_changed_after_setjmp_is_seen),
          UNIT_CASE(restrict_needs_a_write_to_the_same_bytes_in_one_run),
          UNIT_CASE(assembly_may_be_given_any_pointer),
          UNIT_CASE(effects_leave_out_the_stack_constants_and_handlers),
          UNIT_CASE(sharing_with_synchronization_is_noted_once_for_each_pipeline),
          UNIT_CASE(a_call_of_checked_code_does_not_hide_a_race),
          UNIT_CASE(a_handler_races_only_with_the_stretch_that_it_interrupts),
          UNIT_CASE(threads_log_whole_lines_up_to_a_bound))
