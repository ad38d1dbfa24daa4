import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packagePath } from '../../core/support/files.js';
import type { Block, Part, ReportDocument, Section } from '../document.js';
import { element } from '../markup.js';
import { htmlBlocks, textElement, type Drawings } from './blocks.js';
import { STYLE } from './style.js';

/** The page's script. Line endings are normalised, since git may change them in a checkout. */
export const SCRIPT = `\n${readFileSync(packagePath('assets', 'report.js'), 'utf8').replaceAll('\r\n', '\n')}`;

const hash = (text: string): string =>
  `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** The page can load nothing, and run nothing but its own script. */
const POLICY = `default-src 'none'; style-src ${hash(STYLE)}; script-src ${hash(SCRIPT)}; base-uri 'none'; form-action 'none'`;

/** report.html: one file that needs no network. */
export function htmlPage({ title, sections }: ReportDocument, drawings: Drawings): string {
  const parts = new Map<string, Part & { sections: Section[] }>();
  for (const section of sections) {
    const { part } = section;
    if (!part) continue;
    if (!parts.has(part.title)) parts.set(part.title, { ...part, sections: [] });
    parts.get(part.title)!.sections.push(section);
  }
  const idOf = (section: Section): string => `section-${sections.indexOf(section)}`;
  const sectionHtml = (section: Section): string => {
    const heading = textElement('h3', section.title ?? '');
    const body = htmlBlocks(section.blocks, drawings);
    return section.folded
      ? element(
          'details',
          { id: idOf(section), class: 'section' },
          element('summary', {}, heading),
          body,
        )
      : element('section', { id: idOf(section) }, heading, body);
  };
  const idOfPart = (at: number): string => `part-${at + 1}`;
  const contents = [...parts.values()].map((part, at) =>
    textElement('a', part.title, { href: `#${idOfPart(at)}` }),
  );
  const first = sections.filter(({ part }) => !part).flatMap(({ blocks }) => blocks);
  const opening = first.filter(({ type }) => type !== 'links');
  const links = htmlBlocks(first.filter(({ type }) => type === 'links'));
  const main = [...parts.values()].map((part, at) =>
    element(
      'section',
      { class: 'part', id: idOfPart(at) },
      textElement('h2', part.title),
      textElement('p', part.lead, { class: 'lead' }),
      part.sections.map(sectionHtml).join('\n'),
    ),
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${textElement('title', title)}
<style>${STYLE}</style>
</head>
<body>
${element('header', {}, textElement('h1', title), firstScreen(opening, drawings))}
${element('nav', { 'aria-label': 'Contents' }, ...contents, links)}
${element('main', {}, main.join('\n'))}
<script>${SCRIPT}</script>
</body>
</html>
`;
}

/** The chart and the verdicts stand side by side where there is room. */
function firstScreen(blocks: Block[], drawings: Drawings): string {
  const isPaired = ({ type }: Block): boolean => type === 'figure' || type === 'verdict-list';
  const [from, to] = [blocks.findIndex(isPaired), blocks.findLastIndex(isPaired) + 1];
  if (from < 0) return htmlBlocks(blocks, drawings);
  return [
    htmlBlocks(blocks.slice(0, from), drawings),
    element('div', { class: 'overview' }, htmlBlocks(blocks.slice(from, to), drawings)),
    htmlBlocks(blocks.slice(to), drawings),
  ].join('\n');
}
