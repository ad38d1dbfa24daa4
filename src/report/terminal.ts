import pc from 'picocolors';
import type { Summary, Verdict } from '../analysis/summary/summary.js';
import { buildDocument } from './build-document.js';
import {
  code,
  muted,
  notes,
  strong,
  type Block,
  type ReportDocument,
  type Section,
  type Text,
  type VerdictBlock,
  type VerdictListBlock,
} from './document.js';
import { hangingIndent, styleText, terminalTable, wrapLine, type Screen } from './terminal-text.js';

export interface TerminalOptions {
  colour: boolean;
  /** In columns. */
  width: number;
  /** Shows the full report, without its charts. */
  verbose?: boolean;
}

/** Prose is hard to read on longer lines than this. */
const WIDEST = 110;
const NARROWEST = 30;
const INDENT = '  ';

const VERDICT_COLOURS = {
  GO: 'green',
  KILL: 'red',
  AMBIGUOUS: 'yellow',
  INVALID: 'magenta',
} as const satisfies Record<Verdict, string>;

/** The report as text, ending in a line break. Colour never carries information on its own. */
export function terminalReport(summary: Summary, options: TerminalOptions): string {
  return terminalDocument(buildDocument(summary, options.verbose ? 'full' : 'glance'), options);
}

export function terminalDocument(
  { title, sections }: ReportDocument,
  { colour, width }: TerminalOptions,
): string {
  const screen: Screen = {
    colours: pc.createColors(colour),
    // A terminal that does not know its size reports 0.
    width: Math.min(WIDEST, Math.max(NARROWEST, width || WIDEST)),
  };
  const lines = [
    ...wrapLine(styleText(strong(title), screen), screen.width),
    ...sections
      .filter(({ blocks }) => blocks.some(({ type }) => type !== 'figure'))
      .flatMap((section, at, shown) => [
        ...(section.part && section.part.title !== shown[at - 1]?.part?.title
          ? [
              '',
              ...render(
                {
                  type: 'paragraph',
                  text: [strong(`${section.part.title}.`), ` ${section.part.lead}`],
                },
                screen,
              ),
            ]
          : []),
        ...renderSection(section, screen),
      ]),
  ];
  return `${lines.map((line) => line.trimEnd()).join('\n')}\n`;
}

function renderSection({ title, blocks }: Section, screen: Screen): string[] {
  if (title === undefined) return renderAll(blocks, screen);
  const rule = '─'.repeat(Math.max(0, screen.width - title.length - 1));
  const heading = wrapLine(styleText([strong(title), ' ', muted(rule)], screen), screen.width);
  return ['', ...heading, ...indented(screen, (inner) => renderAll(blocks, inner))];
}

function renderAll(blocks: Block[], screen: Screen): string[] {
  const shown = blocks.filter((block) => block.type !== 'figure');
  return shown.flatMap((block, at) => {
    const before = shown[at - 1]?.type;
    const close =
      !before ||
      before === 'heading' ||
      (block.type === 'notes' && ['notes', 'table'].includes(before));
    return [...(close ? [] : ['']), ...render(block, screen)];
  });
}

function render(block: Exclude<Block, { type: 'figure' }>, screen: Screen): string[] {
  const { yellow, dim } = screen.colours;
  switch (block.type) {
    case 'heading':
      return wrapLine(styleText(strong(block.text), screen), screen.width);
    case 'paragraph':
      return wrapLine(styleText(block.text, screen), screen.width);
    case 'verbatim':
      return block.text.split('\n').map((line) => styleText(line, screen));
    case 'banner': {
      const label = badge(styleText(block.label, screen), yellow, screen);
      return hangingIndent(`${label} `, yellow(styleText(block.text, screen)), screen);
    }
    case 'answer':
      return [
        block.text,
        ...(block.caveats.length > 0 ? [muted(block.caveats.join(' '))] : []),
      ].flatMap((text) => wrapLine(styleText(text, screen), screen.width));
    case 'fold':
      return renderAll([{ type: 'heading', text: block.title }, ...block.blocks], screen);
    case 'verdict-list':
      return renderVerdictList(block, screen);
    case 'links':
    case 'explorer':
      return [];
    case 'facts':
      return block.facts.flatMap(([label, value]) =>
        hangingIndent(styleText(muted(`${label}: `), screen), styleText(value, screen), screen),
      );
    case 'notes': {
      const [mark, paint] = block.tone === 'warning' ? ['! ', yellow] : ['· ', dim];
      return block.items.flatMap((item) =>
        hangingIndent(paint(mark), paint(styleText(item, screen)), screen),
      );
    }
    case 'table':
      return terminalTable(block, screen);
    case 'verdict':
      return renderVerdict(block, screen);
  }
}

function renderVerdictList(
  { verdicts, removed, legend }: VerdictListBlock,
  screen: Screen,
): string[] {
  return [
    ...verdicts.flatMap(({ name, verdict, claim, figures, cautions }) => [
      ...verdictLine(verdict, [strong(`${name}:`), ` ${claim}`], screen),
      ...indented(screen, (inner) => [
        ...(figures ? wrapLine(styleText(muted(figures), inner), inner.width) : []),
        ...renderAll(notes(cautions, 'warning'), inner),
      ]),
    ]),
    ...renderAll([...notes(removed, 'warning'), ...notes(legend ? [legend] : [])], screen),
  ];
}

function verdictLine(verdict: Verdict, text: Text, screen: Screen): string[] {
  const label = badge(verdict, screen.colours[VERDICT_COLOURS[verdict]], screen);
  return hangingIndent(`${label} `, styleText(text, screen), screen);
}

function renderVerdict(block: VerdictBlock, screen: Screen): string[] {
  const { name, verdict, rules, evidence } = block;
  return [
    ...verdictLine(verdict, strong(name), screen),
    ...indented(screen, (inner) => [
      ...rules.flatMap(({ name, rule, held }) => {
        const { bold, dim } = inner.colours;
        const outcome = held ? bold('✓ held    ') : dim('✗ not held');
        return hangingIndent(
          `${outcome}  ${name.padEnd(4)} if `,
          styleText(code(rule), inner),
          inner,
        );
      }),
      '',
      ...renderAll(evidence, inner),
    ]),
  ];
}

function badge(word: string, paint: (text: string) => string, { colours }: Screen): string {
  return colours.isColorSupported ? colours.inverse(colours.bold(paint(` ${word} `))) : `[${word}]`;
}

function indented(screen: Screen, lines: (inner: Screen) => string[]): string[] {
  return lines({ ...screen, width: screen.width - INDENT.length }).map((line) => INDENT + line);
}
