import type { TimeWindow } from "../basics.ts";
import type { Series } from "./verdict.ts";

export interface RecoveryChart {
  title: string;
  span: TimeWindow;
  series: Series[];
  threshold: number | undefined;
  /** The stretch that was judged. */
  window: TimeWindow;
  marks: { at: string; label: string }[];
}

/** A PNG, in base64. */
export type DrawChart = (chart: RecoveryChart) => Promise<string>;
