import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { codeOf, InputError, messageOf, PreregError } from '../../core/support/errors.js';
import { decideLines } from '../commands/decide-lines.js';
import { HOOK_USAGE_ERROR, runHook } from '../commands/run-hook.js';
import { warn } from '../commands/warn.js';
import type { LoadedGate } from '../gate.js';

const USAGE = `Usage: node gate.mjs [decide] [--log FILE]
       node gate.mjs hook claude-code|codex [--shadow] [--log FILE] [--settings]

decide reads lines such as {"id":"a","state":"some text"} on stdin, and writes one decision a line.
hook reads one hook event on stdin. With --settings, it prints what to add to the harness.`;

const OPTIONS = {
  log: { type: 'string' },
  shadow: { type: 'boolean' },
  settings: { type: 'boolean' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

/** The command line of gate.mjs. `url` is that file's, and the gate is in its folder. */
export async function main(url: string, load: (folder: string) => LoadedGate): Promise<void> {
  const script = fileURLToPath(url);
  const args = process.argv.slice(2);
  try {
    const { values: flags, positionals } = parseArgs({
      args,
      options: OPTIONS,
      allowPositionals: true,
    });
    const [command = 'decide', harness] = positionals;
    const open = (): LoadedGate => load(dirname(script));
    if (flags.help) process.stdout.write(`${USAGE}\n`);
    else if (command === 'hook' && harness !== undefined)
      await runHook(harness, open, flags, [script, command, harness]);
    else if (command === 'decide' && harness === undefined && !flags.shadow && !flags.settings)
      await decideLines(open(), flags);
    else throw new InputError(`cannot run "${args.join(' ')}"\n\n${USAGE}`);
  } catch (error) {
    const isUsage = codeOf(error)?.startsWith('ERR_PARSE_ARGS');
    const failure = isUsage ? new InputError(`${messageOf(error)}\n\n${USAGE}`) : error;
    if (!(failure instanceof PreregError)) throw failure;
    warn(`error: ${failure.message}`);
    process.exitCode = args.includes('hook') ? HOOK_USAGE_ERROR : failure.exitCode;
  }
}
