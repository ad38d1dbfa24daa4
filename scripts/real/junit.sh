#!/usr/bin/env bash
# Makes real vitest and pytest reports, and takes each set through harvest, lock and run.
# The faults are seeded, so every label is also compared with its known cause. Build first.
#   PYTEST   the pytest to run (default: pytest)
#   CHANGES  changes for each runner, with four runs each (default: 6)
#   WORK     a new folder that keeps the reports and the runs
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
work=${WORK:-$(mktemp -d)}
[ -n "${WORK:-}" ] || trap 'rm -rf "$work"' EXIT
prereg() { node "$root/dist/cli/prereg.js" "$@"; }

vitest_report() { node "$root/node_modules/vitest/vitest.mjs" run --globals --reporter=junit --outputFile="$1"; }
pytest_report() { "${PYTEST:-pytest}" -q -p no:cacheprovider --junitxml="$1"; }

for runner in ${RUNNERS:-vitest pytest}; do
  mkdir -p "$work/$runner/project"
  cd "$work/$runner/project"
  for change in $(seq "${CHANGES:-6}"); do
    reports=$work/$runner/reports/$change
    mkdir -p "$reports/reruns"
    for run in base change reruns/1 reruns/2; do
      node "$root/scripts/real/junit-project.js" "$runner" "$change" "$run"
      # Failing tests are the point; a missing report is not.
      PYTHONDONTWRITEBYTECODE=1 "${runner}_report" "$reports/$run.xml" >/dev/null || true
      test -s "$reports/$run.xml"
    done
  done
  cd ..
  prereg harvest junit reports --min-reruns 2 --out study
  node "$root/scripts/real/junit-project.js" compare project/causes.jsonl study/data.jsonl
  prereg lock study/spec.yaml
  prereg run study/spec.yaml --out run
done
