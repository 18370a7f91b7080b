# shellcheck shell=sh
# Checks of the bundle in ../bundle. Source this after harness.sh.

# workaround: the flags that the report recommends.
workaround() {
  sed -n 's/^Workaround: add .\(.*\). to the compile of .*/\1/p' ../bundle/report.md
}

# expect_change KIND: there is code on both sides, and it differs.
expect_change() {
  expect_status 1 cmp -s "../bundle/before.$1" "../bundle/after.$1"
  expect_match ../bundle/step.diff '^[-+][^-+]'
}

# expect_workaround_cures FLAGS: in make_project's project, once it is built, without bisectd.
expect_workaround_cures() {
  expect_status 1 ./program
  rm src/measure.o
  expect_status 0 make "CFLAGS=$1 $(workaround)" src/measure.o
  make >/dev/null
  expect_status 0 ./program
}

# expect_reproduces: from another folder, with the sources gone and nothing of bisectd's at hand.
expect_reproduces() {
  rm -r src
  cp -r ../bundle "$CASE_DIR/moved 'bundle'"
  expect_status 0 env -i -C / PATH=/usr/bin:/bin "$CASE_DIR/moved 'bundle'/reproduce.sh"
  expect_match "$OUT" '^They differ\.$'
  expect_no_match ../bundle/reproduce.sh "(f|pass-)plugin|$BUILD_DIR"
}
