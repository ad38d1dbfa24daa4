import { CallError } from '../../core/call-error.js';
import type { Answer, Failure, Reply } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { serverText } from '../remote/call-fault.js';
import { withCost } from '../remote/price.js';
import { totalUsage } from '../remote/usage.js';
import type { Choice, Completion } from './complete.js';
import { hasDefaultCap, type ChatConfig } from './config.js';
import { jsonSpans } from './json-objects.js';
import { logprobReader } from './logprobs.js';
import { answerReader, excerpt, type Said } from './read-answers.js';
import { isOneObject, withoutMarks, withoutThinking } from './thinking.js';

/** Turns one item's completions into a reply. There are several only with `confidence: votes`. */
export function replyReader(
  config: ChatConfig,
  questions: readonly Question[],
): (completions: readonly Completion[], prompt: string) => Reply {
  const { confidence, output, price, top_logprobs } = config;
  const readAnswers = answerReader(questions);
  const readLogprobs = questions.map((question) =>
    logprobReader(question, {
      alone: questions.length === 1,
      underSchema: output === 'json_schema',
      listsRivals: top_logprobs !== 1,
    }),
  );

  return (completions, prompt) => {
    const choices = completions.map(({ choices }) => choices[0]!);
    const texts = choices.map(finalText);
    const ballots = texts.map((text) =>
      typeof text === 'string' ? readAnswers(text) : questions.map(() => text),
    );
    const warnings: string[] = [];

    const answerTo = (question: Question, at: number): Answer | Failure => {
      const votes = ballots.map((ballot) => ballot[at]!);
      if (confidence === 'votes') {
        if (votes.some((vote) => 'failure' in vote))
          warnings.push(`some votes on "${question.name}" named no option`);
        return tally(question, votes);
      }
      const said = votes[0]!;
      if ('failure' in said) return said;
      if (confidence === 'verbalized') {
        const certainty = stated(question, said);
        if (!certainty) warnings.push(`the reply gives no probability for "${question.name}"`);
        return { answer: said.answer, ...certainty };
      }
      const tokens = choices[0]!.logprobs?.content ?? [];
      if (tokens.length === 0) throw noLogprobs();
      const certainty = readLogprobs[at]!(tokens, said.answer, texts[0] as string);
      if (!certainty)
        warnings.push(
          `the reply gives no probability for "${question.name}": its logprobs are placeholders, or do not cover the answer`,
        );
      return { answer: said.answer, ...certainty };
    };

    const answers = Object.fromEntries(questions.map((q, at) => [q.name, answerTo(q, at)]));
    const truncated = promptWasCut(prompt, completions[0]!.usage.input_tokens);
    if (truncated)
      warnings.push(
        'the server counted far fewer tokens than the prompt has, so it cut the prompt; raise its context size',
      );
    if (texts.includes(CUT_REPLY))
      warnings.push('the reply was cut at max_tokens, and is scored as a failure');
    const models = new Set(completions.flatMap(({ model }) => model || []));
    const model = serverText([...models].sort().join(' + ')) || undefined;
    const usage = totalUsage(completions.map(({ usage }) => usage));
    const reply = withCost(
      { answers, model, usage, warnings, ...(truncated && { truncated }) },
      price,
    );

    if (texts.includes(CUT_REPLY) && hasDefaultCap(config)) throw defaultCapReached(config, reply);
    if (texts.includes(EMPTY_REPLY)) {
      const facts = {
        outcome: 'empty reply',
        fault: 'unclear',
        failure: 'invalid',
        reply,
      } as const;
      throw new CallError(EMPTY_REPLY.message, facts);
    }
    return reply;
  };
}

/** With two options, one probability is a whole distribution. */
function stated({ options }: Question, { answer, stated: share }: Said): Answer | undefined {
  if (share === undefined) return undefined;
  if (options.length !== 2) return { confidence: share, probability: share };
  const rest = Number((1 - share).toFixed(12));
  return { confidence: share, probabilities: options.map((o) => (o === answer ? share : rest)) };
}

