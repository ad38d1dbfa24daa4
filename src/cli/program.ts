import { Command, Option } from 'commander';
import { SPLITS } from '../core/item.js';
import { VERSION } from '../core/support/version.js';
import { templateNames } from '../workflows/init/template-names.js';
import {
  byteSize,
  latencyBudget,
  memorySize,
  portNumber,
  share,
  shareUpToAll,
  usd,
  wholeNumber,
  wholeNumbers,
} from './arguments.js';
import { addHarvestCommands } from './harvest-commands.js';

const EXIT_CODES = `
Exit codes: 0 done, whatever the verdict; 1 a bug; 2 bad input; 3 no lock, or a change since
the lock; 4 unfinished, and the same command resumes; 5 a --require was not met.`;

/** Each command's code is loaded when it is called, so that --help stays instant. */
function lazily(
  load: () => Promise<{ default: (...args: never[]) => Promise<void> }>,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => (await load()).default(...(args as never[]));
}

const names = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** Each replaces a setting of the spec's `gate:`, and so makes the result exploratory. */
function withGateFlags(command: Command): Command {
  return command
    .option('--latency <budget>', 'such as p95=50ms; may be repeated', latencyBudget)
    .option('--max-error <share>', 'among the decisions acted on, such as 0.05', share)
    .option('--max-harm <share>', "the limit on the decision point's harm rate", share)
    .option(
      '--max-stopped <share>',
      'for approval: the share of safe commands that the hook may stop',
      share,
    )
    .option('--max-cost <usd>', 'per 1,000 decisions', usd)
    .option('--question <name>', 'the question to gate')
    .option('--fallback <candidate>', 'the second stage of the cascades');
}

