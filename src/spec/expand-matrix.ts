import { posix, win32 } from 'node:path';
import { takesShots } from '../candidates/kinds.js';
import { shotsName, shotsSchema } from '../candidates/training/shots.js';
import type { Problem } from '../core/support/errors.js';
import { compareText, isRecord, type Json, type JsonObject } from '../core/support/json.js';

const MOST_VARIANTS = 100;
const LONGEST_LABEL = 64;

/** One value on an axis. `at` is its index or its short name. */
interface Point {
  axis: string;
  at: string | number;
  label: string;
  value: Json;
}

/** Where a variant comes from. */
export interface Origin {
  entry: string;
  points: Point[];
}

export interface Expansion {
  /** The spec, with each matrix entry replaced by its variants. */
  spec: JsonObject;
  /** By variant name. */
  origins: Map<string, Origin>;
  /** The entries that were left out, for the problems given. */
  broken: string[];
  problems: Problem[];
}

type Refuse = (path: (string | number)[], message: string, hint: string) => void;

/**
 * Expands each candidate that has a `matrix` into one for every combination of its axes, then its
 * `shots`.
 */
export function expandMatrix(written: JsonObject): Expansion {
  const expansion: Expansion = { spec: written, origins: new Map(), broken: [], problems: [] };
  if (!isRecord(written.candidates)) return expansion;
  const entries = Object.entries(written.candidates);
  const taken = new Set(entries.filter(([, config]) => !hasMatrix(config)).map(([name]) => name));
  const candidates: [string, Json][] = [];

  for (const [entry, config] of entries) {
    if (!hasMatrix(config)) {
      candidates.push([entry, config]);
      continue;
    }
    const problems: Problem[] = [];
    const refuse: Refuse = (path, message, hint) =>
      void problems.push({
        path: ['candidates', entry, 'matrix', ...path],
        message: `candidate "${entry}": ${message}`,
        hint,
      });
    const { matrix, ...shared } = config;
    const axes = axesOf(matrix, shared, refuse);
    for (const points of problems.length === 0 ? product(axes) : []) {
      const name = [entry, ...points.map((point) => point.label)].join('-');
      if (taken.has(name)) {
        refuse([], `two candidates would be named "${name}"`, 'Rename one, or use short names.');
        break;
      }
      taken.add(name);
      expansion.origins.set(name, { entry, points });
      const own = Object.fromEntries(points.map(({ axis, value }) => [axis, value]));
      candidates.push([name, structuredClone({ ...shared, ...own })]);
    }
    if (problems.length > 0) expansion.broken.push(entry);
    expansion.problems.push(...problems);
  }
  const spec = { ...written, candidates: Object.fromEntries(candidates) };
  return expandShots({ ...expansion, spec });
}

function hasMatrix(config: Json): config is JsonObject & { matrix: Json } {
  return isRecord(config) && 'matrix' in config;
}

/** The order of a YAML map changes no lock, so it must not change a name. */
function axesOf(matrix: Json, shared: JsonObject, refuse: Refuse): Point[][] {
  if (!isRecord(matrix) || Object.keys(matrix).length === 0) {
    refuse([], 'the matrix has no axis', 'Write it as matrix: { model: [first, second] }.');
    return [];
  }
  const axes = Object.keys(matrix)
    .sort((a, b) => Number(b === 'model') - Number(a === 'model') || compareText(a, b))
    .map((axis) => {
      if (Object.hasOwn(shared, axis))
        refuse([axis], `${axis} is set both in the matrix and beside it`, 'Remove one.');
      return pointsOf(axis, matrix[axis]!, refuse);
    });
  const size = axes.reduce((count, points) => count * points.length, 1);
  if (size > MOST_VARIANTS) {
    const sizes = axes.map((points) => points.length).join(' × ');
    const hint = `The most is ${MOST_VARIANTS}. Each variant is run on every item.`;
    refuse([], `the matrix has ${size} variants (${sizes})`, hint);
  }
  return axes;
}

