// Checks a postmortem's figures against what the estate really did. docs/benchmarks.md explains the tolerances.
import { BASELINE, MINUTE, SCRAPE_INTERVAL } from "./clock.ts";
import { outageIn } from "./outage.ts";
import type { Recording } from "./recording.ts";
import { type Request, type Requests, requestsIn } from "./requests.ts";
import { type Stated, statedIn } from "./stated.ts";

export interface Happened {
  period: Recording["period"];
  requests: Requests;
  /** What the alert that paged was about, if it was about requests. */
  paged?: { service: string; of: NonNullable<Stated["level"]>["of"] };
  /** When the kubelet first said that a container had crashed or could not start. */
  crashedAt?: number;
}

const WATCHED: Record<string, NonNullable<Stated["level"]>["of"]> = {
  HighErrorRate: "error ratio",
  HighLatency: "p95 latency",
};

export function happenedIn({ period, logs, traces, kubernetes, page }: Recording): Happened {
  const crashes = kubernetes
    .filter(({ kind, reason }) => kind === "Event" && (reason === "BackOff" || reason === "Failed"))
    .map(({ firstTimestamp }) => Date.parse(String(firstTimestamp)))
    .filter((at) => at > period.start);
  const crashedAt = crashes.length > 0 ? Math.min(...crashes) : undefined;
  const { alertname = "", service = "" } = page.alerts[0]?.labels ?? {};
  const of = WATCHED[alertname];
  return { period, requests: requestsIn(logs, traces), crashedAt, paged: of && { service, of } };
}

export interface Figure {
  name: string;
  stated: number | undefined;
  /** The least and the most that would be true. */
  range: [number, number];
}

export const isTrue = ({ stated, range: [least, most] }: Figure): boolean =>
  stated !== undefined && stated >= least && stated <= most;

/** Fewer than this are a pod that stops, and no outage. */
const FEW = 5;
/** That of the team's rules and dashboards. */
const RATE_RANGE = 2 * MINUTE;
/** A scrape comes up to an interval after the event, and is then read at steps as long. */
const BLUR = 1.5 * SCRAPE_INTERVAL;

const hasFailed = ({ failed }: Request): boolean => failed;

const between = (requests: Request[], from: number, to: number): Request[] =>
  requests.filter(({ at }) => at >= from && at <= to);

const p95Of = (requests: Request[]): number =>
  requests.map(({ ms = 0 }) => ms).sort((a, b) => a - b)[Math.floor(0.95 * requests.length)] ?? 0;

const around = (value: number, margin: number): Figure["range"] => [value - margin, value + margin];

/** A count has two digits, and the last requests may not have been scraped yet. */
function countRange(requests: Request[], from: number, end: number, margin: number): Figure["range"] {
  const [scraped, all] = [between(requests, from, end - SCRAPE_INTERVAL), between(requests, from, end)];
  return [Math.floor(scraped.length * (1 - margin)), Math.ceil(all.length * (1 + margin))];
}

function levelFigures(
  { service, of, peak, usual }: NonNullable<Happened["paged"]> & Partial<Stated["level"]>,
  happened: Happened,
): Figure[] {
  const { period, requests } = happened;
  function level(from: number, to: number): number {
    const some = between(requests[service] ?? [], from, to);
    return of === "error ratio" ? some.filter(hasFailed).length / some.length : p95Of(some);
  }
  const broken = period.start + BASELINE;
  const worst = Math.max(
    ...between(requests[service] ?? [], broken, period.end).map(({ at }) => level(at - RATE_RANGE, at)),
  );
  const before = level(period.start, broken);
  // A quantile is known only to its bucket, and the next bound is up to 2.5 times the last.
  const near = (value: number, points: number): Figure["range"] =>
    of === "error ratio" ? around(value, points / 100) : [value / 2.5, value * 2.5];
  return [
    { name: "peak", stated: peak, range: near(worst, 10) },
    { name: "usual", stated: usual, range: near(before, 2) },
  ];
}

/** Times are given in seconds since the estate was broken. */
export function audit(postmortem: string, happened: Happened): Figure[] {
  const { period, requests, crashedAt, paged } = happened;
  const {
    start,
    end,
    openedAt = Number.NaN,
    timeToDetect,
    changedAt,
    count,
    level: statedLevel,
  } = statedIn(postmortem);
  // What a postmortem must state follows from the page, and not from what it happens to say.
  const level = statedLevel ?? paged;
  const broken = period.start + BASELINE;
  const { service = paged?.service ?? "storefront", bad, all } = count ?? {};
  const usualMs = p95Of(between(requests[service] ?? [], period.start, broken));
  const slowerThan = count?.slowerThan ?? (level?.of === "p95 latency" ? 2 * usualMs : undefined);
  const isBad = slowerThan ? ({ ms = 0 }: Request) => ms > slowerThan : hasFailed;
  // The gateway also knows of the requests that never reached the storefront.
  const own = requests[service === "storefront" && !slowerThan ? "gateway" : service] ?? [];
  const found = outageIn(between(own, broken, period.end), isBad);
  const outage = found && found.bad >= FEW ? found : undefined;
  // Where nothing happened, no start is true.
  const began = Math.min(outage?.start ?? Infinity, crashedAt ?? Infinity);

  function time(name: string, stated: number | undefined, range: Figure["range"], zero = broken): Figure {
    const seconds = (ms: number): number => Math.round((ms - zero) / 1000);
    return { name, stated: stated && seconds(stated), range: [seconds(range[0]), seconds(range[1])] };
  }
  const figures = level ? levelFigures(level, happened) : [];
  if (start || began < Infinity) {
    figures.push(time("start", start, around(began, BLUR)));
    // It is rounded to a minute.
    figures.push(time("time to detect", timeToDetect, around(openedAt - began, BLUR + MINUTE / 2), 0));
  }
  if (end) figures.push(time("end", end, around(outage?.end ?? period.end, BLUR)));
  if (changedAt) figures.push(time("change", changedAt, around(broken, BLUR)));
  // A histogram with no unit in its name gives no limit to count slow requests by.
  if (bad !== undefined || (outage && !(slowerThan && all))) {
    const range = countRange(own.filter(isBad), began, period.end, 0.05);
    figures.push({ name: slowerThan ? "slow" : "failed", stated: bad, range });
  }
  if (all || paged)
    figures.push({ name: "requests", stated: all, range: countRange(own, start ?? began, period.end, 0.1) });
  return figures;
}

const short = (value: number): number => Number(value.toPrecision(3));

export const describeFigure = (figure: Figure): string =>
  `${isTrue(figure) ? "" : "WRONG: "}${figure.name} ${figure.stated === undefined ? "missing" : short(figure.stated)} (${figure.range.map(short).join(" to ")})`;
