import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  visit,
  type Document,
  type Node,
  type Pair,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import type { z } from 'zod';
import type { Json } from '../core/support/json.js';
import { MOST_EXPANDED_SIZE, MOST_SPEC_DEPTH, MOST_SPEC_VALUES } from '../core/support/limits.js';
import { specSchema } from './schema.js';
import { TOO_DEEP } from './spec-limits.js';

export type Fail = (offset: number, message: string, hint?: string) => never;

/**
 * Turns a spec's YAML into JSON. A map of options becomes a list of one-key maps, because
 * JavaScript would reorder integer-like keys and the lock's hash would ignore their order.
 */
export function yamlToJson(
  document: Document,
  fail: Fail,
): { value: Json; offsetOf: (path: Path) => number } {
  const offsets = new Map<string, number>();
  const targets = aliasTargets(document, fail);
  let [values, size] = [0, 0];

  /**
   * Follows an alias. Every step is counted, since a few aliases can expand to billions of nodes.
   */
  function enter(raw: unknown, depth: number): Node | null {
    const node = targets.get(raw) ?? (raw as Node | null);
    if (depth > MOST_SPEC_DEPTH) fail(offset(raw), TOO_DEEP);
    if (isScalar(node)) size += node.source?.length ?? 0;
    if (++values > MOST_SPEC_VALUES || size > MOST_EXPANDED_SIZE) {
      const most =
        values > MOST_SPEC_VALUES
          ? `${MOST_SPEC_VALUES} keys and values`
          : `${MOST_EXPANDED_SIZE} characters`;
      fail(offset(raw), `the spec expands to over ${most}`, 'Use fewer aliases.');
    }
    return node;
  }

  /** A map's pairs in the order written. Merged pairs take the position of their `<<`. */
  function pairsOf(map: YAMLMap, depth: number): Map<string, Pair> {
    const pairs = new Map<string, Pair>();
    const own = new Set<string>();
    for (const pair of map.items) {
      const name = enter(pair.key, depth);
      if (!isScalar(name)) fail(offset(map), 'a key must be plain text');
      const key = typed(name);
      if (key !== '<<' || name.type !== 'PLAIN') {
        if (own.has(key)) fail(offset(pair.key), `"${key}" appears twice`, 'Remove or rename one.');
        own.add(key);
        pairs.set(key, pair);
        continue;
      }
      const merged = enter(pair.value, depth + 1);
      for (const raw of isSeq(merged) ? merged.items : [merged]) {
        const source = enter(raw, depth + 1);
        if (!isMap(source)) fail(offset(name), '<< can only merge a map');
        for (const entry of pairsOf(source, depth + 1))
          if (!pairs.has(entry[0])) pairs.set(...entry);
      }
    }
    return pairs;
  }

  function convert(raw: unknown, path: Path, at = offset(raw)): Json {
    const place = JSON.stringify(path);
    size += place.length;
    offsets.set(place, at);
    const node = enter(raw, path.length);
    if (node === null) return null;
    if (isScalar(node)) return scalar(node, path);
    if (isSeq(node)) {
      const items = node.items.map((item, index) => convert(item, [...path, index]));
      return isInOptions(path) ? items.flat() : items;
    }
    if (!isMap(node)) return fail(offset(node), 'this kind of YAML value is not supported');
    const entries = [...pairsOf(node, path.length)].map(
      ([key, pair]) => [key, convert(pair.value, [...path, key], offset(pair.key))] as const,
    );
    return isInOptions(path)
      ? entries.map((entry) => Object.fromEntries([entry]))
      : Object.fromEntries(entries);
  }

  function offsetOf(path: Path): number {
    return offsets.get(JSON.stringify(path)) ?? offsetOf(path.slice(0, -1));
  }

  return { value: convert(document.contents, [], 0), offsetOf };
}

/**
 * Resolves all aliases in one pass, because the library would search the whole document for each
 * alias.
 */
