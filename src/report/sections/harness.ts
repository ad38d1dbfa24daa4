import { meanLoad } from '../../analysis/diagnostics/timing-warnings.js';
import type { CallsSummary, CandidateSummary, Summary } from '../../analysis/summary/summary.js';
import { count, counted, duration, percent } from '../../core/support/format.js';
import { dollars } from '../../run/estimate-cost.js';
import type { Machine } from '../../run/record.js';
import { code, notes, type Block, type Section, type Text } from '../document.js';

export function harnessSection({ run, candidates }: Summary): Section {
  const pauses = (run.pauses ?? []).map(
    ({ at, candidate, message }) =>
      `${candidate} was paused at ${at}, and later resumed: ${message}`,
  );
  const merged = run.merged_shards
    ? [
        `Merged from ${counted(run.merged_shards, 'shard')}. Each had the concurrency above, and they may have run at once.`,
      ]
    : [];
  return {
    title: 'Machine and harness',
    blocks: [
      {
        type: 'facts',
        facts: [
          ...run.machines.map((machine): [string, Text] => ['Machine', machineText(machine)]),
          ...Object.entries(candidates).map(([name, candidate]): [string, Text] => [
            name,
            [code(candidate.kind), `. ${howItRan(candidate).join(' ')}`.trimEnd()],
          ]),
        ],
      },
      ...notes([...timingText(run), ...merged, ...pauses]),
      ...Object.entries(candidates).flatMap(([name, { details: { prompt } = {} }]): Block[] =>
        prompt === undefined
          ? []
          : [
              { type: 'heading', text: `The prompt of ${name}` },
              { type: 'verbatim', text: String(prompt) },
            ],
      ),
    ],
  };
}

function timingText({ batches }: Summary['run']): string[] {
  if (!batches?.[0]) return [];
  const load = meanLoad(batches);
  const turns = `Local candidates took turns in shuffled rounds, as many together as fit in ${count(batches[0].max_memory_mb)} MB.`;
  return [load ? `${turns} Other processes used ${percent(load.others)} of the CPU.` : turns];
}

function machineText({ cpu, cores, memory_gb, platform, node, prereg }: Machine): string {
  const hardware = `${cpu}, ${counted(cores, 'core')}, ${memory_gb} GB`;
  return `${hardware}; ${platform}, Node ${node}, prereg-eval ${prereg}`;
}

function howItRan(candidate: CandidateSummary): string[] {
  const { runs, models, calls, details = {} } = candidate;
  const said: string[] = [];
  if (models.length > 0) said.push(`Answered by ${models.join(', ')}.`);
  if (candidate.reads_column)
    said.push('It reads a number from the dataset, so it has no latency or cost.');
  else if (runs === 'recorded')
    said.push('Its answers, and any latency or cost, were recorded elsewhere.');
  else if (runs !== undefined) said.push(policyText(candidate), callsText(calls));
  const settings = Object.entries(details)
    .filter(([key]) => key !== 'prompt')
    .map(([key, value]) => `${key} = ${value}`);
  if (settings.length > 0) said.push(`Details: ${settings.join('; ')}.`);
  return said;
}

function policyText(candidate: CandidateSummary): string {
  const { runs, concurrency, timeout_ms, retries, gap_ms, setup_ms, warmup_ms } = candidate;
  const facts = [runs === 'local' ? 'Ran locally' : 'Ran remotely'];
  if (concurrency !== undefined) facts.push(`${counted(concurrency, 'call')} at a time`);
  if (gap_ms !== undefined) facts.push(`at least ${duration(gap_ms)} apart`);
  if (timeout_ms !== undefined) facts.push(`timeout ${duration(timeout_ms)}`);
  if (retries) facts.push(`up to ${retries + 1} attempts with back-off or Retry-After`);
  if (setup_ms !== undefined) facts.push(`set-up ${duration(setup_ms)}`);
  if (warmup_ms) facts.push(`warm-up ${duration(warmup_ms)}`);
  return `${facts.join(', ')}.`;
}

function callsText({
  made,
  retried,
  faults,
  backoff_ms,
  queue_ms,
  spent_usd,
}: CallsSummary): string {
  const facts = [counted(made, 'call')];
  const failed = Object.entries(faults).map(([outcome, times]) => `${count(times)} × ${outcome}`);
  if (failed.length > 0) facts.push(`${count(retried)} retried (${failed.join(', ')})`);
  if (backoff_ms > 0) facts.push(`${duration(backoff_ms)} of back-off`);
  if (queue_ms > 0) facts.push(`${duration(queue_ms)} in the queue`);
  if (spent_usd !== null) facts.push(`${dollars(spent_usd)} in all`);
  return `${facts.join(', ')}.`;
}
