import { duration } from "../../incident/text.ts";
import { type Anomaly, clock, percent, saturate } from "../anomaly.ts";
import {
  CONVINCING,
  findRise,
  groupBy,
  maxBy,
  median,
  quantile,
  type Rise,
  SIGNIFICANT,
  shareOf,
  sum,
} from "../statistics.ts";
import { byOperation, type Visit } from "./requests.ts";

/** A request is slow when it takes this many times as long as usual. */
const SLOW = 3;

interface Slowdown extends Rise {
  from: number;
  to: number;
  strength: number;
}

interface Timing {
  time: number;
  ms: number;
}

/** A delay matters in proportion to `requestMs`, the time that a whole request usually takes. */
function findSlowdown(timings: Timing[], usual: number, requestMs: number, firedAt: number): Slowdown | undefined {
  const rise = findRise(
    timings.map(({ time, ms }) => ({ time, hit: ms > SLOW * Math.max(usual, 1) })),
    firedAt,
  );
  if (!rise || rise.evidence < SIGNIFICANT) return undefined;
  const from = median(timings.slice(0, rise.before.of).map(({ ms }) => ms));
  const since = timings.slice(rise.before.of).map(({ ms }) => ms);
  // The middle of the slow ones, which may be a minority.
  const to = quantile(since, 1 - shareOf(rise.after) / 2);
  if (to <= from) return undefined;
  return { ...rise, from, to, strength: saturate(rise.evidence, CONVINCING) * saturate(to - from, requestMs) };
}

/** The faster quarter stands for health, since most of the requests at hand may date from the fault. */
const usualOf = (timings: readonly Timing[]): number =>
  quantile(
    timings.map(({ ms }) => ms),
    0.25,
  );

function failures(visits: [Visit, ...Visit[]], firedAt: number): Anomaly[] {
  const [{ service, operation }] = visits;
  const rise = findRise(
    visits.map(({ time, failedItself }) => ({ time, hit: failedItself })),
    firedAt,
  );
  if (!rise || rise.evidence < SIGNIFICANT) return [];
  const { onset, blur, before, after, evidence } = rise;
  return [
    {
      service,
      signal: "traces",
      symptom: "errors",
      onset,
      blur,
      strength: saturate(evidence, CONVINCING),
      phrase: `fails ${percent(shareOf(after))} of ${operation} requests, up from ${percent(shareOf(before))}`,
      detail: `${after.hits} of ${after.of} ${operation} requests failed here, and in no callee, since ${clock(onset)}; ${before.hits} of ${before.of} before`,
    },
  ];
}

function selfTime(visits: [Visit, ...Visit[]], requestMs: number, firedAt: number): Anomaly[] {
  const [{ service, operation }] = visits;
  const timings = visits.map(({ time, selfMs }) => ({ time, ms: selfMs }));
  const slowdown = findSlowdown(timings, usualOf(timings), requestMs, firedAt);
  if (!slowdown) return [];
  const { onset, blur, strength, from, to, after } = slowdown;
  return [
    {
      service,
      signal: "traces",
      symptom: "latency",
      onset,
      blur,
      strength,
      phrase: `is slow: its own work on ${operation} takes ${duration(to)}, up from ${duration(from)}`,
      detail: `self time of ${operation} rose from ${duration(from)} to ${duration(to)} at ${clock(onset)}, in ${after.hits} of ${after.of} requests`,
    },
  ];
}

/** A slow link has two ends. It counts against a service as far as that service's other links are slow too. */
function gaps(visits: readonly Visit[], requestMs: number, firedAt: number): Anomaly[] {
  const calls = visits.flatMap(({ time, caller, service, gapMs }) =>
    caller === undefined || gapMs === undefined ? [] : [{ time, caller, callee: service, ms: gapMs }],
  );
  const links = [...groupBy(calls, ({ caller, callee }) => `${caller}\n${callee}`).values()].map((timings) => {
    const [{ caller, callee }] = timings;
    return { caller, callee, timings, slowdown: findSlowdown(timings, usualOf(timings), requestMs, firedAt) };
  });
  const ends = links.flatMap((link) => [link.caller, link.callee].map((service) => ({ service, ...link })));

  return [...groupBy(ends, ({ service }) => service)].flatMap(([service, own]): Anomaly[] => {
    const worst = maxBy(own, ({ slowdown }) => slowdown?.strength ?? 0);
    if (!worst?.slowdown) return [];
    const { onset, blur, strength, from, to } = worst.slowdown;
    const used = own.flatMap(({ timings, callee }) => {
      const since = timings.filter(({ time }) => time >= onset).map(({ ms }) => ms);
      return since.length > 0 ? [{ inbound: callee === service, slow: median(since) > (from + to) / 4 }] : [];
    });
    const slow = used.filter((link) => link.slow);
    const share = sum(slow.map(() => 1)) / used.length;
    const lost = `${duration(to)} in transit, up from ${duration(from)}`;
    return [
      {
        service,
        signal: "traces",
        symptom: "network",
        onset,
        blur,
        strength: strength * share ** 2 * (slow.some(({ inbound }) => inbound) ? 1 : 0.5),
        phrase: `is slow to reach: calls ${worst.callee === service ? `from ${worst.caller}` : `to ${worst.callee}`} spend ${lost}`,
        detail: `calls from ${worst.caller} to ${worst.callee} spend ${lost}, since ${clock(onset)}; ${slow.length} of its ${used.length} links are slow`,
      },
    ];
  });
}

/** Errors that start in a service, time that it spends itself, and time lost between it and its neighbours. */
export function traceAnomalies(visits: readonly Visit[], firedAt: number): Anomaly[] {
  const roots = visits.filter(({ caller }) => caller === undefined);
  const requestMs = usualOf(roots.map(({ time, durationMs }) => ({ time, ms: durationMs }))) || 1;
  return [
    ...byOperation(visits).flatMap((same) => [...failures(same, firedAt), ...selfTime(same, requestMs, firedAt)]),
    ...gaps(visits, requestMs, firedAt),
  ].filter(({ strength }) => strength > 0);
}
