import { groupBy, maxBy, partition } from "../../lib/collections.ts";
import { median, quantile } from "../../lib/statistics.ts";
import { formatDuration } from "../../lib/text.ts";
import { type Anomaly, clock, INDIRECT_WEIGHT, percent, type Spread, saturate } from "../anomaly.ts";
import { CONVINCING, contrast, findRise, largest, MIN_LOG_LIKELIHOOD, type Rise, shareOf } from "../statistics.ts";
import { byOperation, type Visit } from "./requests.ts";

/** A request is slow when it takes this many times as long as usual. */
const SLOW = 3;
const SEVERAL = 5;
/** The same call made this often in one request is likely made in a loop. */
const LOOP = 20;

interface Scale {
  requestMs: number;
  firedAt: number;
}

interface Slowdown extends Rise {
  from: number;
  to: number;
  strength: number;
  slow: Visit[];
}

/** A delay matters in proportion to `requestMs`, the time that a whole request usually takes. */
function findSlowdown(
  visits: readonly Visit[],
  msOf: (visit: Visit) => number,
  { requestMs, firedAt }: Scale,
): Slowdown | undefined {
  const times = visits.map(msOf);
  const longest = largest(times);
  const slowdowns: Slowdown[] = [];
  // Most of the requests at hand may date from the fault, so what is usual is not known beforehand: try every bar.
  for (let bar = SLOW * Math.max(quantile(times, 0), 1); bar < longest; bar *= SLOW) {
    const rise = findRise(
      visits.map((visit) => ({ time: visit.time, hit: msOf(visit) > bar })),
      firedAt,
    );
    if (!rise) continue;
    const slow = visits.filter((visit) => visit.time >= rise.onset && msOf(visit) > bar);
    const from = median(visits.filter(({ time }) => time < rise.onset).map(msOf));
    const to = median(slow.map(msOf));
    const factor = to / Math.max(from, 1);
    // Few requests can be convincing if each is slower by orders of magnitude.
    const evidence = rise.evidence * Math.max(1, Math.log10(factor));
    const strength = saturate(evidence, CONVINCING) * saturate((to - from) * contrast(rise), requestMs);
    if (factor >= SLOW && evidence >= MIN_LOG_LIKELIHOOD) slowdowns.push({ ...rise, from, to, slow, strength });
  }
  return maxBy(slowdowns, ({ strength }) => strength);
}

/** What a caller saw of a service that has no spans is its report. */
const reporterOf = ([{ untraced, caller }]: [Visit, ...Visit[]]): string | undefined => (untraced ? caller : undefined);

function spreadOf(visits: readonly Visit[], onset: number, isHit: (visit: Visit) => boolean): Spread | undefined {
  const shares = [
    ...groupBy(
      visits.filter(({ time, instance }) => time >= onset && instance),
      ({ instance = "" }) => instance,
    ),
  ]
    .filter(([, own]) => own.length >= SEVERAL)
    .map(([name, own]) => ({ name, share: own.filter(isHit).length / own.length }));
  const worst = largest(shares.map(({ share }) => share));
  const [ill, well] = partition(shares, ({ share }) => share > worst / SEVERAL);
  return ill.length > 0 ? { ill: ill.map(({ name }) => name), well: well.map(({ name }) => name) } : undefined;
}

function failures(visits: [Visit, ...Visit[]], firedAt: number): Anomaly[] {
  const [{ service, operation }] = visits;
  const rise = findRise(
    visits.map(({ time, failedItself }) => ({ time, hit: failedItself })),
    firedAt,
  );
  if (!rise || rise.evidence < MIN_LOG_LIKELIHOOD) return [];
  const { onset, blur, before, after, evidence } = rise;
  return [
    {
      service,
      signal: "traces",
      symptom: "errors",
      onset,
      blur,
      strength: saturate(evidence, CONVINCING),
      reporter: reporterOf(visits),
      spread: spreadOf(visits, onset, ({ failedItself }) => failedItself),
      phrase: `fails ${percent(shareOf(after))} of ${operation} requests, up from ${percent(shareOf(before))}`,
      detail: `${after.hits} of ${after.of} ${operation} requests failed here, and in no callee, since ${clock(onset)}; ${before.hits} of ${before.of} before`,
    },
  ];
}

function selfTime(visits: [Visit, ...Visit[]], scale: Scale): Anomaly[] {
  const [{ service, operation }] = visits;
  const slowdown = findSlowdown(visits, ({ selfMs }) => selfMs, scale);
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
      reporter: reporterOf(visits),
      spread: spreadOf(visits, onset, ({ selfMs }) => selfMs > (from + to) / 2),
      phrase: `is slow: its own work on ${operation} takes ${formatDuration(to)}, up from ${formatDuration(from)}`,
      detail: `self time of ${operation} rose from ${formatDuration(from)} to ${formatDuration(to)} at ${clock(onset)}, in ${after.hits} of ${after.of} requests`,
    },
  ];
}

/** Requests that came to make one call many times over. */
function repeats(visits: [Visit, ...Visit[]], firedAt: number): Anomaly[] {
  const [{ service, operation }] = visits;
  const timesOf = ({ repeated }: Visit): number => repeated?.times ?? 0;
  const bar = Math.max(LOOP / 2, SLOW * median(visits.slice(0, SEVERAL).map(timesOf)));
  const rise = findRise(
    visits.map((visit) => ({ time: visit.time, hit: timesOf(visit) >= bar })),
    firedAt,
  );
  if (!rise || rise.evidence < MIN_LOG_LIKELIHOOD) return [];
  const { onset, blur, evidence, before, after } = rise;
  const looping = visits.slice(before.of).filter((visit) => timesOf(visit) >= bar);
  const [from, to] = [visits.slice(0, before.of), looping].map((some) => Math.round(median(some.map(timesOf))));
  const calls = `${operation} calls ${looping[0]?.repeated?.name} ${to} times, up from ${from}`;
  return [
    {
      service,
      signal: "traces",
      symptom: "latency",
      onset,
      blur,
      strength: saturate(evidence, CONVINCING) * contrast(rise),
      phrase: `repeats a call: ${calls}`,
      detail: `${calls}, in ${after.hits} of ${after.of} requests since ${clock(onset)}`,
    },
  ];
}

