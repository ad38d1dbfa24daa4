import { shuffled, type Random } from '../../stats/random.js';
import { addRow, PooledTails, scoreClasses } from './class-block.js';
import { logPriors, type TrainingSet } from './heads.js';
import { scoreRow, softmax, type Head } from './linear.js';
import type { Fit } from './method.js';

const MOST_ITERATIONS = 50;

/**
 * The exact dual step for one row. Finds the masses q ≥ 0 that sum to `total` and make
 * ln q[k] + curvature · q[k] − targets[k] the same for all k below `size`.
 *
 * Each mass is a Wright omega function of that shared level. Their sum is convex and rising in
 * it, so Newton's method converges from any start.
 */
function dualStep(
  targets: Float64Array,
  size: number,
  curvature: number,
  total: number,
  masses: Float64Array,
): void {
  const wanted = curvature * total;
  let top = -Infinity;
  for (let k = 0; k < size; k++) if (targets[k]! > top) top = targets[k]!;
  // At this level the largest mass alone is the total, so the root is approached from above.
  let level = wanted + Math.log(wanted) - top;
  let sum = 0;
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    let slope = 0;
    sum = 0;
    for (let k = 0; k < size; k++) {
      const mass = wrightOmega(targets[k]! + level);
      masses[k] = mass;
      sum += mass;
      slope += mass / (1 + mass);
    }
    if (Math.abs(sum - wanted) < 1e-5 * Math.min(1, wanted)) break;
    level -= (sum - wanted) / slope;
  }
  for (let k = 0; k < size; k++) masses[k]! *= total / sum;
}

/** The w with w + ln w = x, by Newton's method. */
function wrightOmega(x: number): number {
  if (x < -4) {
    const e = Math.exp(x);
    return e * (1 - e + 1.5 * e * e);
  }
  let w = x > 1 ? x - Math.log(x) : 1 / (1 + Math.exp(-x));
  for (;;) {
    const residual = x - w - Math.log(w);
    w += (w * residual) / (1 + w);
    if (!(Math.abs(residual) > 1e-3)) return w;
  }
}

interface Options {
  onPass?: () => void;
  /** Pools each row's improbable classes, as explained at `LogisticSolver`. */
  poolsTail?: boolean;
}

/** Roughly how far, in nats a row, the objective may be from its least value. */
const TOLERANCE = 1e-3;
const MOST_PASSES = 200;
const QUICK_PASSES = 2;
/** Classes with less probability than this are skipped in the quick passes. */
const CONTENDER_MASS = 3e-3;
/** With a pooled tail, full passes take nearly all of the time, so fewer of them are made. */
const POOLED = { quickPasses: 4, looserBy: 10 };

/**
 * Multinomial logistic regression: minimises ½‖W‖² + c · Σ −w ln p(label). W holds the
 * intercepts as their distance from the log priors, so a strong penalty gives the base rates.
 *
 * It uses stochastic dual coordinate ascent (Shalev-Shwartz and Zhang, 2013), which has no step
 * size to tune. Each row holds a distribution q over the classes, W = c · Σ x (label − q), and at
 * the optimum q is the model's own prediction p. The duality gap is c · Σ KL(q ‖ p).
 *
 * A row's class weight w multiplies its c throughout.
 *
 * A step on any subset of a row's classes is still an ascent, so each moves only those that matter.
 *
 * With hundreds of classes, most get a tiny update from every row. Those updates are nearly alike
 * for all classes, and so cancel in the softmax. `poolsTail` leaves them out: a row's improbable
 * classes take part in its steps as one class, whose weights are not updated.
 */
export class LogisticSolver {
  private readonly set: TrainingSet;
  private readonly random: Random;
  private readonly head: Head;
  /** q, at `row * classes + class`. */
  private readonly duals: Float64Array;
  private readonly squaredNorms: number[];
  /** The classes of the current step, with their scores, new masses and changes of weight. */
  private readonly block: Int32Array;
  private readonly scores: Float64Array;
  private readonly masses: Float64Array;
  private readonly changes: Float64Array;
  private readonly tail?: PooledTails;
  private readonly onPass?: () => void;
  private c = 0;

  constructor(set: TrainingSet, random: Random, { onPass, poolsTail }: Options = {}) {
    const { rows, labels, features, classes } = set;
    this.set = set;
    this.random = random;
    this.onPass = onPass;
    if (poolsTail) this.tail = new PooledTails(set);
    this.head = { classes, weights: new Float32Array((features + 1) * classes) };
    this.head.weights.set(logPriors(set), features * classes);
    this.duals = new Float64Array(rows.length * classes);
    labels.forEach((label, row) => (this.duals[row * classes + label] = 1));
    this.squaredNorms = rows.map(({ values }) => values.reduce((sum, v) => sum + v * v, 1));
    this.block = new Int32Array(classes);
    this.scores = new Float64Array(classes);
    this.masses = new Float64Array(classes);
    this.changes = new Float64Array(classes);
  }

