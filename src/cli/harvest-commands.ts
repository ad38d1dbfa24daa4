import { Option, type Command } from 'commander';
import { wholeNumber } from './arguments.js';

type Source = 'git' | 'junit' | 'trace' | 'log';

/** `prereg harvest` and its sources. Their code is loaded when one is called. */
export function addHarvestCommands(prereg: Command): void {
  const harvest = prereg
    .command('harvest')
    .description('turn commits, test reports, traces or logs into a dataset and a spec');
  const source = (name: Source, usage: string, description: string): Command =>
    harvest
      .command(`${name} ${usage}`)
      .description(description)
      .option('--out <folder>', 'where to write; no file is replaced', `harvest-${name}`)
      .option('--json', 'print the result as JSON')
      .action(async (input: unknown, flags: unknown) =>
        (await import('./commands/harvest.js'))[name](input as never, flags as never),
      );

  source('git', '[repository]', 'commit message and file: did the change touch it?')
    .option('--rev <revision>', 'a branch or a range (default: HEAD)')
    .option('--commits <n>', 'how many of the latest to read (default: 500)', wholeNumber)
    .option('--negatives <n>', 'untouched files for each commit (default: 5)', wholeNumber)
    .option('--max-files <n>', 'skip commits that change more (default: 20)', wholeNumber)
    .option('--seed <n>', 'fixes the draw of untouched files (default: 7)', wholeNumber);
  source('junit', '[folder]', 'a failed test: mine, flaky or pre-existing?')
    .option('--base <reports...>', 'files or folders, from before the change')
    .option('--change <reports...>', 'from the first run on the change')
    .option('--reruns <reports...>', 'from later runs on the same change')
    .option('--min-reruns <n>', 'that must fail for a lasting failure (default: 1)', wholeNumber)
    .option('--encoding <name>', 'of reports that are not UTF-8 (default: as each declares)')
    .addHelpText('after', '\nFor many changes: FOLDER/NAME/base.xml, change.xml, reruns/*.xml');
  source(
    'trace',
    '<logs...>',
    "an agent's logs: which outputs are needed, or which commands are safe?",
  )
    .addOption(
      new Option('--point <name>', 'the decision (default: compaction)').choices([
        'compaction',
        'approval',
      ]),
    )
    .option('--prices <file>', 'USD per million tokens by model, in place of the built-in list')
    .option('--batch <n>', 'tool outputs from one batch to the next (default: 10)', wholeNumber)
    .option('--keep <n>', 'latest outputs that wait for the next batch (default: 3)', (text) =>
      text === '0' ? 0 : wholeNumber(text),
    )
    .addHelpText(
      'after',
      '\nReads the logs of Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode and pi,\nOpenTelemetry spans, and ATIF, SWE-agent and mini-swe-agent trajectories.',
    );
  source('log', '<decisions>', 'logged states or decisions, labelled by any later outcomes')
    .option('--outcomes <file>', 'a JSONL, CSV or JSON table (default: the log itself)')
    .option('--encoding <name>', 'of files that are not UTF-8, such as windows-1252')
    .option('--options <list>', 'the possible answers, if the log does not show them all: a,b,c')
    .option('--keep-unlabelled', 'keep decisions that have no outcome, for `prereg label`')
    .option('--key <column>', 'joins a decision to its outcome (default: the id)')
    .option('--outcome-key <column>', 'the same, in the outcomes (default: as --key)')
    .option('--label <column>', 'the outcome itself (default: label)')
    .option('--map <pairs>', 'from outcome to right answer: success=cheap,failure=strong')
    .option('--any-answer', 'a success also labels decisions that acted on another answer')
    .option('--question <name>', 'the one to keep, if the log has several')
    .option('--id <column>', 'names a decision (default: id)')
    .option('--state <columns>', 'what was decided on: one, or a,b,c (default: state)')
    .option('--answer <column>', '(default: answer)')
    .option('--ignore-answer', 'the column `answer` is not a decision')
    .option('--confidence <column>', '(default: confidence)')
    .option('--probabilities <column>', '(default: probabilities)')
    .option('--latency <column>', 'in ms (default: latency_ms)')
    .option('--tier <column>', 'whether it was acted on (default: tier)')
    .option('--group <column>', 'rows that belong together (default: group, or the key)')
    .option('--time <column>', '(default: created_at, time, timestamp or at)');
}
