#!/usr/bin/env bash
# Installs the package elsewhere, from a tarball and from a git URL, and runs the demo in each.
# A dependency that needs a later Node than this one fails the install.
# Usage: scripts/check-install.sh TARBALL, where TARBALL is the file that `npm pack` wrote.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
tarball="$(realpath "${1:?Name the tarball that npm pack wrote.}")"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
export ONNXRUNTIME_NODE_INSTALL=skip

# The lock file holds what `npm ci` installs in a clone, with the development dependencies.
cd "$(mktemp -d -p "$work")"
cp "$root/package.json" "$root/package-lock.json" .
npm ci --dry-run --engine-strict --ignore-scripts --loglevel=error --no-audit --no-fund >/dev/null

for source in "$tarball" "git+file://$root"; do
  cd "$(mktemp -d -p "$work")"
  echo '{ "private": true }' >package.json
  npm install --engine-strict --loglevel=error --no-audit --no-fund --prefer-offline "$source"
  test "$(find node_modules -type d -name onnxruntime-node | wc -l)" -eq 1
  node_modules/.bin/prereg demo --json 2>/dev/null | grep '"verdict": "GO"' >/dev/null
  node --input-type=module -e 'import { runSpec } from "prereg-eval"'
  echo "The demo runs when installed from ${source##*/}."
done
