import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { kindOf } from '../../candidates/kinds.js';
import { InputError, IntegrityError, type Problem } from '../../core/support/errors.js';
import { writeAtomically } from '../../core/support/files.js';
import { LEDGER_SUFFIX } from '../../run/ledger/ledger.js';
import { besideSpec, LOCK_SUFFIX, readLock } from '../../run/lock/lock-file.js';
import { holds } from '../publish/choose-target.js';

const USUAL_SHARDS = 4;
/** GitHub's limit on the jobs of a matrix. */
const MOST_SHARDS = 256;

export interface CiResult {
  spec: string;
  files: string[];
  /** The repository secrets that the workflow reads. */
  secrets: string[];
  warnings: Problem[];
}

/** Writes a GitHub Actions workflow for a locked spec. `root` is the top folder of the repository. */
export async function initCi(specPath: string, root: string, shards?: number): Promise<CiResult> {
  const spec = relative(root, specPath).split(sep).join('/');
  if (!holds(root, specPath))
    throw new InputError({
      message: `${specPath} is not inside ${root}`,
      hint: "Give the repository's top folder with --dir.",
    });
  if (spec.includes('${{')) throw new InputError(`GitHub would evaluate the path ${spec}`);
  if (shards !== undefined && (shards < 1 || shards > MOST_SHARDS))
    throw new InputError(`--shards must be from 1 to ${MOST_SHARDS}`);
  const lock = await readLock(besideSpec(specPath, LOCK_SUFFIX));
  if (!lock)
    throw new IntegrityError({
      message: `${specPath} has no lock`,
      hint: `Run \`prereg lock ${specPath}\` first.`,
    });

  const { id, candidates } = lock.resolved;
  const configs = Object.values(candidates);
  const secrets = [...new Set(configs.flatMap((config) => kindOf(config).secrets?.(config) ?? []))];
  // A run that stops early has to see all its decisions in one place.
  const underTest = configs.some(({ under_test }) => under_test);
  const usual = lock.spec.sequential || underTest ? 1 : USUAL_SHARDS;
  const ledger = besideSpec(spec, LEDGER_SUFFIX);
  const text = ciWorkflow({ spec, ledger, id, shards: shards ?? usual, secrets, underTest });
  const file = join(root, '.github', 'workflows', `prereg-${id}.yml`);
  if (existsSync(file) && (await readFile(file, 'utf8')) !== text)
    throw new InputError({
      message: `${file} is already there, and was left as it is`,
      hint: 'Move it, and run the command again.',
    });
  await writeAtomically(file, text);
  return { spec: specPath, files: [file], secrets, warnings: await dependencyWarnings(root) };
}

async function dependencyWarnings(root: string): Promise<Problem[]> {
  const pinned = await readFile(join(root, 'package-lock.json'), 'utf8').catch(() => '');
  if (pinned.includes('node_modules/prereg-eval"')) return [];
  return [
    {
      message: 'the workflow installs prereg-eval with `npm ci`, but no package-lock.json lists it',
      hint: 'Run `npm install --save-dev SOURCE`, with the git URL or the tarball that you installed it from.',
    },
  ];
}

export interface WorkflowSettings {
  /** The paths are relative to the repository, with `/` between folders. */
  spec: string;
  ledger: string;
  id: string;
  /** With 1, a single job makes the whole run. */
  shards: number;
  /** The workflow is then a regression test of every change, and publishes nothing. */
  underTest: boolean;
  /** The environment variables that the candidates read their keys from. */
  secrets: string[];
}

const SETUP = `
      - uses: actions/checkout@v4
        with:
          # A run records the commit that first held its lock.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install the version of prereg-eval that package-lock.json pins
        run: |
          npm ci
          echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
        env:
          ONNXRUNTIME_NODE_INSTALL: skip`;

/** A GitHub Actions workflow that runs a locked spec, compares it with the last run and publishes it. */
function ciWorkflow(settings: WorkflowSettings): string {
  const { spec, ledger, id, shards, secrets } = settings;
  const keys = secrets.map((name) => `\n          ${name}: \${{ secrets.${name} }}`).join('');
  const env = keys && `\n        env:${keys}`;
  const numbers = Array.from({ length: shards }, (_, at) => at + 1);
  const shardJob = `
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [${numbers.join(', ')}]
    env:
      SHARD: \${{ matrix.shard }}
    steps:${SETUP}
      - name: Run one shard
        run: prereg run "$SPEC" --shard "$SHARD/${shards}" --out "prereg-runs/shard-$SHARD"${env}
      - uses: actions/upload-artifact@v4
        if: \${{ !cancelled() }}
        with:
          name: shard-\${{ matrix.shard }}
          path: prereg-runs/shard-\${{ matrix.shard }}
`;
  const merge = `
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: prereg-runs
      - name: Merge the shards
        run: prereg merge prereg-runs/shard-* --out "$RUN"`;
  const runWhole = `
      - name: Run the spec
        run: prereg run "$SPEC" --out "$RUN"${env}`;

  const runJob = (name: string, more = ''): string => `jobs:${shards > 1 ? shardJob : ''}
  ${name}:${shards > 1 ? '\n    needs: shard' : ''}
    runs-on: ubuntu-latest${more}
    steps:${SETUP}${shards > 1 ? merge : runWhole}`;

  if (settings.underTest)
    return `name: ${JSON.stringify(`prereg ${id}`)}

on: [push, pull_request]

permissions:
  contents: read

env:
  SPEC: ${JSON.stringify(spec)}
  RUN: prereg-runs/run

${runJob('test')}
      - name: Fail unless every verdict is GO
        run: prereg report "$RUN" --require go
`;

  return `name: ${JSON.stringify(`prereg ${id}`)}

on:
  workflow_dispatch:
    inputs:
      accept:
        description: Replace the published run even if an accuracy fell
        type: boolean
  # A scheduled run notices a hosted model that changes. Each run pays for every call.
  # schedule:
  #   - cron: '17 4 * * 1'

concurrency: \${{ github.workflow }}

permissions:
  contents: read

env:
  SPEC: ${JSON.stringify(spec)}
  LEDGER: ${JSON.stringify(ledger)}
  STUDY: ${JSON.stringify(id)}
  SITE: site
  RUN: prereg-runs/run

${runJob('publish', '\n    permissions:\n      contents: write')}
      - name: Verify the run
        run: prereg verify "$RUN"
      - name: Compare it with the last published run
        id: diff
        continue-on-error: true
        run: |
          if [ -d "$SITE/$STUDY" ]; then
            prereg diff "$SITE/$STUDY" "$RUN" --require no-regression
          fi
      - name: Publish it without the dataset
        run: prereg publish "$RUN" --to "$SITE" --name "$STUDY$SUFFIX"
        env:
          # A run that fails the comparison is kept beside the last good one, and does not replace it.
          SUFFIX: \${{ steps.diff.outcome == 'failure' && !inputs.accept && '-rejected' || '' }}
      - name: Commit the ledger and the site
        if: \${{ !cancelled() }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          for path in "$LEDGER" "$(dirname "$LEDGER")/.gitattributes" "$SITE"; do
            if [ -e "$path" ]; then git add -- "$path"; fi
          done
          if git diff --cached --quiet; then exit 0; fi
          git commit --message "Record a run of $STUDY"
          git pull --rebase
          git push
      - name: Fail if the comparison failed
        if: \${{ steps.diff.outcome == 'failure' && !inputs.accept }}
        run: exit 1
`;
}
