#!/usr/bin/env bash
# Locks studies in preregistrations/, or runs and publishes them. Commit the locks in between, so
# that each run records the commit of its lock. Publishing verifies the run and its bundle.
# The default studies need their rows made first: see docs/studies.md.
# Usage: scripts/real/publish-studies.sh lock|run [STUDY...]
set -euo pipefail
cd "$(dirname "$0")/../.."

step=${1:?Give lock or run.}
shift
[ $# -gt 0 ] || set -- compaction-entire compaction-git-sync triage-veloren routing-swebench

prereg() { node dist/cli/prereg.js "$@"; }

for study; do
  case $step in
    lock) prereg lock "preregistrations/$study.yaml" ;;
    run)
      prereg run "preregistrations/$study.yaml" --out "results/$study-run"
      prereg publish "results/$study-run" --to results
      ;;
    *) echo "Give lock or run, not $step." >&2 && exit 2 ;;
  esac
done
