#!/usr/bin/env bash
# Lints the Python files and notebooks with a ruff that is installed outside the repository.
set -euo pipefail
cd "$(dirname "$0")/.."
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

python3 -m venv "$work"
"$work/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8
"$work/bin/ruff" check --no-cache .
"$work/bin/ruff" format --no-cache --check .
