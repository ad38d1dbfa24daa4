#!/usr/bin/env bash
# Executes the notebooks in place, on the run folder PREREG_RUN (default: results/banking77).
# It needs a built dist/, python3, and deno or micromamba. It installs the rest in a temporary
# folder, or keeps it in PREREG_NOTEBOOK_TOOLS.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
tools="${PREREG_NOTEBOOK_TOOLS:-$work}"

# A kernel starts in notebooks/, so relative paths would go astray.
PREREG_RUN="$(cd "${PREREG_RUN:-$root/results/banking77}" && pwd)"
if [ -n "${PREREG_DATA_DIR:-}" ]; then PREREG_DATA_DIR="$(cd "$PREREG_DATA_DIR" && pwd)"; fi
export PREREG_RUN NO_COLOR=1 DENO_NO_UPDATE_CHECK=1 DENO_DIR="$work/deno-cache"
export JUPYTER_DATA_DIR="$work/jupyter" PATH="$tools/venv/bin:$tools/deno/bin:$PATH"

[ -d "$tools/venv" ] || python3 -m venv "$tools/venv"
"$tools/venv/bin/pip" install --quiet --disable-pip-version-check \
  'nbconvert==7.*' 'ipykernel==7.*' 'pandas==3.*' 'scikit-learn==1.*'
command -v deno >/dev/null || micromamba create --yes --quiet -p "$tools/deno" -c conda-forge deno=2
# `deno jupyter --install` would write to the user's own Jupyter folder.
mkdir -p "$JUPYTER_DATA_DIR/kernels/deno"
cat >"$JUPYTER_DATA_DIR/kernels/deno/kernel.json" <<'JSON'
{
  "argv": ["deno", "jupyter", "--kernel", "--conn", "{connection_file}"],
  "display_name": "Deno",
  "language": "typescript"
}
JSON

for notebook in "$root"/notebooks/*.ipynb; do
  jupyter nbconvert --execute --inplace --ExecutePreprocessor.record_timing=False "$notebook"
  if grep -qF -e "$root/" -e "$PREREG_RUN" -e "$tools/" "$notebook"; then
    echo "$notebook shows a path of this machine." >&2
    exit 1
  fi
done
