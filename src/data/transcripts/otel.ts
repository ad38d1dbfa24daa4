import { InputError } from '../../core/support/errors.js';
import { canonicalJson } from '../../core/support/json.js';
import { groupBy } from '../../core/support/records.js';
import type { CallEvent, TranscriptEvent } from '../../core/transcript/transcript.js';
import type { LogReader } from './log-reader.js';
import { spansIn, type Span } from './otel-spans.js';
import { userTurn } from './user-turn.js';

const MOST_ANCESTORS = 100;

/** OpenTelemetry spans as OTLP JSON. A session is a conversation, or else one trace. */
export const otel: LogReader = {
  format: 'opentelemetry',
  renamesCalls: true,
  recognises: (record) => Array.isArray(record.resourceSpans),

  async *read(records, file) {
    // An exporter that retries writes a span twice.
    const byId = new Map<string, Span>();
    for await (const record of records) for (const span of spansIn(record)) byId.set(span.id, span);
    const spans = [...byId.values()].sort((a, b) => a.start - b.start);
    const conversations = new Map<string, string>();
    for (const { trace, conversation } of spans)
      if (conversation && !conversations.has(trace)) conversations.set(trace, conversation);
    const ancestor = (span: Span): Span | undefined => {
      let outer = byId.get(span.parent);
      for (let at = 0; outer && !outer.model && !outer.tool; at++)
        outer = at < MOST_ANCESTORS ? byId.get(outer.parent) : undefined;
      return outer;
    };

    const steps = spans.filter((span) => {
      const [outer, inner] = [ancestor(span)?.model?.request, span.model?.request];
      // A framework and the provider's client may both record one request.
      if (outer && inner) outer.usage ??= inner.usage;
      return span.tool ?? (inner && !outer);
    });
    if (steps.length === 0)
      throw new InputError({
        file,
        message: 'these OpenTelemetry spans hold no call of a model or a tool',
      });
    // Whatever runs inside a tool call is a sub-agent.
    const agentOf = (span: Span): Span | undefined => {
      const outer = ancestor(span);
      const caller = outer?.model ? ancestor(outer) : outer;
      return caller?.tool && caller;
    };
    for (const [id, own] of groupBy(steps, ({ trace }) => conversations.get(trace) ?? trace)) {
      const transcripts = [...groupBy(own, agentOf)].map(([agent, thread]) => ({
        events: eventsOf(thread),
        subAgent: Boolean(agent),
        nested: Boolean(agent),
      }));
      yield { transcripts, sessionIds: [id, ...new Set(own.map(({ trace }) => trace))] };
    }
  },
};

/** A call may be in the model's reply, in a span of its own, or in both. So may its result. */
function eventsOf(spans: readonly Span[]): TranscriptEvent[] {
  const events: TranscriptEvent[] = [];
  let waiting: CallEvent[] = [];
  const take = (matches: (call: CallEvent) => boolean): CallEvent | undefined => {
    const at = waiting.findIndex(matches);
    return at < 0 ? undefined : waiting.splice(at, 1)[0];
  };
  for (const { model, tool } of spans) {
    if (tool) {
      const { call, output } = tool;
      const same = (one: CallEvent): boolean =>
        canonicalJson(one.args) === canonicalJson(call.args);
      const asked =
        take((one) => one.id === call.id && same(one)) ??
        take((one) => one.id === call.id) ??
        take((one) => [one.id, call.id].includes('undefined') && same(one));
      events.push(...(asked ? [] : [call]), { ...output, id: (asked ?? call).id });
    } else if (model) {
      const results = model.results.filter(({ id }) => take((one) => one.id === id));
      const reply = { type: 'message', text: model.text } as const;
      events.push(
        ...results,
        ...model.prompts.flatMap(userTurn),
        model.request,
        reply,
        ...model.calls,
      );
      waiting = [...model.calls];
    }
  }
  return events;
}
