import { join } from 'node:path';
import { packagePath } from '../../core/support/files.js';
import { shortDigest } from '../../run/lock/lock.js';
import { copyFiles } from '../../workflows/init/init-study.js';
import { lockSpec } from '../../workflows/lock/lock-spec.js';
import { printNote, type Printing } from '../output.js';
import run from './run.js';

export default async function demo(flags: Printing & { out: string }): Promise<void> {
  const study = join(flags.out, 'study');
  const spec = join(study, 'demo.yaml');
  await copyFiles(packagePath('datasets', 'demo'), study);
  printNote("The demo's data is model-written and model-labelled. It only shows the workflow.");
  printNote(`Locked ${spec} as ${shortDigest((await lockSpec(spec)).digest)}.`);
  await run(spec, flags);
}
