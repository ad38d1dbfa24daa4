import type { FrontierPoint } from './comparison.js';

type Point = Omit<FrontierPoint, 'beaten_by'>;

/** Marks each point that another beats. An unknown latency or cost only ties with another unknown one. */
export function frontierOf(points: readonly Point[]): FrontierPoint[] {
  const ranked = [...points].sort((a, b) => b.accuracy - a.accuracy);
  return ranked.map((point) => ({
    ...point,
    beaten_by: ranked.find((other) => beats(other, point))?.name ?? null,
  }));
}

function beats(a: Point, b: Point): boolean {
  const saving = (mine: number | null, theirs: number | null): number =>
    mine === null && theirs === null ? 0 : (theirs ?? NaN) - (mine ?? NaN);
  const leads = [
    a.accuracy - b.accuracy,
    saving(a.latency_p95, b.latency_p95),
    saving(a.cost, b.cost),
  ];
  return leads.every((lead) => lead >= 0) && leads.some((lead) => lead > 0);
}
