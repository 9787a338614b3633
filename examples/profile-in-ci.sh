#!/usr/bin/env bash
# Profiles a command in CI. Usage: profile-in-ci.sh OUT_FOLDER BASELINE COMMAND...
# It writes a profile and pictures, prints Markdown, and exits with 3 on a regression. To set the baseline, store a
# run's profile.speedscope.json.gz under that name. Where both versions can be built, github-workflow.yml is fairer.
#   RECORDER=perf  records any Linux program; by default the command must be a .NET one
#   RUNS=5         how often to run the command
#   FAIL_OVER=5    the growth to let pass, in percent of the old total; FAIL_TOTAL is the same, and wins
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

recorder=(--no-waits)
[[ ${RECORDER:-} != perf ]] || recorder=(--recorder perf)
# The command's own output goes to standard error, to keep the report clean.
"$tool" record "${recorder[@]}" --runs "${RUNS:-5}" --max-size 10MB -o "$profile" -- "$@" >&2
"$tool" -q "$profile" -o "$out/flames.svg"

status=0
if [[ -f $baseline ]]; then
  "$tool" diff -q "$baseline" "$profile" -o "$out/changes.svg" >/dev/null
  "$tool" check "$baseline" "$profile" --markdown --tolerance "${FAIL_TOTAL:-${FAIL_OVER:-5}}" -o "$out/check.html" ||
    status=$?
else
  printf 'There is no baseline to compare with.\n\n'
fi
printf '## Top functions\n\nThis table and the SVG pictures add up all %s runs.\n\n' "${RUNS:-5}"
"$tool" top -q "$profile" -n 10 --markdown
exit "$status"
