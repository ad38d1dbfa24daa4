import { on } from 'node:events';
import { emitKeypressEvents, type Key } from 'node:readline';
import { stateText } from '../../core/item.js';
import { count, oneLine } from '../../core/support/format.js';
import type { PlacedRow } from '../../data/read-rows.js';
import type { Pool } from '../../workflows/label/open-pool.js';
import { usesColour } from '../output.js';
import { Labeller } from './labeller.js';
import pc from 'picocolors';
import wrapAnsi from 'wrap-ansi';

/** These switch to the terminal's alternate screen with a hidden cursor, and back. */
const ENTER_SCREEN = '\x1b[?1049h\x1b[?25l';
const LEAVE_SCREEN = '\x1b[?25h\x1b[?1049l';
const CLEAR = '\x1b[H\x1b[J';

/** Shows one row at a time, and reads single keys. It draws on stderr, so `--json` can be redirected. */
export async function askInTerminal(pool: Pool, rows: PlacedRow[]): Promise<void> {
  const { stdin, stderr } = process;
  const labeller = new Labeller(pool, rows);
  const draw = (): void => {
    const screen = {
      width: stderr.columns || 80,
      height: stderr.rows || 24,
      colour: usesColour(stderr),
    };
    stderr.write(CLEAR + labellerScreen(labeller, screen).join('\n'));
  };
  const quit = (): void => void stdin.emit('keypress', '', { name: 'c', ctrl: true });
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on('end', quit);
  process.on('SIGTERM', quit);
  stderr.on('resize', draw).write(ENTER_SCREEN);
  try {
    draw();
    for await (const [, key] of on(stdin, 'keypress') as AsyncIterable<[string, Key]>) {
      labeller.press(key);
      if (labeller.hasQuit) break;
      draw();
    }
  } finally {
    stderr.off('resize', draw).write(LEAVE_SCREEN);
    process.off('SIGTERM', quit);
    stdin.setRawMode(false).off('end', quit).pause();
  }
}

const SHOWN_MATCHES = 8;

interface Screen {
  width: number;
  height: number;
  colour: boolean;
}

/** The lines of the labeller's screen. It shows only the state: no model's answer, and not the split. */
export function labellerScreen(labeller: Labeller, { width, height, colour }: Screen): string[] {
  const { bold, dim, inverse } = pc.createColors(colour);
  const wrap = (text: string): string[] =>
    wrapAnsi(text, width, { hard: true, trim: false }).split('\n');
  const fit = (text: string): string =>
    wrapAnsi(text, width, { hard: true, trim: false, wordWrap: false }).split('\n')[0]!;
  const { rows, at, question, keys, matches, cursor, notice } = labeller;
  if (question === undefined)
    return [bold('That was the last row.'), notice, '', dim('Enter finish   ← undo')].map(fit);

  const first = keys ? 0 : Math.max(0, cursor - SHOWN_MATCHES + 1);
  const shown = matches.slice(first, keys ? undefined : first + SHOWN_MATCHES);
  const options = shown.map((option, place) => {
    const description = question.descriptions[option];
    const name = oneLine(question.options[option]!);
    const selected = first + place === cursor;
    const key = keys ? `${bold(keys[option])}  ` : '';
    return `${selected ? '>' : ' '} ${key}${selected ? inverse(name) : name}${description ? dim(`  ${oneLine(description)}`) : ''}`;
  });
  const search = `Search: ${labeller.query}▏ ${dim(`${count(matches.length)} of ${count(question.options.length)} options`)}`;
  const footer = [
    '',
    ...wrap(bold(oneLine(question.instructions))).slice(0, 3),
    // The list keeps its height while the user types, so that the text above does not move.
    ...(keys
      ? options
      : [search, ...options, ...Array<string>(SHOWN_MATCHES - options.length).fill('')]),
    '',
    dim(
      keys
        ? 's skip   u undo   q save and quit'
        : 'Type to search   ↑↓ Enter choose   → skip   ← undo   Esc save and quit',
    ),
  ];

  const lines = wrap(printable(stateText(rows[at]!.item.state)));
  const room = Math.max(1, height - footer.length - 2);
  const pages = Math.ceil(lines.length / room);
  const page = labeller.page % pages;
  const more = pages > 1 ? `   page ${page + 1} of ${pages}, Tab for more` : '';
  return [
    `${bold(`Row ${count(at + 1)} of ${count(rows.length)}`)}${more}   ${dim(notice)}`,
    '',
    ...lines.slice(page * room, (page + 1) * room),
    ...footer,
  ].map(fit);
}

/** A log can hold escape sequences, which must not reach the terminal. */
function printable(text: string): string {
  return text.replaceAll('\t', '    ').replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}
