import { isAlias, isMap, isScalar, isSeq, type Document, type Node, type Scalar } from 'yaml';
import { isRecord, type Json, type JsonObject } from '../support/json.js';

type Path = readonly (string | number)[];
type Fail = (offset: number, message: string, hint?: string) => never;

const MAX_DEPTH = 32;
const MAX_VALUES = 200_000;

/** Under these keys `no`, `010` and `1.10` are text, whatever YAML makes of them. */
const TEXT_KEYS = new Set([
  ...[
    'id',
    'title',
    'claim',
    'verifier',
    'instructions',
    'model',
    'revision',
    'command',
    'path',
    'sources',
  ],
  ...['options', 'levels', 'option', 'positive'],
  ...['shortcut', 'cheap', 'strong', 'column', 'field', 'within'],
  ...['label', 'state', 'group', 'columns', 'where'],
]);
/** Here even `null` is text: it can be a label. */
const LABEL_KEYS = new Set(['options', 'levels', 'option', 'positive', 'where']);
/** Below these, the second step of a path is a name that the user chose, not a key of ours. */
const NAMED_SECTIONS = new Set(['questions', 'candidates', 'measures', 'hypotheses', 'probes']);

/**
 * Turns a spec's YAML into JSON. A map of options becomes a list of one-key maps, because
 * JavaScript would reorder integer-like keys and the lock's hash would ignore their order.
 */
export function yamlToJson(
  document: Document,
  fail: Fail,
): { value: Json; offsetOf: (path: Path) => number } {
  const offsets = new Map<string, number>();
  const anchored = new Map<Node, Node | undefined>();
  let values = 0;

  function convert(raw: unknown, path: Path, depth: number, describes = false): Json {
    if (raw === null) return null;
    const node = raw as Node;
    if (depth > MAX_DEPTH) fail(offset(node), `the spec is nested over ${MAX_DEPTH} levels deep`);
    if (++values > MAX_VALUES) fail(offset(node), `the spec expands to over ${MAX_VALUES} values`);
    if (isAlias(node)) {
      if (!anchored.has(node)) anchored.set(node, node.resolve(document));
      const target =
        anchored.get(node) ??
        fail(offset(node), `no anchor &${node.source} comes before this alias`);
      return convert(target, path, depth + 1, describes);
    }
    const keys = ownKeys(path);
    if (isScalar(node)) return scalar(node, keys, describes);
    if (isSeq(node)) {
      return node.items.map((item, index) => {
        offsets.set(JSON.stringify([...path, index]), offset(item as Node));
        return convert(item, [...path, index], depth + 1);
      });
    }
    if (!isMap(node)) return fail(offset(node), 'this kind of YAML value is not supported');

    const ofOptions = path[0] === 'questions' && (keys[0] === 'options' || keys[0] === 'levels');
    const members = new Map<string, Json>();
    const merged: Json[] = [];
    for (const pair of node.items) {
      if (!isScalar(pair.key)) fail(offset(node), 'a key must be plain text');
      const key = typed(pair.key);
      if (key === '<<' && pair.key.type === 'PLAIN') {
        merged.push(...[convert(pair.value, path, depth + 1)].flat());
        continue;
      }
      if (members.has(key))
        fail(offset(pair.key), `"${key}" appears twice`, 'Remove or rename one.');
      offsets.set(JSON.stringify([...path, key]), offset(pair.key));
      members.set(key, convert(pair.value, [...path, key], depth + 1, ofOptions));
    }
    for (const source of merged) {
      if (!isRecord(source)) fail(offset(node), '<< can only merge a map');
      for (const [key, value] of Object.entries(source))
        if (!members.has(key)) members.set(key, value);
    }
    if (ofOptions && path.length === 3)
      return [...members].map((entry) => Object.fromEntries([entry]));
    return Object.fromEntries(members) satisfies JsonObject;
  }

  function offsetOf(path: Path): number {
    return offsets.get(JSON.stringify(path)) ?? (path.length > 0 ? offsetOf(path.slice(0, -1)) : 0);
  }

  return { value: convert(document.contents, [], 0), offsetOf };
}

/** The keys of the spec's own vocabulary on a path. A `config:` is the user's, and stays YAML. */
function ownKeys(path: Path): string[] {
  const keys = path.slice(NAMED_SECTIONS.has(String(path[0])) ? 2 : 0).map(String);
  // A matrix holds settings, each with an index or a short name before its value.
  if (path[0] === 'candidates' && keys[0] === 'matrix') keys.splice(0, 3, ...keys.slice(1, 2));
  return keys.includes('config') ? [] : keys;
}

function scalar(node: Scalar, keys: string[], describes: boolean): Json {
  const isText = keys.some((key) => TEXT_KEYS.has(key));
  if (node.value === null) {
    const isLabel = !describes && node.source && keys.some((key) => LABEL_KEYS.has(key));
    return isLabel ? typed(node) : null;
  }
  const isPlain = typeof node.value === 'boolean' || Number.isFinite(node.value);
  return isPlain && !isText ? (node.value as number | boolean) : typed(node);
}

function typed(node: Scalar): string {
  return (typeof node.value === 'string' ? node.value : (node.source ?? '')).normalize('NFC');
}

function offset(node: Node | null): number {
  return node?.range?.[0] ?? 0;
}
