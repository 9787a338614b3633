#!/usr/bin/env bash
# Profiles a .NET command in CI. Usage: profile-in-ci.sh OUT_FOLDER BASELINE COMMAND...
# It writes a profile and a flame graph, prints Markdown, and exits with 3 if a function's share of the time grew by
# more than FAIL_OVER points (5). To set the baseline, store a run's profile.speedscope.json.gz under that name.
set -euo pipefail

tool=${TRACE2SPEEDSCOPE:-trace2speedscope}
out=$1
baseline=$2
shift 2
profile=$out/profile.speedscope.json.gz
mkdir -p "$out"

# The command's own output goes to standard error, to keep the report clean.
"$tool" record --all-threads --no-waits --max-size 10MB -o "$profile" -- "$@" >&2
"$tool" -q "$profile" -o "$out/flames.svg"

printf '## Top functions\n\n'
"$tool" top -q "$profile" -n 10 --markdown
if [[ ! -f $baseline ]]; then
  printf '\nThere is no baseline to compare with.\n'
  exit 0
fi
printf '\n## Changes against the baseline\n\n'
"$tool" diff -q "$baseline" "$profile" -n 10 --markdown --fail-over "${FAIL_OVER:-5}" -o "$out/changes.svg"
