# shellcheck shell=sh
# Small projects with a real compiler bug in them, and searches of those. Source it after harness.sh.

# add_filler FILE: a correct source file that checks itself before main runs.
add_filler() {
  filler=$(basename "$1" .c | tr -c 'a-z0-9\n' _)
  cat >"$1" <<END
void abort(void);
static volatile int count_$filler = 10;
__attribute__((constructor)) static void check_$filler(void) {
  int sum = 0;
  for (int i = count_$filler; i > 0; i--)
    sum += i;
  if (sum != 55)
    abort();
}
END
}

# make_sources BUG COUNT: src/measure.c is the bug, with half of COUNT fillers on either side.
make_sources() {
  mkdir -p src
  cp "$1" src/measure.c
  made=0
  while [ $((made += 2)) -le "$2" ]; do
    add_filler "src/a$made.c"
    add_filler "src/z$made.c"
  done
}

# write_makefile COMPILER FLAGS: it builds ./program from all of src/.
write_makefile() {
  cat >Makefile <<END
CC = $1
CFLAGS = $2
OBJECTS = \$(patsubst %.c,%.o,\$(wildcard src/*.c))
program: \$(OBJECTS)
	\$(CC) \$(CFLAGS) \$(LDFLAGS) \$(OBJECTS) \$(LDLIBS) -o \$@
clean:
	rm -f program \$(OBJECTS)
END
}

# make_project COMPILER FLAGS BUG COUNT: those sources and that Makefile.
make_project() {
  make_sources "$3" "$4"
  write_makefile "$1" "$2"
}

# start_project COMPILER FLAGS BUG COUNT: the same with a daemon, if all that it needs is here.
start_project() {
  case $1 in
  clang-*) need_clang "${1#clang-}" ;;
  *) need_gcc ;;
  esac
  need make jq
  start_daemon
  make_project "$@"
}

# small_project: clang 19's SLP bug among two other files.
small_project() {
  start_project clang-19 -O2 "$SLP_BUG" 2
}

# add_dated_source: for small_project, a file that every make writes anew and compiles.
add_dated_source() {
  cat >>Makefile <<'END'
LDLIBS = version.o
program: version.o
version.c: always
	echo "long version(int n) { long s = 0; while (n--) s += 1$$(date +%N); return s; }" >$@
always:
END
}

# run_search STATUS OPTION...: `bisectctl run`, with its JSON kept for `result`. It stops at the
# culprit, unless the test has set WITH_DIAGNOSIS.
run_search() {
  search_status=$1
  shift
  [ -n "${WITH_DIAGNOSIS-}" ] || set -- --no-diagnosis "$@"
  expect_status "$search_status" bisectctl run --json "$CASE_DIR/result.json" "$@"
}

# briefly SEARCH ARGUMENT...: has run_search or search_make look among few steps, in a case that is
# about the build and not the search. It is for SLP_BUG, or SQUARING_BUG if FUNCTION says so. The
# second pass comes late, so code still changes with the plan and a stale object shows.
briefly() {
  case ${FUNCTION-} in
  square_often) "$@" --only vect --only peephole2 ;;
  *) "$@" --only slp-vectorizer --only x86-isel ;;
  esac
}

# search_make STATUS [OPTION...]: the same for make_project's projects.
search_make() {
  search_status=$1
  shift
  run_search "$search_status" --clean 'make clean' --build 'make -j4' --test ./program "$@"
}

# expect_culprit PASS FUNCTION SOURCE [STOCK-LIMIT]
expect_culprit() {
  expect_equal "$(result '[.status, (.culprits[] | .pass, .function, .source)] | join("|")')" \
    "found|$1|$2|$3" "the culprit"
  [ -z "${4-}" ] || expect_equal "$(result '.culprits[0].stock_limit')" "$4" "the stock limit"
}

# expect_slp [SOURCE]
expect_slp() {
  expect_culprit SLPVectorizerPass measure "${1:-src/measure.c}"
}

expect_nothing_left_out() {
  expect_equal "$(result '.left_out | tostring')" '[]' 'what was left out'
}

# expect_no_culprit STATUS MESSAGE-REGEX
expect_no_culprit() {
  expect_equal "$(result '[.status, (.culprits | length)] | join(" ")')" "$1 0" "the status"
  cat "$OUT" "$ERR" >"$CASE_DIR/both"
  expect_match "$CASE_DIR/both" "$2"
}

# expect_ordinary BUILD CLEAN FILE: the next build gives FILE the bytes that a clean one does.
expect_ordinary() {
  sh -c "$1" >/dev/null
  cp "$3" "$CASE_DIR/mended"
  sh -c "$2 && $1" >/dev/null
  cmp "$3" "$CASE_DIR/mended" || fail "$3 was left with skipped steps"
}

# project_for COMPILER: a bug of that compiler's among two other files. Sets FUNCTION.
project_for() {
  case $1 in
  gcc-12) start_project gcc-12 -O3 "$SQUARING_BUG" 2 && FUNCTION=square_often ;;
  clang-22) start_project clang-22 -O2 "$PMULH_BUG" 2 && FUNCTION=build_ramp ;;
  *) small_project && FUNCTION=measure ;;
  esac
}

# expect_the_bug: that of project_for, with nothing left out.
expect_the_bug() {
  expect_equal "$(result '[.status, (.culprits[] | .function, .source)] | join("|")')" \
    "found|$FUNCTION|src/measure.c" "the culprit"
  expect_nothing_left_out
}
