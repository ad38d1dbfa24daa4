import { asAccurate } from '../support/figures.js';
import { interleave } from '../support/interleave.js';
import { intents } from '../support/study.js';
import { trained } from '../support/trained.js';

export async function rounding(folder) {
  const { train, test } = await intents('clinc150', folder, { trainEvery: 3 });
  const inScope = (rows) => rows.filter(({ label }) => label !== 'oos');
  const measure = async (settings) => {
    const side = await trained({ kind: 'encoder', ...settings }, inScope(train));
    return (await interleave(inScope(test), { side }).finally(side.close)).side;
  };
  const lines = [];
  for (const model of ['fast', 'balanced']) {
    const exact = await measure({ model, dtype: 'fp32', early_exit: 0 });
    lines.push(asAccurate(`\`${model}\`, accuracy`, await measure({ model }), exact, 0.2));
  }
  return { peer: 'the same preset with `dtype: fp32` and `early_exit: 0`', lines };
}
