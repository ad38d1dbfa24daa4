import type { Element } from '@xmldom/xmldom';
import type { Summary } from '../../analysis/summary/summary.js';

interface Case {
  group: 'hypotheses' | 'checks';
  name: string;
  details: string[];
  /** A `failure` is a finding. An `error` means that the run could not give one. */
  fault?: { element: 'failure' | 'error'; type: string; message: string };
}

/** A test case for each hypothesis and check. As with `--require go`, only GO passes. */
export async function junitXml(summary: Summary): Promise<string> {
  const { DOMImplementation, XMLSerializer } = await import('@xmldom/xmldom');
  const document = new DOMImplementation().createDocument(null, '');
  const element = (name: string, attributes: object, content: Element[] | string): Element => {
    const created = document.createElement(name);
    for (const [key, value] of Object.entries(attributes))
      created.setAttribute(key, xmlText(String(value)));
    if (typeof content === 'string') created.textContent = xmlText(content);
    else for (const child of content) created.appendChild(child);
    return created;
  };

  const cases = casesOf(summary);
  const countFaults = (kind: string): number =>
    cases.filter(({ fault }) => fault?.element === kind).length;
  const counts = {
    tests: cases.length,
    failures: countFaults('failure'),
    errors: countFaults('error'),
  };
  const properties = (['id', 'status', 'lock'] as const).map((name) =>
    element('property', { name, value: summary[name] }, []),
  );
  const testcases = cases.map(({ group, name, details, fault }) =>
    element('testcase', { classname: `${summary.id}.${group}`, name }, [
      fault
        ? element(fault.element, { type: fault.type, message: fault.message }, details.join('\n'))
        : element('system-out', {}, details.join('\n')),
    ]),
  );
  const root = element('testsuites', counts, [
    element('testsuite', { name: summary.title, ...counts, skipped: 0 }, [
      element('properties', {}, properties),
      ...testcases,
    ]),
  ]);
  indent(root, '\n');
  return `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(root)}\n`;
}

/** Replaces the characters that XML 1.0 does not allow, such as control codes. */
function xmlText(text: string): string {
  return text.replace(/[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD');
}

/** Puts each child element on a line of its own. */
function indent(parent: Element, margin: string): void {
  const children = [...parent.children];
  for (const child of children) {
    parent.insertBefore(parent.ownerDocument!.createTextNode(`${margin}  `), child);
    indent(child, `${margin}  `);
  }
  if (children.length > 0) parent.appendChild(parent.ownerDocument!.createTextNode(margin));
}

function casesOf(summary: Summary): Case[] {
  const { hypotheses, checks, measures } = summary;
  const figures = (names: string[]): string[] =>
    names.map((name) => {
      const { estimate, lower, upper, n, reason } = measures[name]!;
      return `${name} = ${estimate} [${lower}, ${upper}], n = ${n}${reason ? `: ${reason}` : ''}`;
    });
  return [
    ...Object.entries(hypotheses).map(
      ([name, { verdict, claim, reason, go, kill, measures: used }]): Case => ({
        group: 'hypotheses',
        name: `${name}: ${claim}`,
        details: [`GO if ${go.rule}`, `KILL if ${kill.rule}`, ...figures(used)],
        fault:
          verdict === 'GO'
            ? undefined
            : {
                element: verdict === 'INVALID' ? 'error' : 'failure',
                type: verdict,
                message: `${verdict}: ${reason}`,
              },
      }),
    ),
    ...checks.map(({ rule, held, measures: used }): Case => ({
      group: 'checks',
      name: rule,
      details: figures(used),
      ...(!held && {
        fault: { element: 'failure', type: 'CHECK', message: 'The check did not hold.' },
      }),
    })),
  ];
}
