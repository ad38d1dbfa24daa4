import AdmZip from 'adm-zip';
import { Masker } from '../../dist/core/masking/masker.js';
import { isoTime } from '../../dist/core/support/iso-time.js';
import { parseTable } from '../../dist/data/parse-table.js';
import { cellText } from '../../dist/data/table.js';

const TABLE = 'data/labeled/veloren.csv';
const MAX_LOG_CHARS = 3000;
/** Colour codes, and GitLab's markers for the sections of a log. */
const MARKUP = /\p{Cc}\[[\d;]*[A-Za-z]|section_(?:start|end):\d+:[\w.-]+/gu;

/** The failed CI jobs of Veloren, each with the end of its log. */
export async function velorenJobs([archive]) {
  const { rows } = await parseTable(new AdmZip(archive).readFile(TABLE), TABLE);
  const masker = new Masker();
  return rows.map(({ cells }) => ({
    id: cellText(cells.id),
    commit: cellText(cells.commit),
    created_at: isoTime(cellText(cells.created_at)),
    job: cellText(cells.name),
    log_tail: masker.text(plainLog(cellText(cells.log))).slice(-MAX_LOG_CHARS),
    label: cellText(cells.flaky) === '1' ? 'flaky' : 'real',
    label_source: cellText(cells.brown) === '1' ? 'rerun' : 'authors',
  }));
}

/** Removes markup, blank lines and lines that repeat the one before. */
function plainLog(log) {
  return log
    .replace(MARKUP, '')
    .split(/[\r\n]+/)
    .map((line) => line.trimEnd())
    .filter((line, at, lines) => line !== '' && line !== lines[at - 1])
    .join('\n');
}
