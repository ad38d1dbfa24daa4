const digits = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });

export const seconds = (value) => `${digits(value)} s`;
export const milliseconds = (value) => `${digits(value)} ms`;
export const megabytes = (value) => `${digits(value)} MB`;
export const percent = (share) => `${(100 * share).toFixed(2)}%`;

/** A line of the table, for a figure of which less is better. `target` is the least ratio. */
export function compared(figure, show, ours, peer, target) {
  const line = { figure, ours: show(ours), peer: show(peer), ratio: `${digits(peer / ours)}×` };
  return target ? { ...line, target: `${target}×`, met: peer / ours >= target } : line;
}

export const wholeProcess = (ours, peer, targets = {}) => [
  compared('whole process', seconds, ours.seconds, peer.seconds, targets.time),
  compared('peak memory', megabytes, ours.megabytes, peer.megabytes, targets.memory),
];

export const accuracies = (ours, peer, figure = 'accuracy') => ({
  figure,
  ours: percent(ours.accuracy),
  peer: percent(peer.accuracy),
});

/** A line for an accuracy that may be at most `points` below the peer's. */
export const asAccurate = (figure, ours, peer, points) => ({
  ...accuracies(ours, peer, figure),
  target: `within ${points} points`,
  met: ours.accuracy >= peer.accuracy - points / 100,
});

export const under = (figure, show, ours, limit) => ({
  figure,
  ours: show(ours),
  target: `under ${show(limit)}`,
  met: ours < limit,
});

/** A line for a figure that may be at most `most` times the peer's. */
export const within = (figure, show, ours, peer, most) => ({
  figure,
  ours: show(ours),
  peer: show(peer),
  ratio: `${digits(ours / peer)}× as long`,
  ...(most && { target: `at most ${most}×`, met: ours <= most * peer }),
});