  /**
   * Fits until the mean KL(q ‖ p) of a pass is within the tolerance. A later call starts from this
   * solution and overwrites its head.
   */
  fit(c: number, tolerance = TOLERANCE): Fit {
    this.moveTo(c);
    const rows = this.set.rows.map((_, row) => row);
    const negligible = tolerance / this.set.classes;
    const { quickPasses, looserBy } = this.tail
      ? POOLED
      : { quickPasses: QUICK_PASSES, looserBy: 1 };
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      let gap = 0;
      for (const row of shuffled(rows, this.random))
        gap += this.tail ? this.pooledStep(row) : this.fullStep(row, negligible);
      for (let quick = 0; quick < quickPasses; quick++) {
        for (const row of shuffled(rows, this.random)) this.quickStep(row);
      }
      this.onPass?.();
      if (gap <= looserBy * tolerance * rows.length) return { head: this.head, converged: true };
    }
    return { head: this.head, converged: false };
  }

  /** Keeps W = c · Σ x (label − q) true: a larger c keeps W, and a smaller one keeps q. */
  private moveTo(c: number): void {
    const { duals, head, set } = this;
    if (c < this.c) {
      const kept = c / this.c;
      const intercepts = head.weights.subarray(set.features * set.classes);
      for (let at = 0; at < head.weights.length; at++) head.weights[at]! *= kept;
      logPriors(set).forEach((prior, k) => (intercepts[k]! += (1 - kept) * prior));
    } else {
      const kept = this.c / c;
      for (let at = 0; at < duals.length; at++) duals[at]! *= kept;
      this.tail?.masses.forEach((mass, row, masses) => (masses[row] = mass * kept));
      set.labels.forEach((label, row) => (duals[row * set.classes + label]! += 1 - kept));
    }
    this.c = c;
  }

  /** Scores every class and moves those whose q is not yet p. Returns the row's KL(q ‖ p). */
  private fullStep(row: number, negligible: number): number {
    const { block, scores, duals, masses: predicted } = this;
    const { classes, rows } = this.set;
    scoreRow(this.head, rows[row]!, scores);
    predicted.set(scores);
    const logSum = softmax(predicted);
    let gap = 0;
    let size = 0;
    for (let k = 0; k < classes; k++) {
      const mass = duals[row * classes + k]!;
      if (mass > 0) gap += mass * (Math.log(mass) - scores[k]! + logSum);
      if (mass > CONTENDER_MASS || Math.abs(mass - predicted[k]!) > negligible) {
        block[size] = k;
        scores[size++] = scores[k]!;
      }
    }
    if (size > 1) this.step(row, size);
    return gap * this.weightOf(row);
  }

  /** As `fullStep`, but a class that has never been probable for this row stays in its tail. */
  private pooledStep(row: number): number {
    const { block, scores, duals, masses: predicted } = this;
    const { classes, rows } = this.set;
    scoreRow(this.head, rows[row]!, scores);
    predicted.set(scores);
    const logSum = softmax(predicted);
    // Pooling rivals that are more probable than the average one was found to cost accuracy.
    const probable = Math.max(1 - predicted[this.set.labels[row]!]!, TOLERANCE) / classes;
    let gap = 0;
    let size = 0;
    let pooled = Number.MIN_VALUE;
    for (let k = 0; k < classes; k++) {
      const mass = duals[row * classes + k]!;
      if (mass > 0) gap += mass * (Math.log(mass) - scores[k]! + logSum);
      if (mass > 0 || predicted[k]! > probable) {
        block[size] = k;
        scores[size++] = scores[k]!;
      } else pooled += predicted[k]!;
    }
    const tail = this.tail!;
    if (tail.masses[row]! > 0)
      gap += tail.masses[row]! * (Math.log(tail.masses[row]!) - Math.log(pooled));
    tail.setScore(row, logSum + Math.log(pooled));
    this.step(row, size);
    return gap * this.weightOf(row);
  }

  private weightOf(row: number): number {
    return this.set.weights?.[this.set.labels[row]!] ?? 1;
  }

  /** Updates only the classes that have some probability for the row. */
  private quickStep(row: number): void {
    const { block, scores, duals } = this;
    const { classes } = this.head;
    let size = 0;
    for (let k = 0; k < classes; k++) {
      if (duals[row * classes + k]! > CONTENDER_MASS) block[size++] = k;
    }
    if (size < (this.tail ? 1 : 2)) return;
    scoreClasses(this.head, this.set.rows[row]!, block, scores, size);
    this.step(row, size);
  }

  /** Redistributes probability among the block's classes, and updates the weights to match. */
  private step(row: number, size: number): void {
    const { block, scores, masses, changes, duals } = this;
    const c = this.c * this.weightOf(row);
    const { classes } = this.head;
    const curvature = c * this.squaredNorms[row]!;
    let total = 0;
    for (let member = 0; member < size; member++) {
      const mass = duals[row * classes + block[member]!]!;
      scores[member]! += curvature * mass;
      total += mass;
    }
    const tail = size < classes ? this.tail : undefined;
    if (tail) {
      scores[size] = tail.score(row) + curvature * tail.masses[row]!;
      total += tail.masses[row]!;
    }
    if (total === 0) return;
    dualStep(scores, tail ? size + 1 : size, curvature, total, masses);
    tail?.setMass(row, masses[size]!, c);
    for (let member = 0; member < size; member++) {
      const k = block[member]!;
      changes[member] = c * (duals[row * classes + k]! - masses[member]!);
      duals[row * classes + k] = masses[member]!;
    }
    addRow(this.head, this.set.rows[row]!, block, changes, size);
  }
}
