import type { Summary } from '../analysis/summary.js';
import { buildDocument } from './build-document.js';
import { code, strong, type Block, type TableBlock, type VerdictBlock } from './document.js';
import { markdownLine, markdownText } from './markdown-text.js';

/** report.md. The same summary always gives the same bytes. */
export function markdownReport(summary: Summary): string {
  const { title, sections } = buildDocument(summary, 'full');
  const parts = sections.flatMap((section) => [
    ...(section.title === undefined ? [] : [`## ${markdownText(section.title)}`]),
    ...section.blocks.map(render),
  ]);
  return `${[`# ${markdownText(title)}`, ...parts].join('\n\n')}\n`;
}

function render(block: Block): string {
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
    case 'verdict':
      return verdict(block);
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

function verdict({ name, verdict, claim, reason, rules, evidence }: VerdictBlock): string {
  const blocks: Block[] = [
    { type: 'heading', text: `${name}: ${verdict}` },
    { type: 'paragraph', text: [strong('Claim:'), ` ${claim}`] },
    {
      type: 'notes',
      items: rules.map(({ name, rule, held }) => [
        `${name} if `,
        code(rule.trim()),
        ': ',
        held ? strong('held') : 'did not hold',
      ]),
    },
    { type: 'paragraph', text: reason },
    ...evidence,
  ];
  return blocks.map(render).join('\n\n');
}
