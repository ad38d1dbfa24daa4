import type { RuleResult, Verdict } from '../analysis/summary/summary.js';
import type { FigureBlock } from './chart.js';

// A report, independent of its output format. Every string is plain text: renderers do all the escaping.

export interface Span {
  text: string;
  style: 'code' | 'strong' | 'muted' | 'warning' | 'link';
  /** For a link: a URL, which may be relative to the report. */
  href?: string;
}

export type Text = string | Span | (string | Span)[];

export interface Column {
  title: string;
  align?: 'right';
  /** Its cells may break across lines where space is short. */
  wraps?: boolean;
}

export interface TableBlock {
  type: 'table';
  columns: Column[];
  rows: Text[][];
}

export interface NotesBlock {
  type: 'notes';
  items: Text[];
  tone?: 'warning';
}

export interface AnswerBlock {
  type: 'answer';
  text: Text;
  /** Sentences on how sure the answer is. */
  caveats: string[];
}

/** Controls that the HTML page's script builds from `data`. */
export interface ExplorerBlock {
  type: 'explorer';
  kind: 'gate' | 'items';
  lead: string;
  data: object;
  /** What a reader with no script can do in their place. */
  instead: Text;
}

export interface VerdictListBlock {
  type: 'verdict-list';
  verdicts: {
    name: string;
    verdict: Verdict;
    claim: string;
    figures?: string;
    cautions: string[];
  }[];
  /** A sentence for each hypothesis that an amendment removed. */
  removed: string[];
  /** Explains the verdict words. */
  legend?: string;
}

/** The rules and the evidence of one verdict. */
export interface VerdictBlock {
  type: 'verdict';
  name: string;
  verdict: Verdict;
  /** The measures that the rules use, in one line. */
  figures: string;
  rules: (RuleResult & { name: string })[];
  evidence: Block[];
}

export type Block =
  | { type: 'heading'; text: string }
  | { type: 'paragraph'; text: Text }
  /** Text whose lines and spaces matter, such as a prompt. */
  | { type: 'verbatim'; text: string }
  /** A prominent notice. */
  | { type: 'banner'; label: string; text: string }
  | { type: 'facts'; facts: [label: string, value: Text][] }
  /** Detail that the HTML page shows collapsed. */
  | { type: 'fold'; title: string; blocks: Block[] }
  | { type: 'links'; links: Span[] }
  | ExplorerBlock
  | AnswerBlock
  | VerdictListBlock
  | FigureBlock
  | TableBlock
  | NotesBlock
  | VerdictBlock;

export interface Part {
  title: string;
  lead: string;
}

export interface Section {
  title?: string;
  /** The part of a full report that it belongs to. */
  part?: Part;
  /** The HTML page shows this section collapsed. */
  folded?: boolean;
  blocks: Block[];
}

export interface ReportDocument {
  title: string;
  sections: Section[];
}

export const code = (text: string): Span => ({ text, style: 'code' });
export const strong = (text: string): Span => ({ text, style: 'strong' });
export const muted = (text: string): Span => ({ text, style: 'muted' });
export const link = (text: string, href: string): Span => ({ text, style: 'link', href });

/** A column that is aligned to the right, as numbers are. */
export const right = (title: string): Column => ({ title, align: 'right' });

/** Returns no block if the list is empty. */
export function notes(items: Text[], tone?: 'warning'): NotesBlock[] {
  return items.length === 0 ? [] : [{ type: 'notes', items, tone }];
}

/** Such as "a, b and c". */
export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

export const plainText = (text: Text): string =>
  [text]
    .flat()
    .map((part) => (typeof part === 'string' ? part : part.text))
    .join('');
