// Expected values: the options as typed. Each row's state is its label, so an echo is always right.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lockSpec, runSpec } from '../../src/index.js';
import { jsonl } from '../helpers/folder.js';
import { json, serve } from '../helpers/server.js';
import { smallStudy } from '../helpers/study.js';

const ODD = '10 2 no 010 1.10 null None NA 1e3 __proto__ constructor =A1 2024-01-01'.split(' ');
const FOLDER = 'mes données';

const certain = (answer) => ODD.map((option) => [option, Number(option === answer)]);
const labelIn = (text) => /<(\S+?)>>/.exec(text)[1];

const ECHO = `const echo = (state, [{ options }]) =>
  ({ q: options.join() === ${JSON.stringify(ODD.join())} ? state.slice(1, -2) : null });`;

test('options that look like something else stay text and in order, from spec to report', async () => {
  const server = await serve(
    json(({ path, text }) => {
      const choice = labelIn(text);
      if (path.includes('chat'))
        return {
          choices: [
            { message: { content: JSON.stringify({ q: { answer: choice, confidence: 1 } }) } },
          ],
        };
      const pairs = certain(choice);
      if (!path.includes('decisions'))
        return {
          answers: { q: { type: 'choice', choice, probabilities: Object.fromEntries(pairs) } },
        };
      const probabilities = pairs.map(([value, probability]) => ({ value, probability }));
      return { answers: [{ name: 'q', type: 'choice', choice, probabilities }] };
    }),
  );
  const rows = (split) => ODD.map((label, at) => `${split}${at},<${label}>>,${label}\n`).join('');
  const weights = `{ ${ODD.map((option) => `${option}: 2`).join(', ')} }`;
  const files = {
    'spec.yaml': `prereg: 1
id: odd
seed: 0
dataset: { train: à lire.csv, calibration: c.csv, test: test.csv, id: id, state: text }
questions:
  q: { type: choice, instructions: Which?, label: label, options: { ${ODD.map((option) => `${option}: d`).join(', ')} } }
candidates:
  jev: &remote { kind: systemone, model: m-1, base_url: "${server.url}" }
  luna: { <<: *remote, kind: openai-decisions }
  chat: { <<: *remote, kind: chat, confidence: verbalized }
  own: { kind: module, path: own.mjs }
  child: { kind: command, command: [node, child.mjs] }
  old: { kind: recorded, file: old.jsonl }
  words: { kind: lexical, class_weight: ${weights} }
intervals: { resamples: 1000 }
gate: { candidates: [jev], max_error: 0.5, error_costs: ${weights} }
point: { type: approval, shortcut: [null, 010, __proto__] }
measures:
${ODD.map((option, at) => `  r${at}: { metric: recall, of: jev, option: ${option}, where: { label: ${option} } }`).join('\n')}
`,
    ['à lire.csv'.normalize('NFD')]: `id,text,label\n${rows('a')}`,
    'c.csv': `id,text,label\n${rows('c')}`,
    'test.csv': `id,text,label\n${rows('t')}`,
    'old.jsonl': jsonl(
      ODD.map((label, at) => ({ id: `t${at}`, probabilities: Object.fromEntries(certain(label)) })),
    ),
    'own.mjs': `${ECHO}\nexport default echo;`,
    'child.mjs': `import { createInterface } from 'node:readline';
${ECHO}
for await (const line of createInterface({ input: process.stdin })) {
  const { id, state, questions } = JSON.parse(line);
  console.log(JSON.stringify({ id, answers: echo(state, questions) }));
}`,
  };
  const study = smallStudy(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [join(FOLDER, name), text])),
  );
  const spec = join(study.folder, FOLDER, 'spec.yaml');
  await lockSpec(spec);
  const { summary } = await runSpec(spec, study);

  for (const name of ['jev', 'luna', 'chat', 'own', 'child', 'old'])
    expect([name, summary.candidates[name].questions.q.accuracy.estimate]).toEqual([name, 1]);
  for (const figure of Object.values(summary.measures))
    expect(figure).toMatchObject({ estimate: 1, n: 1 });
  for (const { text } of server.requests) {
    const places = ODD.map((option) => text.lastIndexOf(`"${option}"`));
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect(places).not.toContain(-1);
  }
  const lock = study.read(join(FOLDER, 'spec.lock.json'));
  const { resolved } = JSON.parse(lock);
  expect(resolved.questions.q.options).toEqual(ODD);
  for (const map of [resolved.gate.error_costs, resolved.candidates.words.class_weight])
    expect(Object.keys(map).sort()).toEqual(ODD.toSorted());
  expect(summary.point.settings.shortcut).toEqual(['null', '010', '__proto__']);
  const report = study.read('out/report.md').replaceAll('\\', '');
  for (const option of ODD) expect(report).toContain(option);
  expect(report).not.toMatch(/\[object|native code|undefined/);
});
