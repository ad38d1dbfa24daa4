const MOST_WORDS = 20_000;
/** V8 stores a longer substring as a reference to its whole text, which would then stay in memory. */
const LONGEST_WORD = 12;

/** Remembers a function's results for short words, which make up most of any text. */
export function rememberWords<Result>(compute: (word: string) => Result): (word: string) => Result {
  const results = new Map<string, Result>();
  return (word) => {
    if (word.length > LONGEST_WORD) return compute(word);
    let result = results.get(word);
    if (result === undefined) {
      if (results.size === MOST_WORDS) results.clear();
      results.set(word, (result = compute(word)));
    }
    return result;
  };
}
