import type { TranscriptEvent } from '../../core/transcript/transcript.js';

/** Harnesses put blocks with these tags into the user's turn, although the user did not write them. */
const INJECTED_TAG =
  /<(system-reminder|environment_context|user_instructions|INSTRUCTIONS|skill|turn_aborted|subagent_notification|task-notification|uploaded_files|user_shell_command|(?:local-command|bash|command|ide)[-_][\w-]+)>/g;

/** A tag on which a turn starts. Harnesses add new ones in every release. */
const OPENING_TAG = /^\s*<([A-Za-z][\w-]*)(?: [^<>\n]*)?>/;
/** A user, or a template, may put the request itself in a tag such as these. */
const REQUEST_TAG =
  /(?:^|[_-])(?:task|query|request|prompt|question|issue|description|problem|statement|goal|objective|instruction|input|user_message)$/i;

const NOT_A_REQUEST =
  /^(?:\[Request interrupted|Caveat: The messages below|# AGENTS\.md instructions|Warning: apply_patch was requested)/;

/** The text before and after the task, in the prompt templates of common harnesses. */
const TEMPLATES: readonly [start: RegExp, end?: RegExp][] = [
  [
    /<(?:pr|issue)_description>\s*(?:Consider the following PR description:)?/,
    /<\/(?:pr|issue)_description>/,
  ],
  [
    /^(?:Task Description|Instruction):$(?=[^]*^(?:Current terminal state|Your response must be))/m,
    /^(?:Current terminal state|Your response must be)/m,
  ], // Terminus
  [/Here's the issue text:\s*ISSUE:/, /^INSTRUCTIONS:/m], // SWE-agent
  [/^Please solve this issue:/, /^You can execute bash commands/m], // mini-swe-agent
  [/^## My request for Codex:/m],
];

/**
 * Splits a user's turn into the request and the text that the harness added around it. The added
 * text is kept as a message, because the agent saw the identifiers in it.
 */
export function userTurn(text: string): TranscriptEvent[] {
  const request =
    slashCommand(text) ?? withoutTemplate(withoutOuterBlocks(withoutInjectedBlocks(text))).trim();
  if (request === '' || NOT_A_REQUEST.test(request)) return [{ type: 'message', text }];
  const asked: TranscriptEvent = { type: 'prompt', text: request };
  return request === text.trim() ? [asked] : [asked, { type: 'message', text }];
}

/** Reads a Claude Code command that sets a task. `/exit` and `/model opus` do not set one. */
function slashCommand(text: string): string | undefined {
  if (!text.startsWith('<command-')) return undefined;
  const name = /<command-name>(.*?)<\//.exec(text)?.[1] ?? '';
  const args = /<command-args>(.*?)<\/command-args>/s.exec(text)?.[1] ?? '';
  const setsTask = text.startsWith('<command-message>') || /\S \S+ \S/.test(args);
  return setsTask ? `${name} ${args}`.trim() : undefined;
}

function withoutInjectedBlocks(text: string): string {
  let kept = '';
  let from = 0;
  for (const { 1: tag, index } of text.matchAll(INJECTED_TAG)) {
    if (index < from) continue;
    const close = text.indexOf(`</${tag}>`, index);
    if (close < 0) break;
    kept += text.slice(from, index);
    from = close + `</${tag}>`.length;
  }
  return kept + text.slice(from);
}

/**
 * Removes tagged blocks that no list names. A turn that is all such blocks is no request. Beside
 * other text, a tag of one word stays, because users paste HTML and XML.
 */
function withoutOuterBlocks(text: string): string {
  let [rest, kept] = [text, ''];
  for (let open; (open = OPENING_TAG.exec(rest)) && !REQUEST_TAG.test(open[1]!);) {
    const close = rest.indexOf(`</${open[1]}`);
    const end = close < 0 ? 0 : rest.indexOf('>', close) + 1;
    if (end === 0) break;
    if (!/[_-]/.test(open[1]!)) kept += rest.slice(0, end);
    rest = rest.slice(end);
  }
  for (;;) {
    rest = rest.trimEnd();
    const tag = /<\/([a-z]+(?:_[a-z]+)+)>$/.exec(rest.slice(-80))?.[1];
    const start = tag && !REQUEST_TAG.test(tag) ? rest.lastIndexOf(`\n<${tag}`) : -1;
    if (start < 0) return rest === '' ? '' : kept + rest;
    rest = rest.slice(0, start);
  }
}

function withoutTemplate(text: string): string {
  for (const [start, end] of TEMPLATES) {
    const match = start.exec(text);
    if (!match) continue;
    const rest = text.slice(match.index + match[0].length);
    return rest.slice(0, end?.exec(rest)?.index);
  }
  return text;
}
