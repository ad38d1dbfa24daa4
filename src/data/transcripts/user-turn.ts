import type { TranscriptEvent } from '../../core/transcript/transcript.js';

/** Harnesses put blocks with these tags into the user's turn, although the user did not write them. */
const INJECTED_TAG =
  /<(system-reminder|environment_context|user_instructions|INSTRUCTIONS|skill|turn_aborted|subagent_notification|task-notification|uploaded_files|user_shell_command|(?:local-command|bash|command|ide)[-_][\w-]+)>/g;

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
  const request = slashCommand(text) ?? withoutTemplate(withoutInjectedBlocks(text)).trim();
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

function withoutTemplate(text: string): string {
  for (const [start, end] of TEMPLATES) {
    const match = start.exec(text);
    if (!match) continue;
    const rest = text.slice(match.index + match[0].length);
    return rest.slice(0, end?.exec(rest)?.index);
  }
  return text;
}
