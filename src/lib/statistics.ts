import * as library from "simple-statistics";

/** Interpolates between the two nearest values. NaN if there are none. */
export const quantile = (values: readonly number[], share: number): number =>
  values.length > 0 ? library.quantile([...values], share) : Number.NaN;

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export { medianAbsoluteDeviation } from "simple-statistics";
