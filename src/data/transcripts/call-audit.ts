import { isRecord } from '../../core/support/json.js';
import type { LogRecord, SessionLog } from './log-reader.js';

const CALL_TYPE = /^(?:[a-z_]+_call|[a-z_]*tool[_-]?(?:use|call))$/i;
const CALL_KEY = /^(?:tool_?calls|tool_?requests|function_?call|tool_?use)$/i;
/** These hold what a tool returned, which can be any JSON, such as another agent's log. */
const RESULT_KEY = /^(?:tool_?use_?result|result|output|details|metadata)$/i;
/** The provider runs these within a request, and the log has no output for them. */
const PROVIDER_TYPE =
  /^(?:(?:web|file|tool)_search_call|(?:image_generation|code_interpreter)_call|(?:server|mcp)_tool_use)$/;

/**
 * Finds whatever has the shape of a tool call in a file, without knowing its format. Those that the
 * reader did not return are in a new kind of record, or in a format that only resembles the reader's.
 */
export class CallAudit {
  private readonly found: string[] = [];
  private readonly read = new Set<string>();
  byProvider = 0;

  addRecord(value: unknown, isCall = false): void {
    if (Array.isArray(value)) return value.forEach((item) => this.addRecord(item, isCall));
    if (!isRecord(value)) return;
    const type = typeof value.type === 'string' ? value.type : '';
    if (PROVIDER_TYPE.test(type)) this.byProvider++;
    else if (isCall || (CALL_TYPE.test(type) && hasName(value)))
      this.found.push(String(value.call_id ?? value.callID ?? value.toolCallId ?? value.id));
    else
      for (const [key, inner] of Object.entries(value))
        if (typeof inner === 'object' && !RESULT_KEY.test(key))
          this.addRecord(inner, CALL_KEY.test(key));
  }

  addLog({ transcripts }: SessionLog): void {
    for (const { events } of transcripts)
      for (const event of events) if (event.type === 'call') this.read.add(event.id);
  }

  counts(): { read: number; unread: number } {
    const unread = this.found.filter((id) => !this.read.has(id));
    const unnamed = unread.filter((id) => id === 'undefined').length;
    return { read: this.read.size, unread: new Set(unread).size + Math.max(0, unnamed - 1) };
  }
}

/** Progress events of a call have its type too, but do not say what was called. */
function hasName(call: LogRecord): boolean {
  return ['name', 'toolName', 'action', 'function'].some((key) => key in call);
}