export function program(): Command {
  const prereg = new Command('prereg')
    .description('Write down what would convince you, lock it, run it, and get a verdict.')
    .version(VERSION)
    .addHelpText('after', EXIT_CODES)
    .exitOverride();
  const command = (usage: string, description: string): Command =>
    prereg.command(usage).description(description).option('--json', 'print the result as JSON');
  const requirement = new Option(
    '--require <verdict>',
    'exit with 5 unless every verdict is GO',
  ).choices(['go']);
  const timestamp = new Option('--timestamp <url>', 'have an RFC 3161 authority date the lock');
  const verbose = new Option('--verbose', 'print the whole report, without its charts');
  const picking = ['take', 'split', 'skipped', 'sheet'];
  const junit = new Option('--junit <file>', 'also write the verdicts as JUnit XML');
  const data = new Option('--data <folder>', "the spec's folder, if it has moved since the run");

  command('init [table]', 'write a commented spec for your table, or from a template')
    .option('--dir <folder>', 'where to write it', '.')
    .option('--state <columns>', 'the columns that candidates see, such as subject,body')
    .option('--label <column>', 'the column that holds the right answer')
    .option('--encoding <name>', 'of a table that is not UTF-8, such as windows-1252')
    .option('--spec <file>', 'for ci: the spec that the workflow runs')
    .option('--shards <n>', 'for ci: how many jobs share the run (default: 4)', wholeNumber)
    .addHelpText(
      'after',
      () =>
        `\nTemplates (the default is tickets):\n  ${templateNames().join('\n  ')}\n\n\`init ci\` writes a GitHub Actions workflow for a locked spec.`,
    )
    .action(lazily(() => import('./commands/init.js')));
  command('label [spec]', 'label unlabelled rows in the terminal, in a sheet or with a model')
    .option('--take <n>', 'how many rows; those picked earlier come first', wholeNumber)
    .addOption(new Option('--split <name>', 'take rows of one split only').choices(SPLITS))
    .option('--skipped', 'offer skipped rows again')
    .option('--sheet <file>', 'write the rows to a new CSV, to label in a spreadsheet')
    .addOption(
      new Option('--import <file>', 'read the labels from a filled sheet').conflicts(picking),
    )
    .option('--encoding <name>', 'of an imported sheet that is not UTF-8, such as windows-1252')
    .option('--from-model <name>', 'mark the imported labels as given by this model')
    .addOption(
      new Option('--by <candidate>', 'have it label the remaining training rows').conflicts([
        ...picking,
        'import',
      ]),
    )
    .option(
      '--max-cost <usd>',
      "pause --by before more is spent (default: the spec's max_cost)",
      usd,
    )
    .option('--keep-going', 'with --by, leave failing rows unlabelled in place of pausing')
    .option('--no-cache', 'with --by, ask again where a reply is cached')
    .action(lazily(() => import('./commands/label.js')));
  command('check [spec]', 'find every problem in a spec and its data')
    .option('--live', 'also try each candidate on one item that is not from test')
    .action(lazily(() => import('./commands/check.js')));
  command('plan [spec]', 'simulate the rules: the chance of each verdict by sample size')
    .option('--pilot <run>', "resample a finished run, in place of the spec's plan:")
    .option('--data <folder>', "the folder of the pilot's spec, if it has moved")
    .option('--sizes <list>', 'the test sizes to try, such as 200,500,1000', wholeNumbers)
    .option('--simulations <n>', 'studies for each size (default: 100 to 500)', wholeNumber)
    .action(lazily(() => import('./commands/plan.js')));
  command('lock [spec]', 'fix the spec, its data and its models before any result is seen')
    .addOption(timestamp)
    .action(lazily(() => import('./commands/lock.js')));
  command('amend [spec]', 'declare a change to a locked spec, and chain a new lock to the old')
    .requiredOption('--reason <text>', 'why; every report shows it')
    .addOption(timestamp)
    .action(lazily(() => import('./commands/amend.js')));
  command('run [spec]', 'run or resume a locked spec; also `prereg eval run`')
    .option('--out <folder>', 'the run folder (default: the unfinished or a new one in results/)')
    .option('--data <folder>', 'for the spec.yaml of a run or a bundle: where its data is')
    .option('--explore', 'try the spec as it stands on dev rows, with no lock')
    .addOption(
      new Option('--on <rows>', 'with --explore; rows once scored confirm nothing').choices([
        'dev',
        'test',
      ]),
    )
    .option('--limit <n>', 'with --explore, score only so many rows', wholeNumber)
    .option('--only <a,b>', 'with --explore, run only these candidates', names)
    .option('--no-cache', 'with --explore, pay for every remote call again')
    .option('--max-cost <usd>', "pause before more is spent (default: the spec's max_cost)", usd)
    .option('--keep-going', 'score an outage as failures, in place of pausing')
    .addOption(
      new Option('--shard <i/n>', 'run one part, such as 2/8').conflicts([
        'require',
        'stop',
        'junit',
      ]),
    )
    .option(
      '--max-memory <size>',
      'for local candidates timed together (default: half)',
      memorySize,
    )
    .addOption(
      new Option('--retime <run>', 'time the local candidates of a run again').conflicts([
        'shard',
        'stop',
      ]),
    )
    .option('--stop', 'close an unfinished run for good, and report on what it reached')
    .option('--reason <text>', 'why it is stopped')
    .addOption(junit)
    .addOption(requirement)
    .addOption(verbose)
    .action(lazily(() => import('./commands/run.js')));
  command('merge <shards...>', 'join the shards of a run, and analyse it')
    .option('--out <folder>', 'the run folder (default: one under results/)')
    .addOption(data)
    .addOption(requirement)
    .addOption(verbose)
    .action(lazily(() => import('./commands/merge.js')));
  command('runs [spec]', 'list the runs of a spec, with verdicts, figures and models').action(
    lazily(() => import('./commands/runs.js')),
  );
  command('diff <first> <second>', 'show what changed between two runs, item by item')
    .addOption(data)
    .addOption(
      new Option('--require <outcome>', 'exit with 5 if an accuracy fell').choices([
        'no-regression',
      ]),
    )
    .action(lazily(() => import('./commands/diff.js')));
  command('verify <run>', 'check a run or a published bundle, and recompute its figures')
    .addOption(data)
    .option(
      '--rerun [n]',
      "repeat n calls of each local candidate (default: 20); this runs the spec's own code",
      wholeNumber,
    )
    .option('--verbose', 'list each value that was only replayed, or is unconfirmed')
    .option('--tsa-ca <file>', 'require a timestamp of the lock from under this root certificate')
    .action(lazily(() => import('./commands/verify.js')));
  command('report [run]', 'show a run, by default the latest, and rebuild its reports')
    .addOption(data)
    .option('--out <folder>', "where to write them (default: the run's folder)")
    .option('--with-data', 'show texts and labels (default: as the folder has it)')
    .addOption(new Option('--without-data', 'name items by id alone').conflicts('withData'))
    .option('--csv <file>', 'also write the decisions as CSV')
    .addOption(junit)
    .addOption(requirement)
    .addOption(verbose)
    .action(lazily(() => import('./commands/report.js')));
  command('publish <run>', 'verify a run, and add it to a static site')
    .requiredOption('--to <folder>', 'the site')
    .option('--name <name>', "the study's folder in it (default: the spec's id)")
    .option('--with-data', 'add the dataset, and show texts and labels')
    .option('--summary-only', 'leave out the decisions, so that it cannot be verified')
    .addOption(data)
    .action(lazily(() => import('./commands/publish.js')));
  command('inspect [run]', 'find where the candidates go wrong, by default in the latest run')
    .option('--differ <a,b>', 'list the items on which two candidates disagree', names)
    .option('--by <column>', 'give the accuracy for each value of a column')
    .option('--suspect-labels', 'list the items whose label may be wrong')
    .option('--question <name>', 'inspect only this question')
    .option('--limit <n>', 'the most rows in a list (default: 10, or all with --json)', wholeNumber)
    .addOption(data)
    .action(lazily(() => import('./commands/inspect.js')));
  withGateFlags(command('compare <run>', 'compare the candidates as gates, with no model call'))
    .option('--threshold <number>', 'act at this threshold, with nothing certified', Number)
    .addOption(data)
    .action(lazily(() => import('./commands/compare.js')));
  withGateFlags(command('export <run>', 'write the recommended candidate as a gate to ship'))
    .option('--out <folder>', 'a new folder for the gate (default: one under gates/)')
    .option('--candidate <name>', 'export this one, in place of the recommended')
    .option('--uncertified', 'let the gate act although its study does not support that')
    .option('--standalone', 'also write gate.mjs, which runs without this package')
    .option('--cascade', 'also export the fallback, to answer where the candidate is unsure')
    .addOption(data)
    .action(lazily(() => import('./commands/export.js')));
  command('decide <gate>', 'answer each { id, state } line of stdin with an exported gate')
    .option('--log <file>', 'append each decision, with its state, as JSONL')
    .option('--junit <reports...>', 'in place of stdin: say which failed tests of a run to rerun')
    .option('--encoding <name>', 'of reports that are not UTF-8 (default: as each declares)')
    .addOption(
      new Option('--require <action>', 'exit with 5 unless every failure is one to rerun').choices([
        'rerun',
      ]),
    )
    .action(lazily(() => import('./commands/decide.js')));
  command('hook <harness> <gate>', 'answer one hook event of claude-code or codex from stdin')
    .option('--shadow', 'only log what the gate would have done')
    .option('--log <file>', 'append each decision, and what then happened, as JSONL')
    .option('--settings', 'print the settings that install this hook')
    .action(lazily(() => import('./commands/hook.js')));
  command('serve <gate>', "answer over HTTP: Jev's protocol, plain states and hook events")
    .option('--host <address>', 'any but loopback needs a key', '127.0.0.1')
    .option('--port <n>', '0 takes a free one', portNumber, 8787)
    .option('--api-key-env <name>', 'the variable that holds the key (default: PREREG_API_KEY)')
    .option('--log <file>', 'append each decision, with its state, as JSONL')
    .option('--max-body <size>', 'as sent and decompressed (default: 1MiB)', byteSize)
    .option('--deadline <time>', 'escalate a decision that takes longer, such as 50ms')
    .option('--shadow', 'on the hook routes, only log what the gate would have done')
    .action(lazily(() => import('./commands/serve.js')));
  command('monitor <gate> <log>', "compare a gate's log with its study, and audit its limit")
    .option(
      '--labels <file>',
      'audited answers, in the columns id and label; may be repeated',
      (file, earlier: string[] = []) => [...earlier, file],
    )
    .option('--encoding <name>', 'of labels that are not UTF-8, such as windows-1252')
    .option('--sheet <file>', 'write the drawn decisions that need a label, as CSV')
    .option('--audit-share <share>', 'of decisions to draw (default: 0.1)', shareUpToAll)
    .addOption(
      new Option('--require <status>', 'exit with 5 unless it is audited and ok').choices(['ok']),
    )
    .action(lazily(() => import('./commands/monitor.js')));
  command('replay <logs...>', "say what pruning would have done to the bill in an agent's logs")
    .option('--gate <folder>', 'also replay an exported compaction gate')
    .option(
      '--policy <file>',
      'also replay a module of your own; may be repeated',
      (file, earlier: string[] = []) => [...earlier, file],
    )
    .option('--prices <file>', 'USD per million tokens by model, in place of the built-in list')
    .option('--out <file>', 'where to write the page', 'replay.html')
    .action(lazily(() => import('./commands/replay.js')));
  addHarvestCommands(prereg);
  command('demo', 'lock and run a small study, with no network and no key')
    .option('--out <folder>', 'the run folder', 'prereg-demo')
    .addOption(verbose)
    .action(lazily(() => import('./commands/demo.js')));
  return prereg;
}
