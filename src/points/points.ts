import { approval } from './approval.js';
import { compaction } from './compaction.js';
import { issuePriority } from './issue-priority.js';
import { rerank } from './rerank.js';
import { routing } from './routing.js';
import { testTriage } from './test-triage.js';

export const POINTS = [compaction, rerank, testTriage, routing, approval, issuePriority] as const;
