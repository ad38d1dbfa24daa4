// Runs before each test file, in a process that other files may have used.
import { vi } from 'vitest';

vi.unstubAllEnvs();
vi.unstubAllGlobals();
vi.useRealTimers();
process.exitCode = undefined;

// No test may use the developer's own keys or endpoints.
for (const name of Object.keys(process.env))
  if (/^(OPENAI|TYPESAFE)_/.test(name)) delete process.env[name];
