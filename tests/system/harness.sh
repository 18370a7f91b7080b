# shellcheck shell=sh
# The harness for system tests. A test sources this, defines one function for each behaviour, and
# ends with `run_cases NAME...`. Each case runs under `set -e` in a folder of its own, with its own
# state folder. To run some by hand:
#
#     BUILD_DIR=$PWD/build tests/system/NAME.test [CASE...]      KEEP=1 keeps their folders

: "${BUILD_DIR:?set it to the build folder}"
SOURCE_DIR=$(cd "$(dirname "$0")/../.." && pwd)
MISCOMPILES=$SOURCE_DIR/tests/miscompiles
FIXTURES=$SOURCE_DIR/tests/system/llvm
PATH=$BUILD_DIR:$BUILD_DIR/tests/system:$PATH
export SOURCE_DIR MISCOMPILES FIXTURES
unset MAKEFLAGS MAKELEVEL MFLAGS CC CXX CFLAGS CXXFLAGS LDFLAGS BISECT_TRIAL_FILE BISECT_TRIAL
unset BISECT_WAY BISECT_JOB BISECT_SOURCE BISECT_COMPILER BISECT_VERBOSE BISECT_CONFIG BISECT_RETRY_SECONDS
# Looking up the symbols of a stack dump is slow.
export LLVM_DISABLE_SYMBOLIZATION=1

export LSR_BUG="$MISCOMPILES/clang14-lsr-exit-count-divide.c"
export REDUCTION_BUG="$MISCOMPILES/clang16-vectorizer-reduction-store-order.c"
export SLP_BUG="$MISCOMPILES/clang19-slp-narrowed-unsigned-to-double.c"
export HANG_BUG="$MISCOMPILES/clang19-hang-branch-folder-asm-goto.c"
export PMULH_BUG="$MISCOMPILES/clang22-isel-pmulh-shift-loop.c"
export SQUARING_BUG="$MISCOMPILES/gcc12-vectorizer-squaring-reduction.c"
export BITFIELD_BUG="$MISCOMPILES/gcc12-modref-merged-bitfield-store.c"

# How a program that a case compiles links with the libbisect of the build tree.
export LINK_LIBBISECT="-L$BUILD_DIR/.libs -Wl,-rpath,$BUILD_DIR/.libs -lbisect"

chosen_cases=$*

fail() {
  printf 'FAILED: %s\n' "$*" >&2
  exit 1
}

# Something that the case needs is absent. Users see a skip, and CI a failure.
absent() {
  [ -z "${CI-}" ] || fail "$*"
  printf '%s' "$*" >"$CASE_DIR/skipped"
  exit 0
}

# need PROGRAM...
need() {
  for program; do
    command -v "$program" >/dev/null || absent "$program is not installed"
  done
}

# need_clang MAJOR: the compiler and its adapter.
need_clang() {
  need "clang-$1"
  [ -e "$BUILD_DIR/.libs/llvm-$1.so" ] || absent "no adapter was built for LLVM $1"
}

# need_gcc: GCC 12 and its adapter.
need_gcc() {
  need gcc-12 g++-12
  [ -e "$BUILD_DIR/.libs/gcc-12.so" ] || absent "no adapter was built for GCC 12"
}

# need_rustc: the compiler and its adapter. Sets RUSTC_LLVM to the major version.
need_rustc() {
  need rustc
  RUSTC_LLVM=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
  [ -e "$BUILD_DIR/.libs/llvm-$RUSTC_LLVM.so" ] || absent "no adapter was built for LLVM $RUSTC_LLVM"
}

# need_grpcio: Python's stock gRPC client.
need_grpcio() {
  need protoc
  /usr/bin/python3 -c 'import grpc, google.protobuf' ||
    absent "python3-grpcio or python3-protobuf is not installed"
}

# copy_example NAME: into the current folder. The sources are read-only under `make distcheck`.
copy_example() {
  cp -R "$SOURCE_DIR/examples/$1/." .
  chmod -R u+w .
}

# result FILTER: of the JSON that the case had bisectctl write to $CASE_DIR/result.json.
result() {
  jq -r "$1" "$CASE_DIR/result.json"
}