function defaultCapReached({ max_tokens }: ChatConfig, reply: Reply): CallError {
  return new CallError(
    `a reply was cut at the default max_tokens of ${max_tokens}, which includes reasoning. Raise \`max_tokens\`, or lower \`reasoning_effort\`.`,
    { outcome: 'token cap', fault: 'setting', failure: 'invalid', reply },
  );
}

function noLogprobs(): CallError {
  return new CallError(
    'the server answered without logprobs. Use `confidence: verbalized` or `votes`, or a server that gives them.',
    { outcome: 'no logprobs', fault: 'setting' },
  );
}

/** Tokenizers give each of these at least about one token: a word, three digits, or three CJK letters. */
const AT_LEAST_A_TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,3}|\p{L}{1,16}|\p{N}{1,3}/gu;
/** Prose has about four bytes to a token, so a prompt with fewer was not cut by much. */
const USUAL_BYTES_PER_TOKEN = 5;
/** Smaller differences can come from how a server counts. */
const LEAST_MISSING = 256;

/** Whether a server counted far fewer input tokens than any tokenizer could make of the prompt. */
function promptWasCut(prompt: string, counted: number | undefined): boolean {
  if (counted === undefined || Buffer.byteLength(prompt) < USUAL_BYTES_PER_TOKEN * counted)
    return false;
  const fewest = prompt.match(AT_LEAST_A_TOKEN)?.length ?? 0;
  return counted < 0.9 * fewest && fewest - counted >= LEAST_MISSING;
}

const FILTERED = /content_filter|safety|prohibited|blocklist|refusal/i;
const CUT = /^(length|max_tokens)$/i;

const CUT_REPLY: Failure = {
  failure: 'invalid',
  message: 'the reply was cut at max_tokens or the context size',
};
const EMPTY_REPLY: Failure = { failure: 'invalid', message: 'the reply is empty' };

/** The text of the model's final answer, whichever field holds it, or why there is none. */
export function finalText({ message, text, finish_reason }: Choice): string | Failure {
  if (message?.refusal)
    return { failure: 'refusal', message: `the model refused: ${excerpt(message.refusal)}` };
  if (FILTERED.test(finish_reason ?? ''))
    return { failure: 'refusal', message: 'a content filter withheld the reply' };
  const fields = [message?.content, message?.tool_calls?.[0]?.function.arguments, text];
  const written = fields.find((field) => field?.trim()) ?? '';
  const visible = withoutThinking(written).trim();
  if (CUT.test(finish_reason ?? '')) {
    // Some models pad a complete answer with white space until they reach the cap.
    return isOneObject(visible) ? visible : CUT_REPLY;
  }
  if (visible !== '') return visible;
  const reasoning = (message?.reasoning_content || message?.reasoning || written).trim();
  return reasoning === '' ? EMPTY_REPLY : conclusionOf(reasoning);
}

/** Some servers file the whole reply as reasoning. Only its end is read, since the rest is drafts. */
function conclusionOf(whole: string): string {
  const reasoning = withoutMarks(whole).replace(/(\s|```)+$/, '');
  const last = jsonSpans(reasoning).at(-1);
  return reasoning.slice(
    last?.end === reasoning.length ? last.start : reasoning.lastIndexOf('\n') + 1,
  );
}

/**
 * The most frequent answer. The distribution is over the votes that named an option; the
 * confidence is over all of them, so one valid vote among four invalid ones gives 0.2, not 1.
 */
export function tally(question: Question, votes: readonly (Said | Failure)[]): Answer | Failure {
  const cast = votes.flatMap((vote) => ('failure' in vote ? [] : [vote.answer]));
  if (cast.length === 0) return votes[0]!;
  const counts = new Map<string, number>();
  for (const answer of cast) counts.set(answer, (counts.get(answer) ?? 0) + 1);
  const most = Math.max(...counts.values());
  // A tie goes to the earliest vote, which favours no option. A tied noul is yes.
  const order = question.type === 'noul' ? ['yes', 'no'] : cast;
  return {
    answer: order.find((answer) => counts.get(answer) === most),
    probabilities: question.options.map((option) => (counts.get(option) ?? 0) / cast.length),
    confidence: most / votes.length,
  };
}
