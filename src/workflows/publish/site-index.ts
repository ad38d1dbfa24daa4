import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import { messageOf, PreregError, type Problem } from '../../core/support/errors.js';
import { compareText } from '../../core/support/json.js';
import { answerOf } from '../../report/answer.js';
import { studyPath } from '../../report/details.js';
import { link, plainText, type Block } from '../../report/document.js';
import { htmlBlocks } from '../../report/html/blocks.js';
import { STYLE } from '../../report/html/style.js';
import { markdownBlocks, markdownText } from '../../report/markdown.js';
import { element, escapeMarkup } from '../../report/markup.js';
import { cautions } from '../../report/sections/opening.js';
import { relatedStudies } from '../../report/sections/reproduce.js';
import { verdictLegend, verdictList } from '../../report/sections/verdicts.js';
import { isAsPublished, readManifest, type Files, type Form } from '../../run/manifest.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { upgradeSummary } from '../results/migrate.js';
import { readSummary } from '../results/stored-summary.js';

/** Marks a generated index. A page without this mark is the user's, and is never replaced. */
const MARK = '<!-- Written by prereg publish, which replaces it. -->';
const TITLE = 'Studies';
const FORMS: Record<Form, string> = {
  'without-data': 'verifiable with its dataset',
  'with-data': 'verifiable on its own',
  'summary-only': 'summary only, so it cannot be verified',
};

export interface Listed {
  name: string;
  form: Form;
  summary: Summary;
  gate?: string;
}

/** A site's index.html and README.md, once `added` is in it. */
export async function siteIndex(site: string, added: Listed, warnings: Problem[]): Promise<Files> {
  const studies = [added, ...(await otherStudies(site, added.name, warnings))];
  studies.sort((a, b) => compareText(a.name, b.name));
  const files: Files = new Map([
    ['index.html', page(studies)],
    ['README.md', readme(studies)],
  ]);
  for (const name of files.keys()) {
    const file = join(site, name);
    if (!existsSync(file) || (await readFile(file, 'utf8').catch(() => '')).includes(MARK))
      continue;
    files.delete(name);
    warnings.push({ file, message: 'publish did not write this, so it is left as it is' });
  }
  return files;
}

export async function otherStudies(
  site: string,
  except: string,
  warnings: Problem[],
): Promise<Listed[]> {
  const studies: Listed[] = [];
  for (const entry of await readdir(site, { withFileTypes: true })) {
    const { name } = entry;
    if (name === except || !entry.isDirectory()) continue;
    try {
      const manifest = await readManifest(join(site, name));
      if (!manifest) continue;
      // The index says what the study's own report says.
      const file = RUN_FILES[RUN_FILES.reanalysis in manifest.files ? 'reanalysis' : 'summary'];
      const summary = await readSummary(join(site, name), file);
      if (summary && !(await isAsPublished(join(site, name), manifest, file)))
        warnings.push({ message: `${name} is left out of the index: its summary was edited` });
      else if (summary)
        studies.push({
          name,
          form: manifest.form,
          gate: manifest.gate,
          summary: upgradeSummary(summary),
        });
    } catch (error) {
      if (!(error instanceof PreregError)) throw error;
      warnings.push({ message: `${name} is left out of the index: ${messageOf(error)}` });
    }
  }
  return studies.sort((a, b) => compareText(a.name, b.name));
}

function facts({ form, summary: { status, history, run } }: Listed): string {
  const place = history ? [`run ${history.number} of ${history.runs.length}`] : [];
  return [status, ...place, run.started_at.slice(0, 10), FORMS[form]].join(' · ');
}

/** A row for each study. `file` is the kind of report that it links to. */
function overview(studies: Listed[], file: string): Block {
  const rows = studies.map(({ name, summary }) => [
    link(summary.title, studyPath(name, file)),
    plainText([answerOf(summary).text].flat()[0]!).replace(/[.:]$/, ''),
    Object.values(summary.hypotheses)
      .map(({ verdict }) => verdict)
      .join(', '),
    summary.amendments?.some(({ results_seen }) => results_seen)
      ? 'amended after results'
      : summary.status,
  ]);
  const columns = ['Study', 'Answer', 'Verdicts', 'Plan'].map((title) => ({ title, wraps: true }));
  return { type: 'table', columns, rows };
}

function entryBlocks({ name, gate, summary }: Listed, studies: Listed[], file: string): Block[] {
  const related = studies.filter((other) => gate && other.gate === gate && other.name !== name);
  return [
    answerOf(summary),
    ...relatedStudies(
      related.map((other) => other.name),
      file,
    ),
    ...verdictList(summary, { withLegend: false }),
    ...cautions({ ...summary, warnings: [] }),
  ];
}

function verdictsIn(studies: Listed[]): string[] {
  return studies.flatMap(({ summary }) =>
    Object.values(summary.hypotheses).map((it) => it.verdict),
  );
}

function page(studies: Listed[]): string {
  const sections = studies.map((study) => {
    const { name, summary } = study;
    return element(
      'section',
      { class: 'part' },
      element(
        'h2',
        {},
        element('a', { href: studyPath(name, RUN_FILES.html) }, escapeMarkup(summary.title)),
      ),
      element('p', { class: 'lead' }, escapeMarkup(facts(study))),
      htmlBlocks(entryBlocks(study, studies, RUN_FILES.html)),
    );
  });
  return `<!doctype html>
${MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${TITLE}</title>
<style>${STYLE}</style>
</head>
<body>
<header><h1>${TITLE}</h1>${htmlBlocks([overview(studies, RUN_FILES.html)])}<p class="muted">${verdictLegend(verdictsIn(studies))}</p></header>
${element('main', {}, sections.join('\n'))}
</body>
</html>
`;
}

function readme(studies: Listed[]): string {
  const parts = studies.flatMap((study) => [
    `## [${markdownText(study.summary.title)}](${studyPath(study.name, RUN_FILES.markdown)})`,
    markdownText(facts(study)),
    markdownBlocks(entryBlocks(study, studies, RUN_FILES.markdown)),
  ]);
  const table = markdownBlocks([overview(studies, RUN_FILES.markdown)]);
  return `${[MARK, `# ${TITLE}`, table, verdictLegend(verdictsIn(studies)), ...parts.filter(Boolean)].join('\n\n')}\n`;
}