function pointsOf(axis: string, values: Json, refuse: Refuse): Point[] {
  const naming = `Give each a short name: ${axis}: { first: …, second: … }.`;
  const points = Array.isArray(values)
    ? values.map((value, at): Point => ({ axis, at, value, label: labelOf(axis, value) }))
    : Object.entries(isRecord(values) ? values : {})
        .sort(([a], [b]) => compareText(a, b))
        .map(([at, value]): Point => ({ axis, at, value, label: at }));
  if (points.length === 0)
    refuse([axis], `the axis ${axis} lists no values`, `Write ${axis}: [first, second].`);

  const unnamed = points.find(({ label }) => !/^[\w-]+$/.test(label));
  const labels = new Set<string>();
  const twin = points.find(({ label }) => labels.size === labels.add(label).size);
  if (typeof unnamed?.at === 'string') {
    const hint = 'It holds only letters, digits, _ and -.';
    refuse([axis, unnamed.at], `"${unnamed.at}" cannot be a short name`, hint);
  } else if (unnamed) {
    refuse([axis, unnamed.at], `a value of ${axis} cannot be part of a name`, naming);
  } else if (twin) {
    refuse([axis, twin.at], `two values of ${axis} give the name "${twin.label}"`, naming);
  }
  return points;
}

/** Returns '' if the value cannot be part of a name. An absolute path would leak into the lock. */
function labelOf(axis: string, value: Json): string {
  if (typeof value === 'object') return '';
  const text = typeof value === 'string' ? value : `${axis}_${value}`;
  const isPath = posix.isAbsolute(text) || win32.isAbsolute(text);
  if (isPath || /\s/.test(text) || text.length > LONGEST_LABEL) return '';
  return text.replace(/[^\w-]+/g, '_').replace(/^_+|_+$/g, '');
}

function product(axes: Point[][]): Point[][] {
  return axes.reduce<Point[][]>(
    (rows, points) => rows.flatMap((row) => points.map((point) => [...row, point])),
    [[]],
  );
}

const MOST_SIZES = 20;

/** Expands each candidate whose `shots` is a list into one for every size. */
function expandShots(expansion: Expansion): Expansion {
  const written = expansion.spec.candidates;
  if (!isRecord(written)) return expansion;
  const origins = new Map(expansion.origins);
  const [broken, problems] = [[...expansion.broken], [...expansion.problems]];
  const candidates: [string, Json][] = [];

  for (const [name, config] of Object.entries(written)) {
    if (!isRecord(config) || !takesShots(config.kind) || !Array.isArray(config.shots)) {
      candidates.push([name, config]);
      continue;
    }
    const { shots, ...shared } = config;
    const fault = faultOf(name, shots, Object.keys(written));
    if (fault !== undefined) {
      const hint = 'Write it as shots: [5, 10, 25, all].';
      const path = ['candidates', name, 'shots'];
      problems.push({ path, message: `candidate "${name}": ${fault}`, hint });
      broken.push(name);
      candidates.push([name, shared]);
      continue;
    }
    const origin = origins.get(name) ?? { entry: name, points: [] };
    origins.delete(name);
    for (const size of shots.map((value) => shotsSchema.parse(value))) {
      origins.set(shotsName(name, size), origin);
      candidates.push([shotsName(name, size), structuredClone({ ...shared, shots: size })]);
    }
  }
  const spec = { ...expansion.spec, candidates: Object.fromEntries(candidates) };
  return { spec, origins, broken, problems };
}

function faultOf(name: string, sizes: Json[], taken: readonly string[]): string | undefined {
  if (sizes.length === 0) return 'shots lists no size';
  if (sizes.length > MOST_SIZES) return `shots lists more than ${MOST_SIZES} sizes`;
  for (const [at, value] of sizes.entries()) {
    const size = shotsSchema.safeParse(value).data;
    if (size === undefined)
      return `${JSON.stringify(value)} in shots is neither a whole number from 1 nor "all"`;
    if (sizes.indexOf(size) < at) return `shots lists ${size} twice`;
    if (size !== 'all' && taken.includes(shotsName(name, size)))
      return `two candidates would be named "${shotsName(name, size)}"`;
  }
  return undefined;
}
