import type { Key } from 'node:readline';
import type { LabelledQuestion } from '../../core/question.js';
import { oneLine } from '../../core/support/format.js';
import type { PlacedRow } from '../../data/read-rows.js';
import { openQuestions, record, type Pool } from '../../workflows/label/open-pool.js';

/** With more options than digit keys, the user searches for one. */
const MOST_KEYED_OPTIONS = 9;

/** The state of a labelling session. Every label is saved before the next row is shown. */
export class Labeller {
  readonly rows: readonly PlacedRow[];
  /** The index of the row on screen. */
  at = 0;
  query = '';
  /** The highlighted entry of `matches`, or -1, so that a stray Enter labels nothing. */
  cursor = -1;
  /** How many pages of a long state were scrolled past. */
  page = 0;
  /** What the previous key did. */
  notice = '';
  hasQuit = false;
  private readonly pool: Pool;

  constructor(pool: Pool, rows: readonly PlacedRow[]) {
    this.pool = pool;
    this.rows = rows;
  }

  /** Undefined after the last row, where the user can still undo. */
  get question(): LabelledQuestion | undefined {
    const row = this.rows[this.at];
    return row && openQuestions(this.pool, row)[0];
  }

  /** The key of each option, or undefined if there are too many options for single keys. */
  get keys(): readonly string[] | undefined {
    const { type, options = [] } = this.question ?? {};
    if (type === 'noul') return ['n', 'y'];
    // Levels such as 0 to 4 are their own keys, so that pressing 1 never means 0.
    if (options.every((option) => /^\d$/.test(option))) return options;
    return options.length <= MOST_KEYED_OPTIONS
      ? options.map((_, at) => String(at + 1))
      : undefined;
  }

  /** The indexes of the options that match the search. Matches in the name come before those in the description. */
  get matches(): number[] {
    const { options = [], descriptions = [] } = this.question ?? {};
    const plain = (text: string): string =>
      text
        .toLowerCase()
        .replace(/[\s_-]+/g, ' ')
        .trim();
    const query = plain(this.query);
    const hasWords = (text: string): boolean =>
      query.split(' ').every((word) => text.includes(word));
    const ranks = options.map((option, at) => {
      const name = plain(option);
      const tests = [
        name === query,
        name.startsWith(query),
        hasWords(name),
        hasWords(`${name} ${plain(descriptions[at] ?? '')}`),
      ];
      return tests.indexOf(true);
    });
    return [...options.keys()]
      .filter((at) => ranks[at]! >= 0)
      .sort((a, b) => ranks[a]! - ranks[b]!);
  }

  press({ name, ctrl, meta, sequence = '' }: Key): void {
    const { keys, question } = this;
    const typed = ctrl || meta || /\p{Cc}/u.test(sequence) ? '' : sequence;
    const command = keys ? typed.toLowerCase() : '';
    if ((ctrl && (name === 'c' || name === 'd')) || command === 'q') this.hasQuit = true;
    else if (name === 'escape' && this.query !== '') this.search('');
    else if (name === 'escape' || (name === 'return' && !question)) this.hasQuit = true;
    else if (name === 'left' || (ctrl && name === 'z') || command === 'u') this.undo();
    else if (question === undefined) return;
    else if (name === 'right' || command === 's') this.skip();
    else if (name === 'pagedown' || name === 'tab') this.page++;
    else if (name === 'pageup') this.page = Math.max(0, this.page - 1);
    else if (name === 'down') this.cursor = Math.min(this.cursor + 1, this.matches.length - 1);
    else if (name === 'up')
      this.cursor = Math.min(Math.max(this.cursor - 1, 0), this.matches.length - 1);
    else if (name === 'return') this.choose(question, this.matches[this.cursor]);
    else if (keys) this.choose(question, keys.indexOf(command));
    else if (name === 'backspace') this.search([...this.query].slice(0, -1).join(''));
    else if (typed !== '') this.search(this.query + typed);
  }

  private search(query: string): void {
    this.query = query;
    this.cursor = query.trim() === '' ? -1 : 0;
  }

  private choose({ name: question, options }: LabelledQuestion, index = -1): void {
    const label = options[index];
    if (label === undefined) return;
    const id = this.rows[this.at]!.logId;
    record(this.pool, [{ event: 'label', id, question, label, source: 'terminal' }]);
    this.show(this.question ? this.at : this.at + 1, `Saved: ${oneLine(label)}`);
  }

  private skip(): void {
    record(this.pool, [{ event: 'skip', id: this.rows[this.at]!.logId }]);
    this.show(this.at + 1, 'Skipped.');
  }

  /** Clears the current row if it is partly labelled, and otherwise the previous row. */
  private undo(): void {
    const isPartial = this.pool.log.get(this.rows[this.at]?.logId ?? '')?.labels.size;
    const at = isPartial ? this.at : this.at - 1;
    if (at < 0) return this.show(0, 'There is nothing to undo in this session.');
    record(this.pool, [{ event: 'undo', id: this.rows[at]!.logId }]);
    this.show(at, 'Undone.');
  }

  private show(at: number, notice: string): void {
    [this.at, this.notice, this.page] = [at, notice, 0];
    this.search('');
  }
}
