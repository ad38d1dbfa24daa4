import { initCi } from '../../workflows/init/init-ci.js';
import { findSpec } from '../find-spec.js';
import { printProblems, printResult, type Printing } from '../output.js';

export default async function writeWorkflow(
  flags: Printing & { dir: string; spec?: string; shards?: number },
): Promise<void> {
  const spec = flags.spec ?? findSpec({ locked: true }, flags.dir);
  const result = await initCi(spec, flags.dir, flags.shards);
  printProblems(result.warnings, 'warning');
  const { files, secrets } = result;
  printResult(flags, result, () =>
    [
      `Wrote ${files.join(', ')}.`,
      ...(secrets.length > 0
        ? [`Add these secrets to the repository: ${secrets.join(', ')}.`]
        : []),
      'Commit it with the spec, its lock and its data. It then shows in the Actions tab.',
    ].join('\n'),
  );
}
