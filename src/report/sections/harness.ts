import type { CandidateSummary, Summary } from '../../analysis/summary.js';
import type { Machine } from '../../run/record.js';
import { code, type Section, type Text } from '../document.js';
import { counted, duration } from '../numbers.js';

export function harnessSection({ run, candidates }: Summary): Section {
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
    ],
  };
}

function machineText({ cpu, cores, memory_gb, platform, node, prereg }: Machine): string {
  const hardware = `${cpu}, ${counted(cores, 'core')}, ${memory_gb} GB`;
  return `${hardware}; ${platform}, Node ${node}, prereg-eval ${prereg}`;
}

function howItRan(candidate: CandidateSummary): string[] {
  const { runs, models, concurrency, setup_ms, warmup_ms, details = {} } = candidate;
  const said: string[] = [];
  if (models.length > 0) said.push(`Answered by ${models.join(', ')}.`);
  if (runs === 'recorded')
    said.push('Its answers, and any latency or cost, were recorded elsewhere.');
  else if (runs !== undefined) {
    const facts = [runs === 'local' ? 'Ran locally' : 'Ran remotely'];
    if (concurrency !== undefined) facts.push(`${counted(concurrency, 'call')} at a time`);
    if (setup_ms !== undefined) facts.push(`set-up ${duration(setup_ms)}`);
    if (warmup_ms !== undefined) facts.push(`warm-up ${duration(warmup_ms)}`);
    said.push(`${facts.join(', ')}.`);
  }
  const settings = Object.entries(details).map(([key, value]) => `${key} = ${value}`);
  if (settings.length > 0) said.push(`Details: ${settings.join('; ')}.`);
  return said;
}
