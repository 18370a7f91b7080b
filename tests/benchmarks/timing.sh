# shellcheck shell=sh
# What the benchmarks of whole searches share. Source it after tests/system/harness.sh.

# cpu_of FILE COMMAND...: adds a line to FILE with the user and system seconds of the command and of
# all its children.
cpu_of() {
  cpu_file=$1
  shift
  /usr/bin/time -q -a -o "$cpu_file" -f '%U %S' "$@"
}

# daemon_cpu: the same two figures for the case's daemon.
daemon_cpu() {
  awk -v hertz="$(getconf CLK_TCK)" '{ print $14 / hertz, $15 / hertz }' "/proc/$DAEMON_PID/stat"
}

# total FILE...: the sum of all their numbers.
total() {
  awk '{ for (i = 1; i <= NF; i++) sum += $i } END { printf "%.2f\n", sum }' "$@"
}

# in_own_folder CASE: runs one as the harness does, but with its output shown.
in_own_folder() {
  CASE_DIR=$(mktemp -d "${TMPDIR:-/tmp}/bisect-benchmark.XXXXXX")
  (run_case "$1")
  case_status=$?
  if [ -n "${KEEP-}" ]; then echo "kept $CASE_DIR" >&2; else rm -rf "$CASE_DIR"; fi
  [ "$case_status" -eq 0 ] || exit "$case_status"
}