# expect_equal ACTUAL EXPECTED [WHAT]
expect_equal() {
  [ "$1" = "$2" ] || fail "${3:-value}: got '$1', expected '$2'"
}

# expect_match FILE EXTENDED-REGEX
expect_match() {
  grep -Eaq -- "$2" "$1" || fail "no /$2/ in $1: $(tail -n 30 "$1")"
}

# expect_no_match FILE EXTENDED-REGEX
expect_no_match() {
  [ -e "$1" ] || fail "there is no $1"
  if grep -Ea -- "$2" "$1"; then fail "/$2/ is in $1"; fi
}

# expect_status STATUS COMMAND...: leaves the output in $OUT and $ERR.
expect_status() {
  expected_status=$1
  shift
  actual_status=0
  "$@" >"$OUT" 2>"$ERR" || actual_status=$?
  [ "$actual_status" = "$expected_status" ] ||
    fail "status $actual_status, not $expected_status, from $*: $(tail -n 60 "$ERR" "$OUT")"
}

# wait_for COMMAND...: until it succeeds, for a minute at most.
wait_for() {
  tries=0
  until "$@"; do
    [ $((tries += 1)) -lt 1200 ] || fail "waited in vain for: $*"
    sleep 0.05
  done
}

# gone PID
gone() {
  [ ! -e "/proc/$1" ] || grep -qs '^State:.*Z' "/proc/$1/status"
}

# end_with_case PID: the case started this process, and it must not outlive the case.
end_with_case() {
  case_pids="$case_pids $1"
}

# start_daemon [OPTION...]: on the case's own socket and state. Sets DAEMON_PID.
start_daemon() {
  : >"$CASE_DIR/daemon.log"
  bisectd --listen "$BISECT_SERVER" --state-dir "$CASE_DIR/daemon" "$@" 2>>"$CASE_DIR/daemon.log" &
  DAEMON_PID=$!
  end_with_case "$DAEMON_PID"
  wait_for grep -q 'listening on' "$CASE_DIR/daemon.log"
}

# stop_daemon [SIGNAL]
stop_daemon() {
  kill -s "${1:-TERM}" "$DAEMON_PID"
  wait "$DAEMON_PID" || :
  case_pids=$(printf '%s ' "$case_pids" | sed "s/ $DAEMON_PID / /")
}

end_case() {
  for pid in $case_pids; do
    kill -s TERM -- "$pid" 2>/dev/null || :
  done
  wait
}

run_case() {
  set -eu
  case_pids=
  trap end_case EXIT
  OUT=$CASE_DIR/stdout
  ERR=$CASE_DIR/stderr
  export BISECT_SERVER="unix:$CASE_DIR/socket" XDG_STATE_HOME="$CASE_DIR/state"
  export XDG_CONFIG_HOME="$CASE_DIR/config" XDG_CACHE_HOME="$CASE_DIR/cache"
  mkdir "$CASE_DIR/work"
  cd "$CASE_DIR/work"
  # A case may carry arguments: "sweeps_limits 19".
  # shellcheck disable=SC2086
  $1
}

run_cases() {
  count=0
  failures=0
  for name; do
    case " ${chosen_cases:-${name%% *}} " in
    *" ${name%% *} "*) ;;
    *) continue ;;
    esac
    count=$((count + 1))
    CASE_DIR=$(mktemp -d "${TMPDIR:-/tmp}/bisect-test.XXXXXX")
    # Not within `if`, where the shell would ignore set -e.
    (run_case "$name") >"$CASE_DIR/log" 2>&1 </dev/null
    case_status=$?
    if [ "$case_status" -ne 0 ]; then
      failures=$((failures + 1))
      sed 's/^/# /' "$CASE_DIR/log"
      echo "not ok $count - $name"
    elif [ -e "$CASE_DIR/skipped" ]; then
      echo "ok $count - $name # SKIP $(cat "$CASE_DIR/skipped")"
    else
      echo "ok $count - $name"
    fi
    if [ -n "${KEEP-}" ]; then echo "# kept $CASE_DIR"; else rm -rf "$CASE_DIR"; fi
  done
  echo "1..$count"
  [ "$count" -gt 0 ] || fail "there is no case named $chosen_cases"
  [ "$failures" -eq 0 ]
}
