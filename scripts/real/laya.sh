#!/usr/bin/env bash
# Runs a small spec against the real laya-serve, on loopback. Build first: npm run build.
#   PYTHON   an interpreter that has laya[serve]; without it, a temporary venv is made
#   TINY=1   serve a tiny random checkpoint, where Laya's weights cannot be downloaded
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server" 2>/dev/null; rm -rf "$work"' EXIT

if [ -z "${PYTHON:-}" ]; then
  python3 -m venv "$work/venv"
  PYTHON=$work/venv/bin/python
  "$PYTHON" -m pip install --quiet 'laya[serve]==0.4.15'
fi

port=$("$PYTHON" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
model=english
if [ -n "${TINY:-}" ]; then
  model=tiny
  "$PYTHON" "$here/tiny_laya.py" "$work/tiny"
  export LAYA_EXTRA_MODELS="{\"tiny\": \"$work/tiny\"}"
fi

export LAYA_API_KEY=key-for-this-script
LAYA_HOST=127.0.0.1 LAYA_PORT=$port LAYA_MODELS=$model LAYA_LOG_LEVEL=warning \
  "$PYTHON" -c 'from laya.serve import main; main()' &
server=$!
until curl --silent --noproxy '*' --output /dev/null "http://127.0.0.1:$port/health"; do
  kill -0 "$server" 2>/dev/null || { echo 'laya-serve did not start. Try TINY=1.' >&2; exit 1; }
  sleep 1
done

cat >"$work/test.csv" <<CSV
id,text,topic,urgent,anger
short,I was charged twice,charge,yes,annoyed
calm,How do I change my password?,login,no,calm
long,$(printf 'I cannot sign in. %.0s' {1..200}),login,yes,furious
CSV
laya="kind: systemone, server: laya, model: $model, base_url: 'http://127.0.0.1:$port', api_key_env: LAYA_API_KEY, concurrency: 1"
cat >"$work/spec.yaml" <<YAML
prereg: 1
id: laya-wire
seed: 1
dataset: { test: test.csv, id: id, state: text }
questions:
  topic:
    type: choice
    instructions: What is it about?
    label: topic
    options: [charge, login, '10', '2', __proto__, a very long name one, a very long name two]
  urgent: { type: noul, instructions: Is it urgent?, label: urgent }
  anger: { type: score, instructions: How angry?, label: anger, levels: [calm, annoyed, furious] }
candidates:
  laya: { $laya }
  narrow: { $laya, max_len: 128, head_max_len: 32 }
measures:
  done: { metric: completion, of: laya, question: topic }
hypotheses:
  H1: { claim: Laya answers every item., go: done >= 1, kill: done < 1 }
YAML

node "$here/../../dist/cli/prereg.js" run "$work/spec.yaml" --explore --on test --out "$work/run"

node --input-type=module - "$work/run/decisions.jsonl" "$model" <<'JS'
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const [file, model] = process.argv.slice(2);
const decisions = readFileSync(file, 'utf8').trim().split('\n').map((line) => JSON.parse(line));
assert.equal(decisions.length, 2 * 3 * 3);
for (const decision of decisions) {
  const narrow = decision.candidate === 'narrow';
  assert.equal(decision.failure, undefined, decision.message);
  assert.equal(decision.model, model);
  assert.equal(decision.probabilities.length, { topic: 7, urgent: 2, anger: 3 }[decision.question]);
  assert.equal(Boolean(decision.truncated), narrow || decision.item === 'long');
  assert.equal(/options of "topic" differ/.test(String(decision.warnings)), narrow);
}
console.log(`laya-serve (${model}): all decisions answered; cut states and options were flagged.`);
JS
