import type { Candidate } from '../../core/candidate.js';
import { stateText, type State } from '../../core/item.js';
import { fieldValues } from '../fields/field-values.js';
import { answerer, headDetails, type Fitted } from './answer-heads.js';
import { termFeaturiser, type FieldTerms } from './field-layout.js';
import type { Featuriser } from './method.js';
import { fromBytes } from './saved.js';
import { sparseScorer, type SparseHead } from './sparse-head.js';
import { featureCount, overwritingVectoriser, vectoriser, type Tfidf } from './tfidf.js';

// All that a lexical gate runs. It uses no schema and no training code, so that it loads quickly.

export const LEXICAL_FORMAT = 3;

export type LexicalTerms = { tfidf: Tfidf } | { byField: FieldTerms };

/** All that a trained candidate needs, as data that `serialise` can write. */
export type LexicalModel = LexicalTerms & { heads: (SparseHead & Fitted)[] };

export function lexicalFeaturiser(
  terms: LexicalTerms,
  vectoriserFor = vectoriser,
): Featuriser<State> {
  if ('byField' in terms) return termFeaturiser(terms.byField);
  const vectorise = vectoriserFor(terms.tfidf);
  return { features: featureCount(terms.tfidf), rowOf: (state) => vectorise(stateText(state)) };
}

export function lexicalCandidate(model: LexicalModel): Candidate {
  const { rowOf, features } = lexicalFeaturiser(model, overwritingVectoriser);
  const answer = answerer(model.heads.map((head) => ({ ...head, score: sparseScorer(head) })));
  return {
    decide: ({ state, questions }) => Promise.resolve({ answers: answer(rowOf(state), questions) }),
    details: { features, ...headDetails(model.heads) },
  };
}

export function restoreLexical(bytes: Uint8Array): Candidate {
  return lexicalCandidate(fromBytes(LEXICAL_FORMAT, bytes));
}

const COMMAND_FIELD = /(?:^|[._])(?:command|cmd|cmdline|argv|shell|bash)$/i;
/** A program's name or path in lower case, perhaps after a prompt or variable assignments. */
const PROGRAM = /^(?:\$ )?(?:[A-Z_]+=\S* )*(?:[a-z\d_.~/][\w.+/-]*|[A-Z][a-z]+-[A-Z]\w+)(?: |$)/;
/** A flag, a shell operator, a variable, or a path as an argument. */
const SHELL_SYNTAX =
  /\s--?[A-Za-z]|\s(?:\|\|?|&&|\d?>>?|<<)\s?\S|\$[({A-Z]|\s[.~]*\/\w|\s[\w.-]+\/[\w.-]+[./]\w/;
/** Many commands, such as `git status`, have none of that syntax, but almost no prose has any. */
const LEAST_SHARE = 0.2;

/** Whether the states, or one of their fields, are shell commands. No label is used. */
export function holdsCommands(states: readonly State[]): boolean {
  const counts = new Map<string, number>();
  for (const state of states) {
    for (const [field, value] of fieldValues(state)) {
      const text = Array.isArray(value) ? value.join(' ') : value;
      if (typeof text === 'string' && (COMMAND_FIELD.test(field) || isCommand(text)))
        counts.set(field, (counts.get(field) ?? 0) + 1);
    }
  }
  return [...counts.values()].some((count) => count >= LEAST_SHARE * states.length);
}

function isCommand(text: string): boolean {
  const [firstLine = ''] = text.trimStart().split('\n', 1);
  return PROGRAM.test(firstLine) && SHELL_SYNTAX.test(firstLine);
}
