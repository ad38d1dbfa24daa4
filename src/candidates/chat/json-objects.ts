import { isRecord } from '../../core/support/json.js';

/** Matches a string in either quotes, a key without quotes, a number or a trailing comma. */
const LITERAL =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[A-Za-z_]\w*(?=\s*:)|\b(?:True|False)\b|-?\d*\.?\d+(?:[eE][+-]?\d+)?%?|,(?=\s*[}\]])/g;
const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"|[{}]/y;

/** Where the outermost JSON objects are in a text, whatever prose or fences surround them. */
export function jsonSpans(text: string): { start: number; end: number }[] {
  const spans = [];
  const opening = /\{\s*(?:["']|\w+\s*:)/g;
  for (let open = opening.exec(text); open; open = opening.exec(text)) {
    const end = endOfObject(text, open.index);
    if (end === undefined) break;
    opening.lastIndex = end;
    spans.push({ start: open.index, end });
  }
  return spans;
}

/**
 * Parses the JSON objects in a text, and tolerates the mistakes that models make. Numbers are kept
 * as the text that was written, since 1.1 and 1.10 may be two options, and 85% is not valid JSON.
 */
export function jsonObjects(text: string): Record<string, unknown>[] {
  return jsonSpans(text)
    .map(({ start, end }) => parse(text.slice(start, end)))
    .filter(isRecord);
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  for (let at = start; at < text.length;) {
    STRING_OR_BRACE.lastIndex = at;
    const part = STRING_OR_BRACE.exec(text)?.[0];
    at += part?.length ?? 1;
    if (part === '{') depth++;
    else if (part === '}' && --depth === 0) return at;
  }
  return undefined;
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json.replace(LITERAL, asJsonString));
  } catch {
    return undefined;
  }
}

function asJsonString(part: string): string {
  if (part === ',') return '';
  if (part[0] === '"') return part;
  return JSON.stringify(part[0] === "'" ? part.slice(1, -1).replaceAll("\\'", "'") : part);
}
