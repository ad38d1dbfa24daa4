// Prints how often the interval of a bill shows a saving, in samples of 50 sessions from some logs.
// Usage: node scripts/coverage/bill.js LOGS
import { replayBill, totalOf } from '../../dist/core/pruning/bill.js';
import { planEdits, RULES } from '../../dist/core/pruning/schedule.js';
import { readSessions } from '../../dist/data/transcripts/read-sessions.js';
import { seededRandom } from '../../dist/stats/random.js';
import { savingInterval } from '../../dist/stats/saving-interval.js';
import { pricedContexts } from '../../dist/workflows/replay/priced-contexts.js';

const [SESSIONS, SAMPLES] = [50, 1000];

const sessions = [];
for await (const { transcripts } of readSessions(process.argv.slice(2))) {
  const contexts = transcripts.flatMap(({ events }) => pricedContexts(events, {}));
  const usd = (plan) => totalOf(contexts.flatMap((one) => replayBill(one, plan(one))));
  const bill = usd(() => []);
  const savedBy = (rule) => bill - usd((one) => planEdits(one, RULES[rule]));
  if (bill > 0) sessions.push({ bill, rule: savedBy('mask-repaid'), batch: savedBy('mask-batch') });
}
const sum = (key) => sessions.reduce((total, session) => total + session[key], 0);
const [ruleShare, batchShare] = [sum('rule') / sum('bill'), sum('batch') / sum('bill')];

const CASES = {
  'No saving: rare large gains': ({ bill, rule }) => rule - ruleShare * bill,
  'No saving: rare large losses': ({ bill, rule }) => ruleShare * bill - rule,
  'No saving: the spread of mask-batch': ({ bill, batch }) => batch - batchShare * bill,
  'A saving of 5%': ({ rule }) => (rule * 0.05) / ruleShare,
};
for (const [name, savedOf] of Object.entries(CASES)) {
  const random = seededRandom('bill', name);
  const draw = () => {
    const session = sessions[Math.floor(random() * sessions.length)];
    return { bill: session.bill, saved: savedOf(session) };
  };
  let shown = 0;
  for (let sample = 0; sample < SAMPLES; sample++)
    shown += savingInterval(Array.from({ length: SESSIONS }, draw), 0.95).lower > 0;
  console.log(`${name}: shown in ${(100 * shown) / SAMPLES}% of ${SAMPLES} samples`);
}
