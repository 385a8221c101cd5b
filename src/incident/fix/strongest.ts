/** Weakest first. A name that is none of these ranks below them all. */
const FAMILIES = ["haiku", "sonnet", "opus", "fable", "mythos"];

const familyOf = (model: string): number => FAMILIES.findIndex((family) => model.includes(family));

/** By family, then by version. */
export const strongestOf = (first: string, others: readonly string[]): string =>
  others.reduce((best, model) => {
    const lead = familyOf(model) - familyOf(best);
    const isNewer = familyOf(model) >= 0 && model.localeCompare(best, "en", { numeric: true }) > 0;
    return lead > 0 || (lead === 0 && isNewer) ? model : best;
  }, first);
