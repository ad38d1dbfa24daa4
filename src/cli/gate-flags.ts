import type { CompareOptions } from '../workflows/compare/open-gated.js';

/** The flags that `compare` and `export` share. */
export interface GateFlags {
  data?: string;
  question?: string;
  latency?: Record<string, string>;
  maxError?: number;
  maxHarm?: number;
  maxStopped?: number;
  threshold?: number;
  maxCost?: number;
  fallback?: string;
}

export function compareOptions({
  data,
  question,
  latency,
  maxError,
  maxHarm,
  maxStopped,
  threshold,
  maxCost,
  fallback,
}: GateFlags): CompareOptions {
  return {
    data,
    gate: {
      question,
      latency,
      max_error: maxError,
      max_harm: maxHarm,
      max_stopped: maxStopped,
      threshold,
      max_cost: maxCost,
      fallback,
    },
  };
}
