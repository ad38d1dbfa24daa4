import { readFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { kindOf } from '../../candidates/kinds.js';
import { namedVariables } from '../../candidates/remote/endpoint.js';
import type { RemoteConfig } from '../../candidates/remote/remote-fields.js';
import { SECRET_PATTERNS } from '../../core/masking/masker.js';
import { absolutePathsIn } from '../../core/support/absolute-paths.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import type { IntactRun } from '../../run/open-intact.js';
import { stringsIn } from '../results/stored-summary.js';
import type { Bundle } from './build-bundle.js';
import { findDatasetText, passagesOf, type Passage } from './find-dataset-text.js';

const MOST_SHOWN = 8;

/** Scans every file that is about to be published, and refuses if one holds private text. */
export function refuseLeaks(bundle: Bundle, run: IntactRun): void {
  const { lock, study } = run;
  const withData = bundle.form === 'with-data';
  const problems: Problem[] = [];
  const note = ({ file, line }: Partial<Passage>, what: string | undefined): void => {
    if (what !== undefined) problems.push({ file, line, message: `this would publish ${what}` });
  };

  const specs = [...(lock.earlier ?? []), lock].map(({ resolved }) => resolved);
  const ids = [...(lock.earlier ?? []), lock].flatMap(({ splits }) =>
    Object.values(splits).flatMap((split) => split.ids),
  );
  const prose = specs.map(({ title, disclosures, questions, probes, hypotheses }) => [
    ...[title, disclosures, questions, probes, hypotheses],
  ]);
  const [ownSecret, shape] = [ownSecretFinder(study), shapeFinder([...stringsIn(prose), ...ids])];
  const passages = passagesOf(bundle.files, bundle.log);
  for (const passage of passages) {
    // A report with data shows rows, and a row may hold a stack trace.
    const showsRows = withData && /\.(?:md|html)$/.test(passage.file);
    note(passage, ownSecret(passage.text) ?? (showsRows ? undefined : shape(passage.text)));
  }
  for (const [name, content] of bundle.data) note({ file: name }, ownSecret(content.toString()));

  const secrets = problems.length;
  if (!withData) {
    const { id, state } = lock.resolved.dataset;
    if (bundle.log && id !== undefined && String(state) === id)
      note({ file: 'spec.lock.json' }, `every row's text, since "${id}" is both id and state`);
    const prompts = Object.values(run.record.candidates).map(({ details }) => details.prompt);
    const wording = [...stringsIn([specs, lock.spec, prompts], false), ...ids];
    for (const [passage, row] of findDatasetText(passages, study, wording))
      note(passage, `text of the row "${row}"`);
  }
  if (problems.length === 0) return;

  const more = problems.length - MOST_SHOWN;
  const hints = [
    'The lock, the record and the decisions are hashed, so they cannot be cleaned: fix the cause and run again.',
    ...(problems.length > secrets ? ['If the text may be public, add --with-data.'] : []),
    ...(bundle.log ? ['--summary-only leaves those files out.'] : []),
  ];
  throw new InputError([
    ...problems.slice(0, MOST_SHOWN),
    {
      message: `Nothing was published${more > 0 ? `; there are ${more} more such places` : ''}.`,
      hint: hints.join(' '),
    },
  ]);
}

/** Describes the private information in a text, if it has any. It never repeats a key. */
export type Finder = (text: string) => string | undefined;

const KEY_NAME = /(?:^|_|API)(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;
/** Anything shorter is a dummy such as "none", which would be found everywhere. */
const SHORTEST_KEY = 8;
const KEY_KINDS = new Set(['private key', 'JWT', 'provider key']);
/** These name nobody, and are common names of folders. */
const ROLE_ACCOUNTS = new Set(['root', 'node', 'user', 'runner', 'admin', 'app', 'test', 'dev']);

/** Finds this user's keys, home folder and name. Not even a dataset may hold those. */
function ownSecretFinder({ spec, file }: LoadedStudy): Finder {
  const named = Object.values(spec.candidates).flatMap((config) =>
    kindOf(config).runs === 'remote' ? namedVariables(config as Partial<RemoteConfig>) : [],
  );
  const keys = [process.env, dotEnv(file.folder), dotEnv('.')]
    .flatMap((variables) => Object.entries(variables))
    .map(([name, value = '']) => ({ name, value: value.trim() }))
    .filter(({ name }) => KEY_NAME.test(name) || named.includes(name))
    .filter(({ value }) => value.length >= SHORTEST_KEY);
  const home = homedir().replace(/[\\/]+$/, '');
  const inHome = new RegExp(String.raw`(?<![\w.-])${literal(home)}(?![\w-])`);
  const users = userNames().filter((name) => !ROLE_ACCOUNTS.has(name));
  const inPath = users.map((name) => new RegExp(String.raw`[\\/~]${literal(name)}[\\/]`));
  return (text) => {
    const key = keys.find(({ value }) => text.includes(value));
    if (key) return `the value of ${key.name}`;
    if (home.length > 1 && inHome.test(text)) return 'the path of your home folder';
    return inPath.some((pattern) => pattern.test(text)) ? 'your user name in a path' : undefined;
  };
}

/** Finds whatever looks like a key or an absolute path, unless it is a part of the `wording`. */
function shapeFinder(wording: readonly string[]): Finder {
  const worded = wording.join('\n');
  const keyPatterns = SECRET_PATTERNS.filter(({ kind }) => KEY_KINDS.has(kind));
  return (text) => {
    for (const { pattern } of keyPatterns) {
      for (const [found] of text.matchAll(pattern))
        if (!worded.includes(found)) return 'what looks like a key';
    }
    const path = absolutePathsIn(text).find((one) => !worded.includes(one));
    return path && `the absolute path ${path}`;
  };
}

function dotEnv(folder: string): NodeJS.Dict<string> {
  try {
    const text = readFileSync(join(folder, '.env'), 'utf8').replace(/^\uFEFF/, '');
    return parseEnv(text);
  } catch {
    return {};
  }
}

function userNames(): string[] {
  const names = [process.env.USER, process.env.USERNAME];
  try {
    names.push(userInfo().username);
  } catch {
    // A container's user may have no account.
  }
  return [...new Set(names.flatMap((name) => name || []))];
}

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
