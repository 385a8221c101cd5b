import type { Cause } from "./result.ts";
import { similarity } from "./similarity.ts";

/** A commit goes by its full hash and by any prefix of seven digits or more. */
export const isHash = (ref: string): boolean => /^[0-9a-f]{7,64}$/.test(ref);

export const isSameRef = (a: string, b: string): boolean =>
  a === b || (isHash(a) && isHash(b) && (a.startsWith(b) || b.startsWith(a)));

export const blamesAnother = (a: Cause, b: Cause): boolean =>
  Boolean(
    (a.service && b.service && a.service !== b.service) || (a.change && b.change && !isSameRef(a.change, b.change)),
  );

/** Whether two hypotheses blame one change, or say much the same of one service. */
export const isSameCause = (a: Cause, b: Cause): boolean =>
  !blamesAnother(a, b) &&
  (Boolean(a.change && b.change) || a.statement === b.statement || similarity(a.statement, b.statement) >= 0.7);
