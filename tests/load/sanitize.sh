#!/bin/sh
# sanitize.sh address|thread FOLDER: builds there with ASan and UBSan, or with TSan, and runs the
# tests of the daemon and libbisect. Any report fails it, also from a process whose end no test sees.
set -eu
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
tests='tests/unit/store tests/system/protocol.test tests/system/access.test tests/system/load.test'
case ${1-} in
address)
  flags='-fsanitize=address,undefined -fno-sanitize-recover=all'
  tests="$tests tests/system/daemon.test tests/system/library.test"
  for unit in channel_reply config gate pipeline trial_file validate; do
    tests="$tests tests/unit/$unit"
  done
  ;;
thread) flags=-fsanitize=thread ;;
*)
  echo "usage: $0 address|thread FOLDER" >&2
  exit 2
  ;;
esac
mkdir -p "$2"
cd "$2"
[ -e Makefile ] ||
  "$source_dir/configure" --without-llvm --without-gcc CFLAGS="-O1 -g $flags" LDFLAGS="$flags"
rm -f report.*
export G_SLICE=always-malloc ASAN_OPTIONS="log_path=$PWD/report" UBSAN_OPTIONS="log_path=$PWD/report"
export TSAN_OPTIONS="log_path=$PWD/report suppressions=$source_dir/tests/load/tsan.supp"
make -j"$(nproc)" check TESTS="$tests"
for report in report.*; do
  [ ! -s "$report" ] || { cat "$report" && exit 1; }
done
