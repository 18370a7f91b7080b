# shellcheck shell=sh
# For tests of the LLVM adapter, which play the driver and the wrapper themselves. A case has one
# session and one job, both named `job`, so a global number is also the pipeline's own.

export CLANGS="19 22 14 16"

# use_clang MAJOR: sets CLANG, ADAPTER and PLUGIN, and starts a daemon.
use_clang() {
  need_clang "$1"
  CLANG=clang-$1
  ADAPTER=$BUILD_DIR/.libs/llvm-$1.so
  PLUGIN=-fpass-plugin=$ADAPTER
  start_daemon
}

# for_versions 'MAJOR...' CASE...: prints each case with each version, a line each.
for_versions() {
  versions=$1
  shift
  for case_name; do
    for version in $versions; do echo "$case_name $version"; done
  done
}

# for_some_versions 'MAJOR...' CASE...: for code that the versions share. The cases take turns at
# the versions, unless ALL_VERSIONS is set.
for_some_versions() {
  for_versions "$@" | awk -v versions="$(echo "$1" | wc -w)" -v all="${ALL_VERSIONS-}" \
    'all || (NR - 1) % versions == int((NR - 1) / versions) % versions'
}

# run_listed_cases: runs the cases on standard input.
run_listed_cases() {
  set --
  while read -r listed; do set -- "$@" ${listed:+"$listed"}; done
  run_cases "$@"
}

# rpc METHOD REQUEST: both in protobuf's text format. The reply is left in the file `reply`.
rpc() {
  proto=$SOURCE_DIR/proto/bisect/v1/bisect.proto
  types=$(sed -n "s/^ *rpc $1(\(.*\)) returns (\(.*\));/\1 \2/p" "$proto")
  echo "$2" | protoc-c -I"${proto%/*}" --encode="bisect.v1.${types% *}" "$proto" >request.bin
  raw-call "$1" <request.bin >reply.bin
  protoc-c -I"${proto%/*}" --decode="bisect.v1.${types#* }" "$proto" <reply.bin >reply
}

# field NAME: its first value in the reply, at any depth.
field() {
  sed -n "s/^ *$1: \"\{0,1\}\([^\"]*\)\"\{0,1\}\$/\1/p" reply | head -n 1
}

# start_trial [WANT]
start_trial() {
  rpc StartTrial "session: 'job' driver: 'test' token: '$((trials += 1))' ${1-}"
  TRIAL=$(field id)
  [ -n "$TRIAL" ] || fail "no trial: $(cat reply)"
}

# start_session OPTIONS: in place of any earlier one. Its census is left open.
start_session() {
  [ -z "${trials-}" ] || rpc DeleteSession "session: 'job'"
  trials=0
  rpc CreateSession "name: 'job' options { $1 }"
  start_trial
}

# in_trial COMMAND...
in_trial() {
  BISECT_TRIAL=$TRIAL BISECT_JOB=job BISECT_SOURCE=job.c "$@"
}

# compile ARGUMENT...
compile() {
  in_trial "$CLANG" "$PLUGIN" "$@"
}

# end_census: sets STEPS.
end_census() {
  rpc RecordVerdict "trial: '$TRIAL' verdict: VERDICT_BAD tested: true"
  rpc GetSession "session: 'job'"
  STEPS=$(field steps)
  STEPS=${STEPS:-0}
}

# census ARGUMENT...: of a new session.
census() {
  start_session ''
  compile "$@"
  end_census
}

# compile_at LIMIT ARGUMENT...
compile_at() {
  start_trial "limit: $1"
  shift
  compile "$@"
}

# reported: how many of the job's pipelines have closed under the trial.
reported() {
  rpc GetJobs "trial: '$TRIAL' jobs: 'job'"
  closed=$(field reported)
  echo "${closed:-0}"
}

# list_pipelines: after the census, writes lines of key|stage|source|steps to the file `pipelines`.
list_pipelines() {
  rpc ListPipelines "session: 'job'"
  awk '{ value = $0; sub(/^[^:]*: "?(STAGE_)?/, "", value); sub(/"$/, "", value); is[$1] = value }
    /^}/ { print is["key:"] "|" is["stage:"] "|" is["source:"] "|" is["steps:"]; split("", is) }' \
    reply >pipelines
}

# Turns the steps in the reply into lines of
# number|stock number|pass|unit|symbol|change|downgradable or required|file:line
step_lines() {
  awk '
    { name = $1; value = $0; sub(/^[^:]*: "?(UNIT_|CHANGE_)?/, "", value); sub(/"$/, "", value) }
    /^ *steps? \{/ { end = $0; sub(/s.*/, "}", end); split("", step) }
    { step[name] = value }
    end && $0 == end {
      end = ""
      print step["number:"] "|" step["stock_number:"] "|" step["pass:"] "|" step["unit:"] "|" \
        step["symbol:"] "|" step["change:"] "|" ("downgradable:" in step ? "downgradable" : "") \
        ("required:" in step ? "required" : "") "|" step["file:"] ":" step["line:"]
    }' reply
}

# inspect ARGUMENT...: after the census, writes the step lines to the file `steps`.
inspect() {
  start_trial "inspect: 'job'"
  compile "$@"
  rpc ReportBuild "trial: '$TRIAL' build {}"
  : >steps
  while rpc ListSteps "session: 'job' pipeline: 'job' offset: $(wc -l <steps)" && [ -s reply ]; do
    step_lines >>steps
  done
  expect_equal "$(wc -l <steps)" "$STEPS" "listed steps"
}

CRASHED="build { failure { status: 1 } failed_jobs { job: 'job' kind: KIND_CRASH } }"

record_crash() {
  rpc ReportBuild "trial: '$TRIAL' $CRASHED verdict_follows: true"
  rpc RecordVerdict "trial: '$TRIAL' verdict: VERDICT_BAD failure { status: 1 }"
}

# Opens a trial in which the job asks before every pass.
start_locating() {
  start_session 'build_is_test: true'
  rpc OpenPipeline "trial: '$TRIAL' pipeline { key: 'job' }"
  record_crash
  start_trial
  expect_equal "$(field ask_job)" job "the job that asks"
}

# expect_stop STEP-LINE-REGEX
expect_stop() {
  expect_equal "$(reported)" 0 "closed pipelines"
  record_crash
  step_lines >stop
  expect_match stop "$1"
}
