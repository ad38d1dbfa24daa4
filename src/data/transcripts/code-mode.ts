import { parse } from '@babel/parser';
import { isRecord, type Json } from '../../core/support/json.js';
import { nestsTooDeep } from './json-lines.js';
import { recordAt, type LogRecord } from './log-reader.js';

export interface ScriptCall {
  tool: string;
  /** Holds only the values that the script's text shows. */
  args: Json;
}

type Node = LogRecord;
/** The constants in reach. A name whose value is known only at run time has undefined. */
type Scope = Record<string, unknown>;

const LOOP_METHOD = /^(?:map|flatMap|forEach)$/;
/** Nested loops and doubled strings grow without bound, so reading stops after this much work. */
const WORK_PER_CHARACTER = 200;

/**
 * Lists the calls of `tools.NAME(…)` in a script of Codex's code mode, which is parsed and never run.
 * It follows constants, templates and loops over written lists. A script with an error gives none.
 */
export function scriptCalls(script: string): ScriptCall[] {
  try {
    const options = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
    const reader = new ScriptReader(script);
    reader.visit(
      parse(script, { ...options, attachComment: false }).program,
      Object.create(null) as Scope,
    );
    return reader.calls;
  } catch {
    return [];
  }
}

class ScriptReader {
  readonly calls: ScriptCall[] = [];
  private readonly script: string;
  private work = 0;

  constructor(script: string) {
    this.script = script;
  }

  visit(node: unknown, outer: Scope): void {
    if (Array.isArray(node)) return node.forEach((one) => this.visit(one, outer));
    if (!isRecord(node) || typeof node.type !== 'string') return;
    this.spend(1);
    const opensScope = /Block|Function|Method|For|Catch/.test(node.type);
    const scope = opensScope ? (Object.create(outer) as Scope) : outer;
    for (const name of nodesOf(node.params ?? [node.param])) bind(name, undefined, scope);
    if (this.visitLoop(node, scope)) return;
    for (const child of Object.values(node))
      if (child !== node.declarations) this.visit(child, scope);

    const callee = recordAt(node, 'callee');
    if (node.type === 'VariableDeclaration') {
      for (const { id, init } of nodesOf(node.declarations)) {
        this.visit(init, scope);
        bind(id, node.kind === 'const' ? this.valueOf(init, scope) : undefined, scope);
      }
    } else if (recordAt(callee, 'object').name === 'tools') this.addCall(node, scope);
    else if (node.type === 'AssignmentExpression') forget(node.left, scope);
    else if (/^(?:push|pop|shift|unshift|splice)$/.test(this.keyOf(callee, scope)))
      forget(callee, scope);
  }

  /** Visits the body of `for (const x of list)` or `list.map((x) => …)` once for each item. */
  private visitLoop(node: Node, scope: Scope): boolean {
    const [callee, [callback]] = [recordAt(node, 'callee'), nodesOf(node.arguments)];
    const isMethod = callback?.body !== undefined && LOOP_METHOD.test(this.keyOf(callee, scope));
    if (!isMethod && node.type !== 'ForOfStatement') return false;
    const items = this.valueOf(isMethod ? callee.object : node.right, scope);
    if (!Array.isArray(items)) return false;
    const names = isMethod
      ? nodesOf(callback.params)
      : nodesOf(recordAt(node, 'left').declarations).map(({ id }) => id);
    this.visit(isMethod ? callee.object : node.right, scope);
    for (const [index, item] of items.entries()) {
      const inner = Object.create(scope) as Scope;
      names.forEach((name, at) => bind(name, [item, index][at], inner));
      this.visit(isMethod ? callback.body : node.body, inner);
    }
    return true;
  }

  private addCall(node: Node, scope: Scope): void {
    const value = this.valueOf(nodesOf(node.arguments)[0], scope);
    const input =
      typeof value === 'string' ? value : this.script.slice(Number(node.start), Number(node.end));
    const args = JSON.stringify(isRecord(value) ? value : { input });
    this.spend(args.length);
    // A list with an unknown item would be another command than the one that ran.
    const known = (_: string, one: Json): Json | undefined =>
      Array.isArray(one) && one.includes(null) ? undefined : one;
    this.calls.push({
      tool: this.keyOf(recordAt(node, 'callee'), scope) || 'exec',
      args: JSON.parse(args, known) as Json,
    });
  }

