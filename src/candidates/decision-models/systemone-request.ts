import { randomUUID } from 'node:crypto';
import type { Request } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { optionTexts } from './limits.js';

/** What goes into each request beside the state and the questions. */
interface Fields {
  model: string;
  max_len?: number;
  head_max_len?: number;
}

// Options are the keys of an object, and JavaScript sorts keys such as "10" and "2". Order sways
// answers, so each key starts with this mark until the request is JSON text.
const MARK = randomUUID();

/** The JSON text of a request to /v1/systemone. */
export function systemoneRequest({ state, questions }: Request, fields: Fields): string {
  const asked = questions.map((question) => [MARK + question.name, onWire(question)] as const);
  const body = { ...fields, state, questions: Object.fromEntries(asked) };
  return JSON.stringify(body).replaceAll(MARK, '');
}

function onWire(question: Question): object {
  const { type, instructions, options, descriptions } = question;
  if (type === 'score') return { type, instructions, criteria: optionTexts(question) };
  if (type === 'choice') {
    const criteria = options.map(
      (option, at) => [MARK + option, descriptions[at] ?? null] as const,
    );
    return { type, instructions, criteria: Object.fromEntries(criteria) };
  }
  const [no, yes] = descriptions;
  const criteria = no || yes ? { true: yes ?? undefined, false: no ?? undefined } : undefined;
  return { type, instructions, criteria };
}
