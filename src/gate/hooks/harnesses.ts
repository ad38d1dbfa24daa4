import { SHELL_TOOLS } from '../../core/transcript/shell-command.js';

/** How a gate judged a shell command. `unsure` means that it leans safe, but below the threshold. */
export type Judgement = 'safe' | 'unsure' | 'risky';

/** The type leaves out `allow`: an approval gate can only make a harness more careful. */
export type HookAction = 'ask' | 'deny';

export interface Harness {
  /** The answer that stops a command. Without an answer, the harness's own rules apply. */
  stop: HookAction;
  /** Its tools that run a shell command. */
  tools: readonly string[];
  /** The events that follow a decision, and the outcome that is logged for each. */
  outcomes: Record<string, string>;
  /** Where a user adds the hook. */
  settingsFile: string;
  /** What the user must do after adding it. */
  afterAdding?: string;
  /** The keys of its settings that run a program with these arguments, on any system. */
  launch(program: string, args: readonly string[]): object;
}

export const HARNESSES = {
  'claude-code': {
    stop: 'ask',
    tools: SHELL_TOOLS['claude-code'],
    outcomes: {
      PermissionRequest: 'prompted',
      PermissionDenied: 'denied',
      PostToolUse: 'ran',
      PostToolUseFailure: 'failed',
    },
    settingsFile: '.claude/settings.json',
    // With `args`, no shell reads the command.
    launch: (command, args) => ({ command, args }),
  },
  codex: {
    // Codex rejects `ask`, and then runs the command.
    stop: 'deny',
    tools: SHELL_TOOLS.codex,
    // It sends no event for a refusal, and the same event for a command that failed as for one that worked.
    outcomes: {},
    settingsFile: '.codex/hooks.json',
    afterAdding: 'Then trust it with /hooks in Codex, which until then skips it without a word.',
    launch: (program, args) => ({
      command: [program, ...args].map(shellWord).join(' '),
      commandWindows: ['&', ...[program, ...args].map(powerShellWord)].join(' '),
    }),
  },
} satisfies Record<string, Harness>;

export function harnessNamed(name: string): Harness | undefined {
  return Object.hasOwn(HARNESSES, name) ? HARNESSES[name as keyof typeof HARNESSES] : undefined;
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** PowerShell also takes curly quotes for the end of a string. */
function powerShellWord(word: string): string {
  return `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
}
