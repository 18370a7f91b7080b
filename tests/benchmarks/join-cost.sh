#!/bin/sh
# The CPU time of a whole process that opens and closes one pipeline: outside a session, which is
# the baseline, over a unix socket, and over mutual TLS.
#
#     make -C build check TESTS= && BUILD_DIR=$PWD/build tests/benchmarks/join-cost.sh
# shellcheck source=tests/system/harness.sh
. "$(dirname "$0")/../system/harness.sh"

PATH=$BUILD_DIR/tests/system:$PATH
RUNS=300

# measure NAME VARIABLE=VALUE...
measure() {
  name=$1
  shift
  # shellcheck disable=SC2016
  env "$@" bash -ec 'TIMEFORMAT="%3U %3S"
    time for ((n = 0; n < $0; n++)); do library-client open a.c close; done' $RUNS 2>cost
  awk -v name="$name" -v runs=$RUNS '{ printf "%-18s %5.2f ms\n", name, ($1 + $2) * 1000 / runs }' \
    cost >&3
}

joining() {
  bisectctl pki init pki
  bisectctl pki issue pki server 127.0.0.1
  bisectctl pki issue pki worker node
  start_daemon --config pki/server-127.0.0.1.conf --listen 127.0.0.1:0
  tcp=$(sed -n 's/.*listening on.*, //p' "$CASE_DIR/daemon.log")
  library-driver create
  trial=$(library-driver start)
  measure 'outside a session' BISECT_TRIAL=
  measure 'unix socket' BISECT_TRIAL="$trial"
  measure 'mutual TLS' BISECT_TRIAL="$trial" BISECT_SERVER="$tcp" BISECT_CONFIG=pki/worker-node.conf
}

run_cases joining 3>&1
