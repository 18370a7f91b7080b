#!/bin/sh
# The daemon under load, at the stated sizes and at a tenth of them. The idle row is the baseline.
#
#     make -C build check TESTS= && BUILD_DIR=$PWD/build tests/benchmarks/daemon-load.sh
#
# CPU is the daemon's, the bystander's calls included. "plan" is the slowest time from a build's
# report to the next trial. The last two columns are the waits of another session's writes.
set -eu
: "${BUILD_DIR:?set it to the build folder}"
PATH=$BUILD_DIR:$BUILD_DIR/tests/benchmarks:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

[ $# -gt 0 ] ||
  set -- 'idle 3000' 'open 500' 'open 5000' 'census 10000' 'census 100000' 'detail 200000' 'detail 2000000'
printf '%-7s %8s %7s %9s %8s %8s %8s %8s\n' load size 'CPU s' 'us each' 'peak MB' 'plan ms' 'p99 ms' 'max ms'
for load; do
  rm -rf state
  daemon-load "${load% *}" "${load#* }" 2>log || { cat log >&2; exit 1; }
done
