export const RUN_FORMAT = 1;

/** run.json: how a run was made. decisions.jsonl holds what it decided. */
export interface RunRecord {
  format: typeof RUN_FORMAT;
  /** The digest of the lock that the run obeys. */
  lock: string;
  status: 'confirmatory' | 'exploratory';
  /** The spec's folder, relative to the run's. */
  spec_folder: string;
  spec_file: string;
  started_at: string;
  /** Absent until every decision is recorded. */
  finished_at?: string;
  /** One entry for each distinct machine and version that worked on the run. */
  machines: Machine[];
  candidates: Record<string, CandidateRecord>;
}

export interface Machine {
  prereg: string;
  node: string;
  platform: string;
  cpu: string;
  cores: number;
  memory_gb: number;
}

export interface CandidateRecord {
  runs: 'local' | 'remote' | 'recorded';
  /** How many of its calls were in flight at once, at most. */
  concurrency: number;
  /** Loading and training, which no latency includes. */
  setup_ms: number;
  warmup_ms: number;
  details: Record<string, string | number | boolean>;
}
