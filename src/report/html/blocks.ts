import type { Verdict } from '../../analysis/summary/summary.js';
import type { FigureBlock } from '../chart.js';
import type {
  Block,
  ExplorerBlock,
  Span,
  TableBlock,
  Text,
  VerdictBlock,
  VerdictListBlock,
} from '../document.js';
import type { Drawing } from '../draw/canvas.js';
import type { DrawnFigure } from '../draw/draw-figure.js';
import { element, escapeMarkup, type Attributes } from '../markup.js';

export type Drawings = ReadonlyMap<FigureBlock, DrawnFigure>;

const SPANS: Record<Span['style'], [name: string, Attributes]> = {
  code: ['code', {}],
  strong: ['strong', {}],
  muted: ['span', { class: 'muted' }],
  warning: ['strong', { class: 'caution' }],
  link: ['a', {}],
};

/** An element that holds escaped document text. */
export function textElement(name: string, text: Text, attributes: Attributes = {}): string {
  const parts = [text].flat().map((part) => {
    if (typeof part === 'string') return escapeMarkup(part);
    const [tag, own] = SPANS[part.style];
    return element(tag, { ...own, href: part.href }, escapeMarkup(part.text));
  });
  return element(name, attributes, ...parts);
}

export function htmlBlocks(blocks: Block[], drawings: Drawings = new Map()): string {
  return blocks.map((block) => render(block, drawings)).join('\n');
}

function render(block: Block, drawings: Drawings): string {
  switch (block.type) {
    case 'heading':
      return textElement('h4', block.text);
    case 'paragraph':
      return textElement('p', block.text);
    case 'verbatim':
      return element('pre', {}, textElement('code', block.text));
    case 'banner':
      return textElement('p', [{ text: block.label, style: 'strong' }, ` ${block.text}`], {
        class: 'banner',
      });
    case 'answer':
      return (
        textElement('p', block.text, { class: 'answer' }) +
        (block.caveats.length > 0
          ? textElement('p', block.caveats.join(' '), { class: 'caveats' })
          : '')
      );
    case 'links':
      return element('p', { class: 'links' }, ...block.links.map((it) => textElement('span', it)));
    case 'explorer':
      return explorer(block);
    case 'facts':
      return element(
        'dl',
        {},
        ...block.facts.map(([label, value]) => textElement('dt', label) + textElement('dd', value)),
      );
    case 'notes':
      return element(
        'ul',
        { class: block.tone ?? 'notes' },
        ...block.items.map((item) => textElement('li', item)),
      );
    case 'fold':
      return element(
        'details',
        {},
        textElement('summary', block.title),
        htmlBlocks(block.blocks, drawings),
      );
    case 'table':
      return table(block);
    case 'figure':
      return figure(block, drawings.get(block)!);
    case 'verdict-list':
      return verdictList(block);
    case 'verdict':
      return verdict(block, drawings);
  }
}

function explorer({ kind, lead, data, instead }: ExplorerBlock): string {
  // With every "<" escaped, no text can close the script element.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return element(
    'div',
    { 'data-explorer': kind },
    textElement('p', lead, { class: 'lead' }),
    element('noscript', {}, textElement('p', instead)),
    element('script', { type: 'application/json' }, json),
    '\n',
  );
}

function table({ columns, rows }: TableBlock): string {
  const classes = columns.map(({ align, wraps }) => align ?? (wraps ? 'wraps' : undefined));
  // Prose at the end of a row would be out of sight on a phone, so such rows are stacked there.
  const stacks = columns.at(-1)?.wraps;
  const head = columns.map(({ title }, at) =>
    textElement('th', title, { scope: 'col', class: classes[at] }),
  );
  const body = rows.map((row) => {
    const cells = row.map((cell, at) =>
      textElement('td', cell, {
        class: classes[at],
        'data-title': stacks ? columns[at]?.title : undefined,
      }),
    );
    return `${element('tr', {}, ...cells)}\n`;
  });
  return element(
    'div',
    { class: stacks ? 'table stacks' : 'table', tabindex: 0 },
    element(
      'table',
      {},
      element('thead', {}, element('tr', {}, ...head)),
      element('tbody', {}, ...body),
    ),
  );
}

function figure({ title, caption, paired }: FigureBlock, { panels, legend }: DrawnFigure): string {
  const svg = ({ width, height, markup }: Drawing, attributes: Attributes): string =>
    element('svg', { viewBox: `0 0 ${width} ${height}`, width, height, ...attributes }, markup);
  const keys = legend.map((key) =>
    element('li', {}, svg(key, { 'aria-hidden': 'true' }), textElement('span', key.name)),
  );
  const drawn = panels.map((panel) =>
    element(
      'div',
      { class: 'panel' },
      panel.title === title ? '' : textElement('p', panel.title),
      svg(panel, { role: 'img', 'aria-label': panel.alt }),
    ),
  );
  return element(
    'figure',
    { class: panels.length === 1 ? 'single' : paired ? 'pairs' : undefined },
    element('div', { class: 'panels' }, ...drawn),
    element(
      'figcaption',
      {},
      keys.length > 0 ? element('ul', { class: 'legend' }, ...keys) : '',
      element('p', {}, textElement('strong', title), ' ', escapeMarkup(caption)),
    ),
  );
}

function badge(verdict: Verdict): string {
  return textElement('span', verdict, { class: `badge ${verdict.toLowerCase()}` });
}

function verdictList({ verdicts, removed, legend }: VerdictListBlock): string {
  const lines = verdicts.map(({ name, verdict, claim, cautions }) =>
    element(
      'li',
      {},
      badge(verdict),
      element(
        'div',
        {},
        textElement('span', [{ text: name, style: 'muted' }, ` ${claim}`], { class: 'claim' }),
        cautions.length > 0 ? textElement('p', cautions.join(' '), { class: 'caution' }) : '',
      ),
    ),
  );
  return element(
    'div',
    { class: 'verdicts' },
    element('ul', {}, ...lines),
    ...removed.map((sentence) => textElement('p', sentence, { class: 'caution' })),
    legend === undefined ? '' : textElement('p', legend, { class: 'muted' }),
  );
}

function verdict(block: VerdictBlock, drawings: Drawings): string {
  const rules = block.rules.map(({ name, rule, held }) =>
    textElement('li', [
      `${name} if `,
      { text: rule.trim(), style: 'code' },
      ': ',
      held ? { text: 'held', style: 'strong' } : 'did not hold',
    ]),
  );
  return element(
    'details',
    { class: 'verdict' },
    element(
      'summary',
      {},
      badge(block.verdict),
      ' ',
      textElement('span', [{ text: block.name, style: 'strong' }, ` ${block.figures}`]),
    ),
    element('ul', { class: 'rules' }, ...rules),
    htmlBlocks(block.evidence, drawings),
  );
}
