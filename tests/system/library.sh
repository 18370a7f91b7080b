# shellcheck shell=sh
# For tests that play the driver with library-driver.c. Source it after harness.sh.

# name_trial ID: sets TRIAL, and brings the case's later commands into that trial.
name_trial() {
  TRIAL=$1
  export BISECT_TRIAL_FILE="$PWD/trial"
  printf 'format=1\nserver=%s\ntrial=%s\n' "$BISECT_SERVER" "$TRIAL" >trial
}

# start_trial [limit N | inspect KEY]
# shellcheck disable=SC2120
start_trial() {
  id=$(library-driver start "$@")
  name_trial "$id"
}

# start_census [crashes]
start_census() {
  start_daemon
  library-driver create "$@"
  start_trial
}
