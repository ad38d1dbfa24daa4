import { note } from '../../core/note.js';
import { FAILED } from '../columns.js';
import type { Need } from './metric.js';

export const ANSWER: Need = { name: 'answer', met: ({ answer }, row) => answer[row] !== FAILED };

export const CERTAINTY: Need = {
  name: 'probability or confidence',
  met: ({ probability, confidence }, row) =>
    !Number.isNaN(probability[row]) || !Number.isNaN(confidence[row]),
};

export const LATENCY: Need = {
  name: 'latency',
  met: ({ latency }, row) => !Number.isNaN(latency[row]),
};

export const SECOND_ANSWER: Need = {
  name: 'second answer (see `repeats`)',
  met: ({ answers }, row) => answers[row]! >= 2,
};

export const COST: Need = { name: 'cost', met: ({ cost }, row) => !Number.isNaN(cost[row]) };

export const LEVEL: Need = {
  name: 'answer among the levels',
  met: ({ answer }, row) => answer[row]! >= 0,
};

export const DISTRIBUTION: Need = {
  name: 'whole distribution',
  met: ({ labelProbability }, row) => !Number.isNaN(labelProbability[row]),
  caveat: note('selected_rows', 'The rows that have one may be easier or harder than the rest.'),
};
