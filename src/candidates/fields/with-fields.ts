import type { z } from 'zod';
import type {
  Answer,
  Candidate,
  CandidateConfig,
  CandidateContext,
  CandidateKind,
  Failure,
  Reply,
} from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import { localAnswer } from '../../core/local-answer.js';
import type { Question } from '../../core/question.js';
import { judgeAnswer } from '../calling/judge-answer.js';
import { totalUsage } from '../remote/usage.js';
import { fieldsOf, fieldsSchema, type FieldPolicy } from './fields-schema.js';
import { renderState } from './render-state.js';

type Kind = CandidateKind<CandidateConfig>;

/** Wraps a kind so that it accepts `fields`, and all its methods receive rendered states. */
export function withFields(bare: CandidateKind): CandidateKind {
  const kind = bare as Kind;
  const wrapped: Kind = {
    ...kind,
    schema: (kind.schema as unknown as z.ZodObject).safeExtend({
      fields: fieldsSchema,
    }) as unknown as Kind['schema'],
    create: async (config, context) =>
      rendering(await kind.create(config, rendered(context, config)), config),
  };
  if (kind.check) {
    wrapped.check = (config, context, states) =>
      kind.check!(config, rendered(context, config), allViews(states, config));
  }
  if (kind.estimateCost) {
    wrapped.estimateCost = (config, context, state) => {
      const shown = rendered(context, config);
      const costs = renderState(state, config).map((one) => kind.estimateCost!(config, shown, one));
      return costs.includes(undefined) ? undefined : (costs as number[]).reduce((a, b) => a + b);
    };
  }
  if (kind.save) wrapped.save = (config, context) => kind.save!(config, rendered(context, config));
  if (kind.restore) {
    wrapped.restore = async (config, context, bytes) =>
      rendering(await kind.restore!(config, context, bytes), config);
  }
  return wrapped;
}

function allViews(states: readonly State[], config: CandidateConfig): State[] {
  return states.flatMap((state) => renderState(state, config));
}

/** Cached, because cost is estimated on every call and rendering all training rows is slow. */
const lastRendered = new WeakMap<
  CandidateContext,
  { config: CandidateConfig; shown: CandidateContext }
>();

/** Each chunk of a training row has the row's labels, and they stay in one fold. */
function rendered(context: CandidateContext, config: CandidateConfig): CandidateContext {
  const last = lastRendered.get(context);
  if (last?.config === config) return last.shown;
  const train = context.train.flatMap((example, row) => {
    const views = renderState(example.state, config);
    const group = example.group ?? (views.length > 1 ? `chunks of row ${row}` : undefined);
    return views.map((state) => ({ ...example, state, group }));
  });
  const shown = { ...context, train, pool: context.pool && allViews(context.pool, config) };
  lastRendered.set(context, { config, shown });
  return shown;
}

/** Wraps a candidate so that it is given states as its `fields` render them. */
export function rendering(candidate: Candidate, config: CandidateConfig): Candidate {
  const chunked = Object.values(fieldsOf(config)).find(({ keep }) => keep === 'chunks');
  return {
    async decide(request) {
      const views = renderState(request.state, config);
      if (!chunked) return candidate.decide({ ...request, state: views[0]! });
      const replies: Reply[] = [];
      for (const state of views) {
        request.signal.throwIfAborted();
        replies.push(await candidate.decide({ ...request, state }));
      }
      return combineReplies(replies, request.questions, chunked.combine);
    },
    maxCost(request) {
      if (!candidate.maxCost) return undefined;
      const views = renderState(request.state, config);
      const costs = views.map((state) => candidate.maxCost!({ ...request, state }));
      return costs.includes(undefined) ? undefined : sum(costs as number[]);
    },
    get details() {
      return candidate.details;
    },
    ready: candidate.ready?.bind(candidate),
    close: candidate.close?.bind(candidate),
  };
}

type Judged = Answer & { answer: string };

/** Combines the replies for all chunks into one reply, and sums their usage. */
function combineReplies(
  replies: readonly Reply[],
  questions: readonly Question[],
  combine: FieldPolicy['combine'],
): Reply {
  const total = (of: (reply: Reply) => number | undefined): number | undefined => {
    const parts = replies.map(of);
    return parts.includes(undefined) ? undefined : sum(parts as number[]);
  };
  const answers = questions.map((question): [string, Answer | Failure] => {
    const judged = replies.map((reply) => judgeAnswer(question, reply.answers[question.name]));
    // The chunk that failed may be the one that mattered.
    const failure = judged.find((one) => 'failure' in one);
    return [question.name, failure ?? combined(question, judged as Judged[], combine)];
  });
  const warnings = [...new Set(replies.flatMap((reply) => reply.warnings ?? []))];
  return {
    answers: Object.fromEntries(answers),
    model: replies[0]!.model,
    cost_usd: total((reply) => reply.cost_usd),
    ...(replies.some((reply) => reply.usage) && {
      usage: totalUsage(replies.map(({ usage }) => usage)),
    }),
    ...(replies.some((reply) => reply.truncated) && { truncated: true }),
    ...(warnings.length > 0 && { warnings }),
    provider: { ...replies[0]!.provider, chunks: replies.length },
  };
}

function combined(question: Question, chunks: Judged[], combine: FieldPolicy['combine']): Answer {
  const shares = chunks.map((chunk) => sharesOf(question, chunk));
  const alarming = typeof combine === 'object' ? question.options.indexOf(combine.max) : -1;
  if (alarming >= 0) {
    const alarms = shares.map((share) => share[alarming]!);
    return chunks[alarms.indexOf(Math.max(...alarms))]!;
  }
  // A single chunk is combined the same way, so that every item's confidence is on one scale.
  const sums = question.options.map((_, option) => sum(shares.map((share) => share[option]!)));
  const whole = sum(sums);
  const mean = localAnswer(
    question,
    sums.map((part) => part / whole),
  );
  if (chunks.every((chunk) => chunk.probabilities)) return mean;
  const { answer, confidence } = mean;
  if (chunks.every((chunk) => chunk.probability !== undefined))
    return { answer, probability: confidence };
  return chunks.every((chunk) => chunk.confidence !== undefined)
    ? { answer, confidence }
    : { answer };
}

/**
 * Without a distribution, the other options share the remaining probability. An answer with no
 * confidence counts as one vote.
 */
function sharesOf({ options }: Question, chunk: Judged): readonly number[] {
  if (chunk.probabilities) return chunk.probabilities;
  // A chunk's own answer always gets the highest probability, even at low confidence.
  const own = Math.max(chunk.probability ?? chunk.confidence ?? 1, 1 / options.length + 1e-5);
  return options.map((one) => (one === chunk.answer ? own : (1 - own) / (options.length - 1)));
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
