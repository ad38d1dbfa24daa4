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

/** A gate with its log, as an adapter uses it. Once it is constructed, no fault reaches the harness. */
export class LiveGate {
  readonly point: GatePoint;
  readonly log: DecisionLog | undefined;
  readonly gate: LoadedGate;
  private readonly options: LiveGateOptions;
  private readonly reported = new Set<string>();

  constructor(options: LiveGateOptions, pointType: string) {
    const { gate, log } = options;
    this.options = options;
    this.gate = typeof gate === 'string' ? loadGate(gate) : gate;
    this.point = requirePoint(this.gate, pointType);
    this.log =
      log === undefined ? undefined : openDecisionLog(log, this.gate, (text) => this.report(text));
  }

  /** Decides, logs, and returns whether to take the shortcut. In shadow mode that is never so. */
  async takesShortcut(context: DecisionContext): Promise<boolean> {
    const { shadow, deadlineMs } = this.options;
    let decision: GateDecision;
    try {
      decision = await this.gate.decide(context.state, { size: context.size, deadlineMs });
    } catch (error) {
      this.report(error);
      return false;
    }
    if (decision.answer === null) this.report(decision.reason);
    this.log?.write({ ...context, shadow }, decision);
    return decision.shortcut === true && !shadow;
  }

  report(fault: unknown): void {
    const sentence = `prereg-eval: the ${this.point.type} gate: ${messageOf(fault)}`;
    if (this.reported.has(sentence)) return;
    this.reported.add(sentence);
    (this.options.notify ?? warn)(sentence);
  }

  async close(): Promise<void> {
    if (typeof this.options.gate === 'string') await this.gate.close();
    this.log?.close();
  }
}
