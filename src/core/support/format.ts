export function count(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(value: number, noun: string, plural = `${noun}s`): string {
  return `${count(value)} ${value === 1 ? noun : plural}`;
}

export function percent(share: number): string {
  return `${fixed(share * 100, 1)}%`;
}

export function fixed(value: number, decimals: number): string {
  return value.toFixed(decimals).replace(/^-(?=[0.]+$)/, '');
}

/** The coverage of an interval, such as 95% or 98.33%. */
export function levelText(level: number): string {
  return `${Number((level * 100).toFixed(2))}%`;
}

export function duration(ms: number): string {
  if (Math.round(ms) < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** Text that cannot start a line, move a cursor or reverse the words around it. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}

const LONGEST = 80;

/** A cell for a message: on one line, and cut short, since it may be a whole document. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text);
}

/** A number of rows, rounded up to two significant digits, since fewer might not be enough. */
export function atLeast(rows: number): string {
  const step = 10 ** Math.max(0, String(Math.ceil(rows)).length - 2);
  return count(Math.ceil(rows / step) * step);
}
