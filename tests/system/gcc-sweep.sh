# shellcheck shell=sh
# Builds a program under many plans, and checks that GCC never fails and that the program always
# prints what it prints without the adapter. gcc-plan.c explains the plans. It works in the current
# folder and needs $BUILD_DIR.

PLANNED=-fplugin=$BUILD_DIR/.libs/gcc-planned.so
SAMPLES=$SOURCE_DIR/tests/system/gcc-samples
SAMPLE_C="gcc-12 -fopenmp -D_FORTIFY_SOURCE=2 -Wall -Werror $SAMPLES/features.c"
SAMPLE_CXX="g++-12 -std=c++20 -fopenmp -Wall -Werror $SAMPLES/features.cc"
export SAMPLE_C SAMPLE_CXX

# sweep_plans SEED COUNT STEPS: prints limit 0, then limits, single skips and subsets in turn.
sweep_plans() {
  awk -v seed="$1" -v count="$2" -v steps="$3" 'BEGIN {
    srand(seed)
    print "limit 0"
    for (i = 1; i < count; i++)
      if (i % 3 == 1) print "random", int(rand() * 1e9), 5 + int(rand() * 91)
      else print (i % 3 == 2 ? "limit" : "skip"), 1 + int(rand() * steps)
  }'
}

sweep_run() {
  # shellcheck disable=SC2086
  OMP_WAIT_POLICY=passive timeout "${SWEEP_SECONDS:-20}" ./program ${SWEEP_ARGUMENTS-}
}

# sweep SEED COUNT COMMAND...: the command compiles and links, given `-o program`. Appends a line
# for each plan to the file `results`: ok, broke or wrong, the plan and the command. Returns 1 if
# there is nothing to compare with because the ordinary program fails.
sweep() {
  sweep_seed=$1 sweep_count=$2
  shift 2
  "$@" -o program && sweep_run >expected || return 1
  mv program ordinary
  BISECT_VERBOSE=1 "$@" "$PLANNED" -o program 2>steps
  if cmp -s program ordinary; then outcome=ok; else outcome=wrong; fi
  echo "$outcome all: $*" >>results
  most_steps=$(awk -F '[()]' '/^BISECT/ && $2 > most { most = $2 } END { print most + 0 }' steps)
  sweep_plans "$sweep_seed" "$sweep_count" "$most_steps" | while read -r plan; do
    if ! GCC_PLAN=$plan "$@" "$PLANNED" -o program 2>complaint; then
      outcome=broke
      grep -E 'error|during' complaint | head -n 4 >&2
    elif sweep_run </dev/null >actual && cmp -s actual expected; then
      outcome=ok
    else
      outcome=wrong
    fi
    echo "$outcome $plan: $*" >>results
  done
}
