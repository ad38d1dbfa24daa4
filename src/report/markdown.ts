import type { Summary } from '../analysis/summary/summary.js';
import { oneLine } from '../core/support/format.js';
import { buildDocument } from './build-document.js';
import type { FigureBlock } from './chart.js';
import type { ReportDetails } from './details.js';
import {
  code,
  strong,
  type Block,
  type ReportDocument,
  type Span,
  type TableBlock,
  type Text,
  type VerdictBlock,
  type VerdictListBlock,
} from './document.js';

type Files = ReadonlyMap<FigureBlock, string>;

/** Ends a report that shows no data, so that rebuilding it keeps that form. */
export const WITHOUT_DATA_MARK = '<!-- prereg: without data -->';

/** report.md. The same input always gives the same bytes. */
export function markdownReport(summary: Summary, details: ReportDetails = {}): string {
  const document = buildDocument(summary, 'full', details);
  const { title, sections } = document;
  const files = figureFiles(document);
  const parts = sections.flatMap(({ part, title, blocks }, at) => [
    ...(part && part.title !== sections[at - 1]?.part?.title
      ? ['---', markdownText([strong(`${part.title}.`), ` ${part.lead}`])]
      : []),
    ...(title === undefined ? [] : [`## ${markdownText(title)}`]),
    ...blocks.map((block) => render(block, files)),
  ]);
  if (details.location && !details.errors) parts.push(WITHOUT_DATA_MARK);
  return `${[`# ${markdownText(title)}`, ...parts].join('\n\n')}\n`;
}

export function markdownBlocks(blocks: Block[], files: Files = new Map()): string {
  return blocks.map((block) => render(block, files)).join('\n\n');
}

function render(block: Block, files: Files): string {
  switch (block.type) {
    case 'heading':
      return `### ${markdownText(block.text)}`;
    case 'paragraph':
      return markdownLine(block.text);
    case 'verbatim': {
      const longest = Math.max(2, ...(block.text.match(/`+/g) ?? []).map((run) => run.length));
      const fence = '`'.repeat(longest + 1);
      return `${fence}text\n${block.text}\n${fence}`;
    }
    case 'banner':
      return `> ${markdownText([strong(`${block.label}.`), ` ${block.text}`])}`;
    case 'answer':
      return [block.text, block.caveats.join(' ')].map(markdownLine).filter(Boolean).join('\n\n');
    case 'fold':
      return `#### ${markdownText(block.title)}\n\n${markdownBlocks(block.blocks, files)}`;
    case 'verdict-list':
      return verdictList(block);
    case 'links':
      return block.links.map((it) => markdownText(it)).join(' · ');
    case 'explorer':
      return `${markdownLine(block.instead)} [report.html](report.html) has controls for this.`;
    case 'facts':
      return block.facts
        .map(([label, value]) => `- ${markdownText(strong(`${label}:`))} ${markdownText(value)}`)
        .join('\n');
    case 'notes':
      return block.tone === 'warning'
        ? block.items.map((item) => `> **Warning:** ${markdownText(item)}`).join('\n>\n')
        : block.items.map((item) => `- ${markdownLine(item)}`).join('\n');
    case 'table':
      return table(block);
    case 'figure': {
      const alt = markdownText(block.panels.map((panel) => panel.alt).join(' '));
      const title = /[.?]$/.test(block.title) ? block.title : `${block.title}.`;
      return `![${alt}](${files.get(block)})\n\n${markdownText([strong(title), ` ${block.caption}`])}`;
    }
    case 'verdict':
      return verdict(block, files);
  }
}

function table({ columns, rows }: TableBlock): string {
  return [
    columns.map(({ title }) => markdownText(title)),
    columns.map(({ align }) => (align === 'right' ? '---:' : '---')),
    ...rows.map((row) => row.map(markdownText)),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function verdictList({ verdicts, removed, legend }: VerdictListBlock): string {
  const lines = verdicts.map(({ name, verdict, claim, cautions }) =>
    [
      `- **${verdict}** ${markdownText(`${name}: ${claim}`)}`,
      ...cautions.map((caution) => `  - ${markdownText(strong(caution))}`),
    ].join('\n'),
  );
  const gone = removed.map((sentence) => `- ${markdownText(strong(sentence))}`);
  return [[...lines, ...gone].join('\n'), ...(legend ? [markdownLine(legend)] : [])].join('\n\n');
}

function verdict({ name, verdict, rules, evidence }: VerdictBlock, files: Files): string {
  const blocks: Block[] = [
    { type: 'heading', text: `${name}: ${verdict}` },
    {
      type: 'notes',
      items: rules.map(({ name, rule, held }) => [
        `${name} if `,
        code(rule.trim()),
        ': ',
        held ? strong('held') : 'did not hold',
      ]),
    },
    ...evidence,
  ];
  return markdownBlocks(blocks, files);
}

/** Matches inline markup. An underscore inside a word is not markup, so it is not escaped. */
const INLINE = /[\\`*[\]<>|~&#$@]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\./giu;

/** One line of Markdown that shows exactly this text. */
export function markdownText(text: Text): string {
  return [text].flat().map(span).join('').trim();
}

/** As `markdownText`, where the text opens a block and so could open a list or a rule. */
function markdownLine(text: Text): string {
  return markdownText(text)
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

function span(part: string | Span): string {
  const text = oneLine(typeof part === 'string' ? part : part.text);
  const escaped = text.replace(INLINE, '\\$&');
  if (typeof part === 'string' || part.style === 'muted' || text.trim() === '') return escaped;
  if (part.style === 'link') return `[${escaped}](${part.href})`;
  // Nothing can be escaped inside a code span, so text with a backtick or a pipe is not put in one.
  if (part.style === 'code') return /[`|]/.test(text) ? escaped : `\`${text}\``;
  return `**${escaped.trim()}**`;
}

/** A path for each figure that is safe in a link and on any file system, whatever its name. */
export function figureFiles({ sections }: ReportDocument): Map<FigureBlock, string> {
  const taken = new Set<string>();
  return new Map(
    figuresIn(sections.flatMap(({ blocks }) => blocks)).map((figure) => {
      const stem = figure.name
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '-')
        .slice(0, 60)
        .replace(/-$/, '');
      let name = stem;
      for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
      taken.add(name);
      return [figure, `figures/${name}.svg`];
    }),
  );
}

function figuresIn(blocks: Block[]): FigureBlock[] {
  return blocks.flatMap((block) => {
    if (block.type === 'verdict') return figuresIn(block.evidence);
    if (block.type === 'fold') return figuresIn(block.blocks);
    return block.type === 'figure' ? [block] : [];
  });
}
