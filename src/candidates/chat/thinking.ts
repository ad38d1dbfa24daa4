import { jsonSpans } from './json-objects.js';

const THOUGHT = 'think(?:ing)?|thoughts?';
const OTHER_NAMES = 'reason(?:ing)?|reflection|analysis|scratch_?pad|(?:inner_)?monologue';
/** A name with any prefix or suffix, as in `seed:think`, `begin_of_thought` or `thinking_process`. */
const NAME = `(?:[a-z]{1,12}[:_]){0,2}(?:${THOUGHT}|${OTHER_NAMES})(?:_[a-z]{1,12})?`;

/** Every mark that opens or closes a model's thoughts. */
const MARK = new RegExp(
  [
    `[<◁][|｜]?/?${NAME}(?: [^<>\\n]{0,80})?[|｜]?[>▷]`,
    `\\[/?(?:${THOUGHT})\\]`,
    // The channels of Gemma and of gpt-oss, whose marks some servers leave out.
    `<\\|channel\\|?>(?:thought|analysis)(?:<\\|message\\|>)?`,
    `<channel\\|>|<\\|channel\\|>final(?: ?<\\|constrain\\|>\\w+)?<\\|message\\|>|assistantfinal`,
  ].join('|'),
  'gi',
);
const CLOSING = /^.{1,2}\/|^.{1,2}end_|_end\W|^<channel|final/i;

/**
 * The part of a reply that holds its answer: the last text outside its thoughts. A closing mark needs
 * no opening one, since some chat templates open the block in the prompt.
 */
export function withoutThinking(text: string): string {
  const marks = [...text.matchAll(MARK)];
  if (marks.length === 0 || isOneObject(text.trim())) return text;
  let [answer, from, isThinking] = ['', 0, false];
  const read = (part: string): void => {
    if (!isThinking && /[\p{L}\p{N}]/u.test(part.replace(/<\|\w+\|>/g, ''))) answer = part;
  };
  for (const { 0: mark, index } of marks) {
    const closes = CLOSING.test(mark);
    if (!closes) read(text.slice(from, index));
    else if (!isThinking) answer = '';
    [from, isThinking] = [index + mark.length, !closes];
  }
  read(text.slice(from));
  return answer;
}

export function withoutMarks(text: string): string {
  return text.replace(MARK, '\n');
}

/** A mark in a string of the answer, such as a quotation of the item, is only text. */
export function isOneObject(text: string): boolean {
  const [span] = jsonSpans(text);
  return span?.start === 0 && span.end === text.length;
}

const ANSWER_TAG = /answer|json|output|response|result|final|solution|tool|code/i;

/** What follows a first block in tags of any other name, which may hold a draft too. */
export function afterFirstBlock(text: string): string | undefined {
  const [block, name] = /^\s*<([\w:-]{1,40})>[^]*<\/\1>/.exec(text) ?? [];
  return block === undefined || ANSWER_TAG.test(name!) ? undefined : text.slice(block.length);
}
