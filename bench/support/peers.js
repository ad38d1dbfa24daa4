import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modelFiles } from '../../dist/candidates/onnx/source.js';
import { cachePath, packagePath } from '../../dist/core/support/files.js';
import { timed } from './timed.js';

const PROMPTFOO = 'promptfoo@0.126';
/** promptfoo needs a later Node than we do. */
const NODE_BINARY = `node-${process.platform === 'darwin' && process.arch === 'arm64' ? 'bin-' : ''}${process.platform}-${process.arch}`;
const PYTHON_PACKAGES = [
  'scipy~=1.17',
  'onnxruntime~=1.32',
  'tokenizers~=1.0',
  'scikit-learn~=1.9',
  'fasttext-numpy2-wheel~=0.9',
];

export const PEER_ENVIRONMENT = {
  ORT_DISABLE_TELEMETRY: '1',
  PYTHONDONTWRITEBYTECODE: '1',
};

/** An install that was cut short has no mark, and is made again. */
function installed(name, install) {
  const folder = cachePath('bench', name);
  const mark = join(folder, 'installed');
  if (existsSync(mark)) return folder;
  console.error(`Installing ${name} into ${folder}`);
  mkdirSync(folder, { recursive: true });
  install(folder, (command, args) =>
    execFileSync(command, args, { cwd: folder, stdio: ['ignore', 2, 2] }),
  );
  writeFileSync(mark, '');
  return folder;
}

/** The folder of promptfoo's package, and the Node that runs it. */
export function promptfoo() {
  const folder = installed('promptfoo', (into, run) => {
    const flags = ['--prefix', into, '--no-audit', '--no-fund', '--ignore-scripts'];
    run('npm', ['install', ...flags, PROMPTFOO, `${NODE_BINARY}@24`]);
  });
  const modules = join(folder, 'node_modules');
  return { home: join(modules, 'promptfoo'), node: join(modules, NODE_BINARY, 'bin/node') };
}

export function python() {
  if (process.env.PREREG_BENCH_PYTHON) return process.env.PREREG_BENCH_PYTHON;
  const folder = installed('python-peers', (into, run) => {
    run('python3', ['-m', 'venv', into]);
    run(join(into, 'bin/pip'), ['install', '--disable-pip-version-check', ...PYTHON_PACKAGES]);
  });
  return join(folder, 'bin/python');
}

/** Times a script of bench/peers, and adds the JSON that it prints. */
export async function pythonPeer(script, args, cwd) {
  const env = PEER_ENVIRONMENT;
  const run = await timed(python(), [packagePath('bench/peers', script), ...args], { cwd, env });
  return { ...run, ...JSON.parse(run.stdout) };
}

/** The ONNX export of the presets' MiniLM, and its tokenizer. */
export async function onnxModel(dtype) {
  const { folder, graph } = await modelFiles(
    { model: 'Xenova/all-MiniLM-L6-v2', dtype },
    { folder: '.' },
  );
  return [join(folder, graph), join(folder, 'tokenizer.json')];
}
