#!/usr/bin/env bash
# Profiles a command in CI. Usage: profile-in-ci.sh OUT_FOLDER BASELINE COMMAND...
# It writes a profile and a flame graph, prints Markdown, and exits with 3 on a regression. To set the baseline, store
# a run's profile.speedscope.json.gz under that name.
#   RECORDER=perf  records with Linux perf; by default the command must be a .NET one
#   FAIL_OVER=5    the points by which a function's share of the time may grow
#   FAIL_TOTAL=20  the percent by which the total may grow, for a command whose work is fixed; by default any
set -euo pipefail

if (($# < 3)); then
  sed -n '2,7s/^# //p' "$0" >&2
  exit 2
fi
tool=${TRACE2SPEEDSCOPE:-trace2speedscope}
out=$1
baseline=$2
shift 2
profile=$out/profile.speedscope.json.gz
mkdir -p "$out"

# The command's own output goes to standard error, to keep the report clean.
if [[ ${RECORDER:-} == perf ]]; then
  perf record -q -e cpu-clock -F 999 -g -o "$out/perf.data" -- "$@" >&2
  "$tool" "$out/perf.data" --all-threads --max-size 10MB -o "$profile"
  rm "$out/perf.data"
else
  "$tool" record --all-threads --no-waits --max-size 10MB -o "$profile" -- "$@" >&2
fi
"$tool" -q "$profile" -o "$out/flames.svg"

printf '## Top functions\n\n'
"$tool" top -q "$profile" -n 10 --markdown
if [[ ! -f $baseline ]]; then
  printf '\nThere is no baseline to compare with.\n'
  exit 0
fi
printf '\n## Changes against the baseline\n\n'
"$tool" diff -q "$baseline" "$profile" -n 10 --markdown --fail-over "${FAIL_OVER:-5}" \
  ${FAIL_TOTAL:+--fail-total "$FAIL_TOTAL"} -o "$out/changes.svg"
