#!/usr/bin/env bash
# Installs the package elsewhere, from a tarball and from a git URL, and runs the demo in each.
# Usage: scripts/check-install.sh TARBALL, where TARBALL is the file that `npm pack` wrote.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
tarball="$(realpath "${1:?Name the tarball that npm pack wrote.}")"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
export ONNXRUNTIME_NODE_INSTALL=skip

for source in "$tarball" "git+file://$root"; do
  cd "$(mktemp -d -p "$work")"
  echo '{ "private": true }' >package.json
  npm install --silent --no-audit --no-fund --prefer-offline "$source"
  test "$(find node_modules -type d -name onnxruntime-node | wc -l)" -eq 1
  node_modules/.bin/prereg demo --json 2>/dev/null | grep '"verdict": "GO"' >/dev/null
  node --input-type=module -e 'import { runSpec } from "prereg-eval"'
  echo "The demo runs when installed from ${source##*/}."
done
