import { canonicalJson, isRecord } from '../../core/support/json.js';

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
