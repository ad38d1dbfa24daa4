#!/usr/bin/env bash
# Runs the chat kind against a real llama.cpp server on loopback. See docs/chat.md.
# Usage, after `npm run build`: scripts/real/llama.sh [FOLDER]
# LLAMA_SERVER is the server's program, and GGUF a model. Without one, PYTHON converts SmolLM2.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
work=${1:-$(mktemp -d)}
port=${PORT:-18431}
mkdir -p "$work"

model=${GGUF:-$work/smollm2.gguf}
if [ -z "${GGUF:-}" ] && [ ! -f "$model" ]; then
  "${PYTHON:-python3}" "$here/to_gguf.py" HuggingFaceTB/SmolLM2-135M-Instruct "$model"
fi

"${LLAMA_SERVER:-llama-server}" --model "$model" --alias smollm2 --host 127.0.0.1 --port "$port" \
  --ctx-size 4096 --parallel 3 --threads "${THREADS:-1}" >"$work/server.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null || true' EXIT
until grep -q 'listening on' "$work/server.log" && curl -fs "http://127.0.0.1:$port/health" >/dev/null; do
  kill -0 "$server" 2>/dev/null || { cat "$work/server.log" >&2; exit 1; }
  sleep 1
done

cp "$root/datasets/demo/tickets.csv" "$work/"
sed "s/:PORT/:$port/" "$here/llama.yaml" >"$work/spec.yaml"
node "$root/dist/cli/prereg.js" lock "$work/spec.yaml"
node "$root/dist/cli/prereg.js" run "$work/spec.yaml" --out "$work/run" --require go
