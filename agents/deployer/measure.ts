// One look at all that an incident's recovery is judged by.

import { troubleSpan } from "../../src/incident/episodes/window.ts";
import { type FixedCriteria, windowMs } from "../../src/incident/recovery/criteria.ts";
import {
  judgeRecovery,
  type Readings,
  turnedHealthyAt,
  unverifiable,
  type Verdict,
} from "../../src/incident/recovery/verdict.ts";
import type { Incident } from "../../src/incident/state.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { after } from "../../src/lib/time.ts";
import type { Goals } from "./goals.ts";
import { between, type MetricReader } from "./metric-reader.ts";

export interface Measurement {
  /** Of all that were read, those that decide the verdict. */
  criteria: FixedCriteria;
  verdict: Verdict;
  readings: Readings;
  recoveredAt?: string;
}

export type Measure = (incident: Incident, main: FixedCriteria, signal: AbortSignal) => Promise<Measurement>;

const NEVER_FAILED: Verdict = {
  ...unverifiable("this metric never failed in this incident, so it proves nothing"),
  neverFailed: true,
};

export function createMeasure(metricReader: MetricReader, goals: Goals): Measure {
  async function one(incident: Incident, given: FixedCriteria, signal: AbortSignal): Promise<Measurement> {
    const criteria = await metricReader.fillIn(given, incident, signal);
    const now = new Date();
    const window = between(after(now, -windowMs(criteria)), now);
    try {
      const readings = await metricReader.read(criteria, window, signal);
      return { criteria, verdict: judgeRecovery(criteria, readings), readings };
    } catch (error) {
      signal.throwIfAborted();
      return { criteria, verdict: unverifiable(messageOf(error)), readings: { window, series: [] } };
    }
  }

  async function healthySince(
    incident: Incident,
    proof: Measurement,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const { criteria, readings } = proof;
    const span = troubleSpan(incident, new Date(readings.window.end));
    const history = await metricReader.history(criteria, span, signal).catch(() => undefined);
    return history && turnedHealthyAt(criteria, history, readings.window.start);
  }

  return async (incident, main, signal) => {
    const first = await one(incident, main, signal);
    if (first.verdict.verdict !== "recovered") return first;
    let others: FixedCriteria[];
    try {
      others = await goals.others(incident, main, signal);
    } catch (error) {
      signal.throwIfAborted();
      return { ...first, verdict: unverifiable(`the alert's rule could not be read: ${messageOf(error)}`) };
    }
    const all = [first, ...(await Promise.all(others.map((criteria) => one(incident, criteria, signal))))];
    const withVerdict = (wanted: Verdict["verdict"]): Measurement | undefined =>
      all.find(({ verdict }) => verdict.verdict === wanted);
    const obstacle = withVerdict("failing") ?? withVerdict("unverifiable");
    if (obstacle) return obstacle;
    const symptoms = all.filter(({ criteria }) => criteria.hasFailed);
    const [symptom] = symptoms;
    if (!symptom) return { ...first, verdict: NEVER_FAILED };
    const times = await Promise.all(symptoms.map((proof) => healthySince(incident, proof, signal)));
    return {
      ...symptom,
      recoveredAt: times
        .filter((time) => time !== undefined)
        .sort()
        .at(-1),
    };
  };
}
