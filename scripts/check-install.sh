#!/usr/bin/env bash
# Installs the package elsewhere, from a tarball and from a git URL, and runs the demo in each.
# The tarball takes dist/ as it is, so build first.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
export ONNXRUNTIME_NODE_INSTALL=skip

(cd "$root" && npm pack --ignore-scripts --silent --pack-destination "$work" >/dev/null)
for source in "$work"/*.tgz "git+file://$root"; do
  cd "$(mktemp -d -p "$work")"
  echo '{ "private": true }' >package.json
  npm install --silent --prefer-offline "$source"
  test "$(find node_modules -type d -name onnxruntime-node | wc -l)" -eq 1
  node_modules/.bin/prereg demo --json 2>/dev/null | grep '"verdict": "GO"' >/dev/null
  node --input-type=module -e 'import { runSpec } from "prereg-eval"'
  echo "The demo runs when installed from ${source##*/}."
done
