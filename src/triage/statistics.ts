/** The largest of some values that are not negative, or 0. */
export const largest = (values: readonly number[]): number => values.reduce((most, value) => Math.max(most, value), 0);

export const byTime = (a: { time: number }, b: { time: number }): number => a.time - b.time;

/** One term of a log-likelihood ratio. */
export const logLikelihoodTerm = (seen: number, expected: number): number =>
  seen > 0 ? seen * Math.log(seen / expected) : 0;

export interface Trial {
  time: number;
  hit: boolean;
}

export interface Tally {
  hits: number;
  of: number;
}

export interface Rise {
  onset: number;
  blur: number;
  before: Tally;
  after: Tally;
  /** The log-likelihood ratio of two rates against one, in nats. */
  evidence: number;
}

/** About one chance in a thousand for a given moment, which leaves room for having tried every moment. */
export const MIN_LOG_LIKELIHOOD = 6;
/** The evidence at which a rise has half of full strength. */
export const CONVINCING = 12;

/**
 * The moment at which hits most clearly became more common, among trials in order of time. The last trial before it
 * comes no later than the alert: what went wrong only afterwards did not cause it.
 */
function bestSplit(trials: readonly Trial[], firedAt: number): Rise | undefined {
  const total = trials.filter(({ hit }) => hit).length;
  const rate = total / trials.length;
  const fit = ({ hits, of }: Tally): number =>
    logLikelihoodTerm(hits, of * rate) + logLikelihoodTerm(of - hits, of * (1 - rate));
  let best: Rise | undefined;
  let hits = 0;
  for (const [index, { time, hit }] of trials.entries()) {
    const previous = trials[index - 1];
    if (previous && previous.time > firedAt) break;
    if (previous && hit && hits / index < rate) {
      const before = { hits, of: index };
      const after = { hits: total - hits, of: trials.length - index };
      const evidence = fit(before) + fit(after);
      if (evidence > (best?.evidence ?? 0)) best = { onset: time, blur: time - previous.time, before, after, evidence };
    }
    if (hit) hits++;
  }
  return best;
}

/** The rise that is still in force at the alert. One that was over well before is an earlier incident, and is left out. */
export function findRise(trials: readonly Trial[], firedAt: number): Rise | undefined {
  const rise = bestSplit(trials, firedAt);
  if (!rise) return undefined;
  const since = trials.slice(rise.before.of);
  const recovery = bestSplit(
    since.map(({ time, hit }) => ({ time, hit: !hit })),
    firedAt,
  );
  const over =
    recovery &&
    recovery.evidence >= MIN_LOG_LIKELIHOOD &&
    shareOf(recovery.after) >= (1 + shareOf(recovery.before)) / 2 &&
    firedAt - recovery.onset > (recovery.onset - rise.onset) / 4;
  return over ? findRise([...trials.slice(0, rise.before.of), ...since.slice(recovery.before.of)], firedAt) : rise;
}

export const shareOf = ({ hits, of }: Tally): number => hits / of;

/** The share of trials that the rise turned into hits. */
export const contrast = ({ before, after }: Rise): number => shareOf(after) - shareOf(before);