  private valueOf(node: unknown, scope: Scope): unknown {
    if (!isRecord(node)) return undefined;
    const each = (nodes: unknown): unknown[] =>
      nodesOf(nodes).map((one) => this.valueOf(one, scope));
    const text = (parts: unknown[]): string | undefined =>
      parts.every((part) => typeof part === 'string' || typeof part === 'number')
        ? parts.join('')
        : undefined;
    switch (node.type) {
      case 'StringLiteral':
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return node.value;
      case 'Identifier': {
        const json = JSON.stringify(scope[String(node.name)] ?? null);
        this.spend(nestsTooDeep(json) ? Infinity : json.length);
        return scope[String(node.name)];
      }
      case 'TemplateLiteral':
      case 'TaggedTemplateExpression': {
        const isRaw = this.keyOf(recordAt(node, 'tag'), scope) === 'raw';
        const { quasis, expressions } = isRaw ? recordAt(node, 'quasi') : node;
        const values = [...each(expressions), ''];
        const parts = nodesOf(quasis).flatMap((one, at) => [
          recordAt(one, 'value')[isRaw ? 'raw' : 'cooked'],
          values[at],
        ]);
        return quasis ? text(parts) : undefined;
      }
      case 'BinaryExpression': {
        const sides = each([node.left, node.right]);
        return node.operator === '+' && sides.some((side) => typeof side === 'string')
          ? text(sides)
          : undefined;
      }
      case 'ArrayExpression':
        return each(node.elements);
      case 'ObjectExpression': {
        const entries = nodesOf(node.properties).map((one): [string, unknown][] | undefined => {
          if (one.type !== 'SpreadElement')
            return [[this.keyOf(one, scope), this.valueOf(one.value, scope)]];
          const spread = this.valueOf(one.argument, scope);
          return isRecord(spread) ? Object.entries(spread) : undefined;
        });
        // An unknown spread may override every key before it.
        return Object.fromEntries(
          entries.slice(entries.lastIndexOf(undefined) + 1).flatMap((one) => one!),
        );
      }
      case 'MemberExpression':
        return ownValue(this.valueOf(node.object, scope), this.keyOf(node, scope));
      default:
        return undefined;
    }
  }

  /** The name in `a.name`, `a["name"]` or `{ name: … }`, or an empty text. */
  private keyOf({ key, property = key, computed }: Node, scope: Scope): string {
    const name = (!computed && recordAt(property).name) || this.valueOf(property, scope);
    return typeof name === 'string' || typeof name === 'number' ? String(name) : '';
  }

  private spend(work: number): void {
    this.work += work;
    if (this.work > WORK_PER_CHARACTER * this.script.length) throw new RangeError('too much work');
  }
}

/** Gives the names in a pattern, such as `[label, cmd]`, their values. */
function bind(pattern: unknown, value: unknown, scope: Scope): void {
  const { type, name, elements, properties, left, argument } = recordAt(pattern);
  if (type === 'Identifier') scope[String(name)] = value;
  else if (Array.isArray(elements))
    elements.forEach((one, at) => bind(one, ownValue(value, String(at)), scope));
  else if (left ?? argument) bind(left ?? argument, left && value, scope);
  for (const one of nodesOf(properties))
    bind(
      one.value ?? one,
      one.computed ? undefined : ownValue(value, String(recordAt(one, 'key').name)),
      scope,
    );
}

/** A list or an object that the script changes is no longer known. */
function forget(target: unknown, scope: Scope): void {
  const { object, name } = recordAt(target);
  if (object) return forget(object, scope);
  for (let owner: Scope | null = scope; owner; owner = Object.getPrototypeOf(owner) as Scope | null)
    if (Object.hasOwn(owner, String(name))) owner[String(name)] = undefined;
}

function ownValue(holder: unknown, key: string): unknown {
  return typeof holder === 'object' && holder && Object.hasOwn(holder, key)
    ? (holder as Scope)[key]
    : undefined;
}

function nodesOf(list: unknown): Node[] {
  return Array.isArray(list) ? list.map((one) => recordAt(one)) : [];
}
