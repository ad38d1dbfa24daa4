import { expect, test } from 'vitest';
import { shellCommand } from '../../../src/core/transcript/shell-command.js';

test.each([
  ['Bash', { command: 'ls -a', description: 'List' }, 'ls -a'],
  ['exec_command', { cmd: 'pwd' }, 'pwd'],
  ['shell', { command: ['/bin/bash', '-lc', 'a | b'] }, 'a | b'],
  ['shell', { command: ['echo', "it's; here"] }, "echo 'it'\\''s; here'"],
  ['PowerShell', { command: 'dir' }, 'dir'],
  ['Monitor', { command: 'tail -f log', description: 'Watch' }, 'tail -f log'],
  ['Monitor', { description: 'No command' }, undefined],
  ['run_shell_command', { command: 'ls' }, 'ls'],
  ['str_replace_editor', { command: 'view' }, undefined],
])('the command of a %s call', (tool, args, command) => {
  expect(shellCommand(tool, args)).toBe(command);
});

test.each([
  [['C:\\Program Files\\PowerShell\\7\\pwsh.exe', '-NoProfile', '-Command', "dir 'a'"], "dir 'a'"],
  [
    ['PowerShell.EXE', '-NoLogo', '-ExecutionPolicy', 'Bypass', '-c', 'git', 'status'],
    'git status',
  ],
  [['C:\\Windows\\System32\\cmd.exe', '/d', '/s', '/C', 'dir docs'], 'dir docs'],
  [['C:\\Program Files\\Git\\bin\\bash.exe', '-l', '-c', 'ls test'], 'ls test'],
  [['/bin/dash', '-ec', 'ls'], 'ls'],
  // In these, the last word is not all that runs.
  [['bash', '-c', '$0 $1', 'rm', 'a'], "bash -c '$0 $1' rm a"],
  [['bash', '--rcfile', 'x', '-c', 'ls'], 'bash --rcfile x -c ls'],
  [['pwsh', '-File', 'x.ps1', '-Command', 'dir'], 'pwsh -File x.ps1 -Command dir'],
])('the command that %j launches', (command, script) => {
  expect(shellCommand('shell', { command })).toBe(script);
});
