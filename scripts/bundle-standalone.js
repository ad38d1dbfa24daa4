// Bundles the runtimes that `prereg export --standalone` copies into a gate.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'rolldown';

/** Transformers.js imports a native image library as it loads. A gate only uses its tokenizer. */
const withoutSharp = {
  name: 'without-sharp',
  resolveId: (id) => (id === 'sharp' ? '\0sharp' : null),
  load: (id) => (id === '\0sharp' ? 'export default () => {};' : null),
};

// Node's own `performance` loads a dozen modules, and a gate only reads its clock.
const GLOBALS = `const require = process.getBuiltinModule;
const __filename = require('node:url').fileURLToPath(import.meta.url);
const performance = { now: () => process.uptime() * 1000 };`;

/** Each of `builds` writes into one folder, which lists the licences of all that they bundle. */
async function bundle(name, ...builds) {
  const dir = join('dist/standalone', name);
  rmSync(dir, { recursive: true, force: true });
  const chunks = [];
  for (const options of builds) {
    const { output } = await build({
      platform: 'node',
      ...options,
      output: {
        ...options.output,
        dir,
        // Error messages and `name` use the names of classes, so those are kept.
        minify: { compress: true, mangle: { keepNames: { class: true, function: false } } },
        entryFileNames: '[name].mjs',
        chunkFileNames: 'runtime/[name].mjs',
      },
    });
    chunks.push(...output);
  }
  const licences = ['.', ...bundledPackages(chunks)].map(licenceOf);
  writeFileSync(join(dir, 'LICENSES.txt'), licences.join('\n\n'));
}

/** The options of a build whose entry point is given as text. */
const entry = (name, source) => ({
  input: { [name]: 'entry' },
  plugins: [
    {
      name: 'entry',
      resolveId: (id) => (id === 'entry' ? id : null),
      load: (id) => (id === 'entry' ? source : null),
    },
  ],
  // Schemas are built as their modules load. This lets them be dropped, and zod with them.
  treeshake: {
    moduleSideEffects: false,
    propertyReadSideEffects: false,
    manualPureFunctions: ['z', 'namedMap', 'pairsSchema'],
  },
});

function bundledPackages(chunks) {
  const folders = chunks
    .flatMap(({ modules = {} }) => Object.entries(modules))
    .filter(([, { renderedLength }]) => renderedLength > 0)
    .flatMap(([id]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id.replaceAll('\\', '/')) ?? []);
  return [...new Set(folders)].sort();
}

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(join(folder, file), 'utf8').trim() : '';
  return `${name} ${version} (${license})\n\n${text}\n`;
}

for (const kind of ['lexical', 'shell']) {
  const file = JSON.stringify(resolve(`dist/gate/standalone/${kind}.js`));
  await bundle(
    kind,
    {
      ...entry('gate', `import { run } from ${file}; run(import.meta.url);`),
      // Importing a module of Node's also loads every part of it that `require` leaves until it is used.
      output: { codeSplitting: false, format: 'cjs', strict: false, postBanner: GLOBALS },
    },
    {
      ...entry('portable', `export { loadGate } from ${file};`),
      output: { codeSplitting: false, polyfillRequire: false },
    },
  );
}

await bundle('any-kind', {
  input: { gate: 'dist/gate/standalone/any-kind.js' },
  preserveEntrySignatures: false,
  // These cannot be bundled. A kind lists the ones that it needs in `packages`.
  external: ['onnxruntime-node', 'jiti'],
  plugins: [withoutSharp],
});
