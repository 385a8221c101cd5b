// A reading is one figure about a service, with its meaning and the PromQL that computes it.
import type { MetricMeaning } from "../../../incident/snapshot.ts";
import { selector } from "../../../lib/promql.ts";
import { by } from "./labels.ts";

/** Whose series a query reads, and how. */
export interface QueryScope {
  matchers: string[];
  /** The labels that the result keeps. */
  keep: string[];
  range: string;
}

export type Query = (over: QueryScope) => string;

export interface Reading extends MetricMeaning {
  metric: string;
  peer?: string;
  /** Instances can be compared by it. */
  perInstance?: boolean;
  /** The metrics that it reads. */
  names: string[];
  query: Query;
}

type Aggregation = "sum" | "max" | "min" | "avg";

export const gauge =
  (aggregation: Aggregation, name: string, ...own: string[]): Query =>
  ({ matchers, keep }) =>
    `${aggregation}${by(keep)}(${selector(name, [...matchers, ...own])})`;

export const rate =
  (name: string, ...own: string[]): Query =>
  ({ matchers, keep, range }) =>
    `sum${by(keep)}(rate(${selector(name, [...matchers, ...own])}[${range}]))`;

export const ratio =
  (part: Query, whole: Query): Query =>
  (over) =>
    `${part(over)} / ${whole(over)}`;

/** The rate of the series that any of the matchers picks. Until the first of them exists, that is 0. */
export const rateOfSome =
  (name: string, anyOf: string[], own: string[] = []): Query =>
  (over) => {
    const rates = anyOf.map((one) => `rate(${selector(name, [...over.matchers, ...own, one])}[${over.range}])`);
    return `(sum${by(over.keep)}(${rates.join(" or ")}) or 0 * ${rate(name, ...own)(over)})`;
  };

/** The highest of the instances' own totals, where a sum over instances would follow their number. */
export const busiest =
  (ofInstance: Query, instanceLabel = "instance"): Query =>
  (over) =>
    over.keep.length > 0 ? ofInstance(over) : `max(${ofInstance({ ...over, keep: [instanceLabel] })})`;
