export const question = (name, options, type = 'choice') => ({
  name,
  type,
  instructions: `Which ${name}?`,
  options,
  descriptions: options.map(() => null),
});

export const topic = question('topic', ['billing', 'login', 'card_lost']);
export const urgent = question('urgent', ['no', 'yes'], 'noul');
export const anger = question('anger', ['1', '2', '3'], 'score');

/** A token of a reply, with its probability and those of the other listed tokens. */
export const token = (text, chance = 1, rivals: Record<string, number> = {}) => ({
  token: text,
  logprob: Math.log(chance),
  top_logprobs: Object.entries({ [text]: chance, ...rivals }).map(([token, p]) => ({
    token,
    logprob: Math.log(p),
  })),
});
