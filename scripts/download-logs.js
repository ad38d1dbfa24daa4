// Puts 82 public Claude Code sessions in a folder, for docs/guides/logs-to-gate.md. They are the
// training split of the compaction study. Usage: node scripts/download-logs.js FOLDER
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readManifest } from '../dist/data/resolve-dataset.js';
import { originalFiles } from './datasets/original-files.js';

const folder = process.argv[2] ?? 'logs';
const { dataset } = await readManifest('compaction-entire');
const files = await originalFiles(dataset.train);
mkdirSync(folder, { recursive: true });
for (const [at, file] of files.entries())
  copyFileSync(file, join(folder, `session-${at + 1}.jsonl`));
console.log(`Wrote ${files.length} logs to ${folder}.`);
