import type { Summary } from '../../analysis/summary/summary.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { DATA_FLAG, dataFlag, studyPath, type Location, type ReportDetails } from '../details.js';
import { code, link, listed, type Block, type Section, type Span, type Text } from '../document.js';

const INSTALL: Text = [
  'The ',
  code('prereg'),
  ' command comes from prereg-eval, and needs Node.js. To get it, run ',
  code('npm ci'),
  ' and ',
  code('npm link'),
  ' in a clone of its repository.',
];

const paragraph = (text: Text): Block => ({ type: 'paragraph', text });

export function reproduceSection(summary: Summary, { location }: ReportDetails): Section {
  return { title: 'Check it yourself', blocks: location ? blocksAt(summary, location) : [] };
}

/** A gate can pass one test and fail another, so its studies link to each other. */
export function relatedStudies(names: readonly string[] = [], file: string, site = ''): Block[] {
  const links = names.flatMap((name, at) => [
    at > 0 ? ', ' : '',
    link(name, site + studyPath(name, file)),
  ]);
  const text = ['The gate that was trained on these rows is also tested in ', ...links, '.'];
  return names.length > 0 ? [paragraph(text)] : [];
}

/** Links to the files beside the report, and to the site's index. */
export function fileLinks(location: Location | undefined): Block[] {
  if (!location) return [];
  const { form } = location;
  const whole = form !== 'summary-only' && form !== 'copy';
  const links: Span[] = [
    ...(form === 'run' || form === 'copy' ? [] : [link('All studies', '../index.html')]),
    ...(whole ? [link('Spec', RUN_FILES.spec), link('Lock', RUN_FILES.lock)] : []),
    link('Summary', RUN_FILES.summary),
  ];
  return [{ type: 'links', links }];
}

function blocksAt(summary: Summary, location: Location): Block[] {
  if (location.form === 'summary-only')
    return [
      paragraph(
        'Only the summary was published. To check it, ask the authors for the run folder, whose own report gives the commands.',
      ),
      paragraph(INSTALL),
    ];
  if (location.form === 'copy')
    return [
      paragraph(
        "This is a copy without the decisions. The report in the run's own folder gives the commands that check it. In any command here, RUN stands for that folder.",
      ),
      paragraph(INSTALL),
    ];
  const data = dataFlag(location);
  const rerun = rerunBlocks(summary, location);
  const usesData =
    data !== '' || (location.form === 'without-data' && location.unbundled.length > 0);
  return [
    paragraph([
      ...[INSTALL].flat(),
      " In this report's folder, these commands recompute the verdicts, list the errors and rebuild the report. They call no model.",
    ]),
    {
      type: 'verbatim',
      text: ['verify', 'inspect', 'report'].map((verb) => `prereg ${verb} .${data}`).join('\n'),
    },
    ...rerun,
    ...(usesData
      ? [
          paragraph([
            'Replace ',
            code('DATA'),
            " with the folder that holds the study's own files, which were not published. The spec names them.",
          ]),
        ]
      : []),
  ];
}

function rerunBlocks({ status, seen, candidates }: Summary, location: Location): Block[] {
  const { form, unbundled } = location;
  if (form === 'with-data' && unbundled.length > 0)
    return [
      paragraph(
        `It cannot be run again from here, because the files of ${listed(unbundled)} were not published.`,
      ),
    ];
  const data = form === 'without-data' && unbundled.length > 0 ? DATA_FLAG : dataFlag(location);
  const remote = Object.keys(candidates).filter((name) => candidates[name]!.runs === 'remote');
  const paid =
    remote.length > 0 ? ` It needs access to ${listed(remote)}, which may cost money.` : '';
  const explore = status === 'exploratory' && !seen ? ' --explore' : '';
  return [
    paragraph(`This asks every candidate again, and writes a new run beside this folder.${paid}`),
    {
      type: 'verbatim',
      text: `prereg run ${RUN_FILES.spec}${explore}${data}`,
    },
  ];
}
