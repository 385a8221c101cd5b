const FILLER = new Set("a an and are as at be by for from has have in is it its of on the to was were with".split(" "));

/** Figures are left out: they differ from one look at a fault to the next. */
export const contentWords = (text: string): Set<string> =>
  new Set(
    (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => /\p{L}/u.test(word) && !FILLER.has(word)),
  );

/** The share of their words that two texts have in common, from 0 to 1. */
export function similarity(a: string, b: string): number {
  const [first, second] = [contentWords(a), contentWords(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared === 0 ? 0 : shared / (first.size + second.size - shared);
}
