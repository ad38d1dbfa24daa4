import type { GatePoint } from '../../core/policy.js';
import { messageOf } from '../../core/support/errors.js';
import { warn } from '../commands/warn.js';
import { requirePoint, type GateDecision, type LoadedGate } from '../gate.js';
import { loadGate } from '../load-gate.js';
import { openDecisionLog, type DecisionContext, type DecisionLog } from '../log/decision-log.js';

/** The options of every gate in an adapter. */
export interface LiveGateOptions {
  /** An exported gate's folder, or a loaded gate, which the caller then closes. */
  gate: string | LoadedGate;
  /** Decides and logs, but changes nothing. */
  shadow?: boolean;
  /** The path of the decision log. */
  log?: string;
  /** A decision that takes longer does not take the shortcut. */
  deadlineMs?: number;
  /** Receives each kind of fault once. The default prints it on stderr. */
  notify?: (sentence: string) => void;
}

/** Returns a function that passes on each kind of fault once. */
export function faultReporter(pointType: string, notify = warn): (fault: unknown) => void {
  const reported = new Set<string>();
  return (fault) => {
    const sentence = `prereg-eval: ${pointType}: ${messageOf(fault)}`;
    if (!reported.has(sentence)) notify(sentence);
    reported.add(sentence);
  };
}

/** A gate with its log, as an adapter uses it. Once it is constructed, no fault reaches the harness. */
export class LiveGate {
  readonly point: GatePoint;
  readonly log: DecisionLog | undefined;
  readonly gate: LoadedGate;
  /** The user asked for shadow mode, or the gate's study does not support it. */
  readonly isShadow: boolean;
  readonly report: (fault: unknown) => void;
  private readonly options: LiveGateOptions;

  constructor(options: LiveGateOptions, pointType: string) {
    const { gate, log, shadow, notify } = options;
    this.options = options;
    this.gate = typeof gate === 'string' ? loadGate(gate) : gate;
    this.point = requirePoint(this.gate, pointType);
    this.report = faultReporter(pointType, notify);
    this.isShadow = shadow === true || this.gate.shadow !== undefined;
    if (!shadow && this.isShadow) this.report(`the gate runs in shadow: ${this.gate.shadow}`);
    this.log = log === undefined ? undefined : openDecisionLog(log, this.gate, this.report);
  }

  /** Decides, logs, and returns whether to take the shortcut. In shadow mode that is never so. */
  async takesShortcut(context: DecisionContext): Promise<boolean> {
    const shadow = this.isShadow || context.shadow || undefined;
    let decision: GateDecision;
    try {
      const { deadlineMs } = this.options;
      decision = await this.gate.decide(context.state, { size: context.size, deadlineMs });
    } catch (error) {
      this.report(error);
      return false;
    }
    if (decision.answer === null) this.report(decision.reason);
    this.log?.write({ ...context, shadow }, decision);
    return decision.shortcut === true && !shadow;
  }

  async close(): Promise<void> {
    if (typeof this.options.gate === 'string') await this.gate.close();
    this.log?.close();
  }
}
