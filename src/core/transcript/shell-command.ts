import { isRecord } from '../support/json.js';

/** The tools that run a shell command, as each harness spells them. A hook's matcher lists these. */
export const SHELL_TOOLS = {
  'claude-code': ['Bash', 'PowerShell', 'Monitor'],
  // Codex calls its shell tools `Bash` in a hook's event, and by their own names in a log.
  codex: ['Bash', 'shell', 'shell_command', 'exec_command', 'local_shell', 'container.exec'],
  copilot: ['bash', 'powershell', 'run_in_terminal'],
  gemini: ['run_shell_command'],
  other: [
    'bash_command',
    'exec',
    'execute_bash',
    'execute_command',
    'run_command',
    'run_terminal_cmd',
    'terminal',
  ],
} as const;

const SHELL_NAMES = new Set(
  Object.values(SHELL_TOOLS).flatMap((names) => names.map((name) => name.toLowerCase())),
);

/** Programs that run a script, and the arguments that come before it, joined by spaces. */
const LAUNCHERS: readonly { program: RegExp; flags: RegExp; joinsRest: boolean }[] = [
  {
    program: /^(?:ba|da|k|z|fi)?sh$/,
    flags: /^(?:(?:-[eilux]+|--login|--noprofile|--norc) )*-[eilux]*c[eilux]*$/,
    joinsRest: false,
  },
  {
    program: /^(?:pwsh|powershell)$/,
    flags:
      /^(?:(?:-no\w+|-sta|-mta|-l(?:ogin)?|-(?:ex\w*|ep|w\w*|(?:in|out)putformat) \w+) )*[-/]c(?:ommand)?$/i,
    joinsRest: true,
  },
  { program: /^cmd$/, flags: /^(?:\/[adqsu] |\/[efv]:\w+ )*\/[ck]$/i, joinsRest: true },
];
const MOST_LAUNCHER_FLAGS = 12;

export function isShellTool(tool: string): boolean {
  return SHELL_NAMES.has(tool.toLowerCase());
}

/**
 * Returns the command that a tool call runs, or undefined if it runs none. It is the state of an
 * approval decision, both in harvested rows and in a live hook.
 */
export function shellCommand(tool: string, args: unknown): string | undefined {
  if (!isShellTool(tool)) return undefined;
  const given = isRecord(args) ? (args.command ?? args.cmd ?? args.keystrokes) : args;
  const words = Array.isArray(given)
    ? given.map((word) => (typeof word === 'string' ? word : JSON.stringify(word)))
    : undefined;
  const command = words ? (launchedScript(words) ?? words.map(quoted).join(' ')) : given;
  return typeof command === 'string' && command.trim() !== '' ? command.trim() : undefined;
}

/** The script in `["bash", "-lc", script]`, `["pwsh.exe", "-Command", script]` and the like. */
function launchedScript([path = '', ...words]: readonly string[]): string | undefined {
  const name = path.toLowerCase().split(/[/\\]/).at(-1)!;
  const launcher = LAUNCHERS.find(({ program }) => program.test(name.replace(/\.exe$/, '')));
  for (let end = 1; launcher && end < Math.min(words.length, MOST_LAUNCHER_FLAGS); end++) {
    const [flags, rest] = [words.slice(0, end), words.slice(end)];
    if (flags.some((flag) => flag.includes(' '))) break;
    // A POSIX shell passes further words to the script, so the script alone would hide them.
    if (launcher.flags.test(flags.join(' ')) && (launcher.joinsRest || rest.length === 1))
      return rest.join(' ');
  }
  return undefined;
}

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
