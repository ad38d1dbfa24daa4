import type { LockedSplitName } from '../../core/item.js';
import { canonicalJson, isRecord } from '../../core/support/json.js';
import type { Lock } from './lock.js';
import { hashSplit } from './locked-items.js';

/** Describes the differences between two locks. It quotes the spec, but never a row. */
export function lockChanges(before: Lock, after: Lock): Change[] {
  const changed = (path: string[], message: string): Change => ({ code: 'changed', path, message });
  const splits = (Object.keys({ ...after.splits, ...before.splits }) as LockedSplitName[]).flatMap(
    (name) => {
      const [was = hashSplit([]), is = hashSplit([])] = [before.splits[name], after.splits[name]];
      if (was.sha256 === is.sha256)
        return String(was.folds) === String(is.folds)
          ? []
          : changed(['dataset'], 'the folds changed');
      const sizes =
        was.ids.length === is.ids.length ? '' : `, from ${was.ids.length} to ${is.ids.length}`;
      return changed(['dataset'], `the rows of the ${name} split changed${sizes}`);
    },
  );
  const inputs = Object.entries(after.inputs).flatMap(([name, now]) =>
    inputChanges(before.inputs[name] ?? now, now).map((change) =>
      changed(['candidates', name], `candidate "${name}": ${change}`),
    ),
  );
  const written = specChanges(before.spec, after.spec);
  // A change that is not in the YAML comes from a new default, preset or model revision.
  const typed = written.map(({ path }) => path.slice(0, 3).join('.'));
  const isUnwritten = (path: string[]): boolean =>
    path[0] === 'candidates' && path.length > 2 && !typed.includes(path.slice(0, 3).join('.'));
  const resolved = specChanges(before.resolved, after.resolved)
    .filter(({ path }) => !describesData(path) && (written.length === 0 || isUnwritten(path)))
    .map((change) => ({ ...change, message: `resolved: ${change.message}` }));
  return [...written, ...splits, ...inputs, ...resolved];
}

/** These keys follow from the data files or the rules, whose changes are listed already. */
function describesData([section, key = '', setting = '']: string[]): boolean {
  if (section === 'dataset') return ['label_sources', 'left_out', 'encoding'].includes(key);
  return section === 'calibrated' || ['classes', 'known_columns'].includes(setting);
}

export function inputChanges(
  before: Record<string, string>,
  after: Record<string, string>,
): string[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .filter((input) => before[input] !== after[input])
    .map(
      (input) =>
        `${input} ${!(input in before) ? 'was added' : input in after ? 'changed' : 'is gone'}`,
    );
}

/** One difference between two specs or locks. */
export interface Change {
  code: 'added' | 'removed' | 'changed';
  /** The key of the spec that it belongs to. */
  path: string[];
  message: string;
}

/** The keys whose values differ between two parsed specs. */
export function specChanges(before: unknown, after: unknown, path: string[] = []): Change[] {
  if (isRecord(before) && isRecord(after)) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keys].flatMap((key) =>
      specChanges(own(before, key), own(after, key), [...path, key]),
    );
  }
  const [was, is] = [before, after].map((value) =>
    value === undefined ? undefined : canonicalJson(value),
  );
  if (was === is) return [];
  const key = path.join('.');
  if (was === undefined)
    return [{ code: 'added', path, message: `${key} was added: ${clipped(is!, 0)}` }];
  if (is === undefined) return [{ code: 'removed', path, message: `${key} was removed` }];
  let same = 0;
  while (was[same] === is[same]) same++;
  return [
    {
      code: 'changed',
      path,
      message: `${key} changed from ${clipped(was, same)} to ${clipped(is, same)}`,
    },
  ];
}

function own(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** A long value, cut to the part around its first difference. */
function clipped(text: string, difference: number): string {
  if (text.length <= 100) return text;
  const start = Math.max(0, difference - 30);
  return `${start > 0 ? '…' : ''}${text.slice(start, start + 90)}${start + 90 < text.length ? '…' : ''}`;
}