/** Time lost on the way to and from a service. A slow link has two ends, so each call counts against only one. */
function gaps(visits: readonly Visit[], scale: Scale): Anomaly[] {
  const calls = visits.filter(({ gapMs }) => gapMs !== undefined);
  const slowdowns = new Map(
    [...groupBy(calls, ({ service }) => service)].map(([service, inbound]) => [
      service,
      findSlowdown(inbound, ({ gapMs = 0 }) => gapMs, scale),
    ]),
  );
  const delayed = new Set(
    [...slowdowns.values()].flatMap(
      (found) => found?.slow.map(({ service, traceId }) => `${service} ${traceId}`) ?? [],
    ),
  );

  const inbound = [...slowdowns].flatMap(([service, slowdown]): Anomaly[] => {
    if (!slowdown) return [];
    const { onset, blur, strength, from, to, slow, after } = slowdown;
    // Where the way to the caller was slow as well, the caller is what both links have in common.
    const own = slow.filter(({ caller, traceId }) => !delayed.has(`${caller} ${traceId}`));
    const callers = [...new Set(own.map(({ caller }) => caller))].join(", ");
    const lost = `${formatDuration(to)} in transit, up from ${formatDuration(from)}`;
    return [
      {
        service,
        signal: "traces",
        symptom: "network",
        onset,
        blur,
        strength: (strength * own.length) / slow.length,
        phrase: `is slow to reach: calls to it spend ${lost}`,
        detail: `${after.hits} of ${after.of} calls to it since ${clock(onset)} spent ${lost} (from ${callers})`,
      },
    ];
  });

  // A service that is starved of CPU, or has a bad link, is late on its calls to everything.
  const outbound = [...groupBy(calls, ({ caller = "" }) => caller)].flatMap(([caller, own]) => {
    const callees = new Set(own.map(({ service }) => service));
    const isLate = ({ service }: Anomaly): boolean => {
      const slow = slowdowns.get(service)?.slow ?? [];
      return 2 * slow.filter((visit) => visit.caller === caller).length > slow.length;
    };
    const [first, ...rest] = inbound.filter(isLate).sort((a, b) => b.strength - a.strength);
    const alike = rest.filter(({ strength }) => first && strength >= first.strength / 2);
    return first && alike.length >= 2 && 3 * (alike.length + 1) > callees.size
      ? [{ caller, first, late: [first, ...rest] }]
      : [];
  });
  const explained = new Set(outbound.flatMap(({ late }) => late));
  return [
    ...inbound.map((gap) => (explained.has(gap) ? { ...gap, strength: gap.strength * INDIRECT_WEIGHT } : gap)),
    ...outbound.map(({ caller, first, late }): Anomaly => {
      const lost = `its calls to ${late.length} services all lose time in transit`;
      const detail = `${lost} since ${clock(first.onset)}: ${late.map(({ service }) => service).join(", ")}`;
      return { ...first, service: caller, symptom: "latency", phrase: `is slow: ${lost}`, detail };
    }),
  ];
}

/** Errors that start in a service, time that it spends itself, and time lost between it and its callers. */
export function traceAnomalies(visits: readonly Visit[], firedAt: number): Anomaly[] {
  const roots = visits.filter(({ caller }) => caller === undefined);
  const scale = {
    firedAt,
    requestMs:
      quantile(
        roots.map(({ durationMs }) => durationMs),
        0.25,
      ) || 1,
  };
  return [
    ...byOperation(visits).flatMap((same) => [
      ...failures(same, firedAt),
      ...selfTime(same, scale),
      ...repeats(same, firedAt),
    ]),
    ...gaps(visits, scale),
  ].filter(({ strength }) => strength > 0);
}

/** Failures and loops that the traces have from the first, with nothing to show whether they are usual. */
export function ongoingInTraces(visits: readonly Visit[]): Anomaly[] {
  return byOperation(visits).flatMap((same) => {
    const [{ service, operation, time: onset }] = same;
    const failed = same.filter(({ failedItself }) => failedItself).length;
    const loop = maxBy(same, ({ repeated }) => repeated?.times ?? 0)?.repeated;
    const found = (symptom: Anomaly["symptom"], strength: number, what: string): Anomaly => {
      const phrase = `${what}, with no baseline to compare`;
      return {
        service,
        signal: "traces",
        symptom,
        onset,
        blur: 0,
        strength,
        phrase,
        detail: phrase,
        reporter: reporterOf(same),
      };
    };
    return [
      ...(failed * SEVERAL >= same.length
        ? [
            found(
              "errors",
              INDIRECT_WEIGHT + (INDIRECT_WEIGHT * failed) / (same.length + SEVERAL),
              `fails ${failed} of ${same.length} ${operation} requests`,
            ),
          ]
        : []),
      ...(loop && loop.times >= LOOP
        ? [found("latency", INDIRECT_WEIGHT, `calls ${loop.name} ${loop.times} times in one ${operation} request`)]
        : []),
    ];
  });
}