function aliasTargets(document: Document, fail: Fail): Map<unknown, Node> {
  const anchors = new Map<string, Node>();
  const targets = new Map<unknown, Node>();
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) return void (node.anchor && anchors.set(node.anchor, node));
      const message = `no anchor &${node.source} comes before this alias`;
      const hint = 'If it is text, put it in quotes.';
      targets.set(node, anchors.get(node.source) ?? fail(offset(node), message, hint));
    },
  });
  return targets;
}

function scalar(node: Scalar, path: Path): Json {
  if (node.value === null)
    return node.source && scalarReading(path) === 'label' ? typed(node) : null;
  const isPlain = typeof node.value === 'boolean' || Number.isFinite(node.value);
  return isPlain && scalarReading(path) === 'yaml' ? (node.value as number | boolean) : typed(node);
}

function typed(node: Scalar): string {
  return (typeof node.value === 'string' ? node.value : (node.source ?? '')).normalize('NFC');
}

function offset(node: unknown): number {
  return (node as Node | null)?.range?.[0] ?? 0;
}

type Definition = z.core.$ZodTypes['_zod']['def'];
export type Path = readonly (string | number)[];

/**
 * How to read a scalar: with YAML's types, as text (`no`, `1.10`), or as text even if it is `null`.
 */
export type ScalarReading = 'yaml' | 'text' | 'label';

/** Text under these keys names an option or a cell. */
const LABEL_KEYS = new Set([
  'option',
  'positive',
  'shortcut',
  'max',
  'labels',
  'where',
  'unlabelled',
  'classes',
  'out_of_scope',
]);
const NOT_ONLY_TEXT = new Set(['number', 'boolean', 'unknown', 'any']);

function isInOptions([section, , key]: Path): boolean {
  return section === 'questions' && (key === 'options' || key === 'levels');
}

/** The schema says where text is wanted, so a new key needs no entry here. */
function scalarReading(written: Path): ScalarReading {
  // To help editors, the schemas of options and of a command also take numbers.
  if (isInOptions(written)) return typeof written.at(-1) === 'number' ? 'label' : 'text';
  // A matrix holds settings, each with an index or a short name before its value.
  const inMatrix = written[0] === 'candidates' && written[2] === 'matrix';
  const path = inMatrix ? written.filter((_, at) => at !== 2 && at !== 4) : written;
  if (path[0] === 'candidates' && path[2] === 'command') return 'text';

  const types = path
    .reduce(
      (forms, step) => [...new Set(forms.flatMap((form) => below(form, step)).flatMap(formsOf))],
      formsOf(specSchema),
    )
    .map(({ type }) => type);
  if (!types.includes('string') || types.some((type) => NOT_ONLY_TEXT.has(type))) return 'yaml';
  const keys = path.slice(path[0] === 'dataset' || path[0] === 'point' ? 1 : 2);
  return keys.some((key) => LABEL_KEYS.has(String(key))) ? 'label' : 'text';
}

function formsOf(schema: z.core.$ZodType): Definition[] {
  const form = (schema as z.core.$ZodTypes)._zod.def;
  if (form.type === 'union') return form.options.flatMap(formsOf);
  if (form.type === 'lazy') return formsOf((schema as z.core.$ZodLazy)._zod.innerType);
  if (form.type === 'pipe')
    return formsOf(form.in._zod.def.type === 'transform' ? form.out : form.in);
  return 'innerType' in form ? formsOf(form.innerType) : [form];
}

function below(form: Definition, step: string | number): z.core.$ZodType[] {
  if (typeof step === 'number') {
    if (form.type === 'tuple') return form.items.slice(step, step + 1);
    return form.type === 'array' ? [form.element] : [];
  }
  if (form.type === 'record') return [form.valueType];
  return form.type === 'object' && Object.hasOwn(form.shape, step) ? [form.shape[step]!] : [];
}
