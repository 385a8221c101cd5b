import { countBy, groupBy, maxBy, partition, sumBy } from "../../lib/collections.ts";
import { abridge, oneLine, pluralize } from "../../lib/text.ts";
import {
  type Anomaly,
  clock,
  INDIRECT_WEIGHT,
  type Period,
  percent,
  rounded,
  type Spread,
  saturate,
} from "../anomaly.ts";
import { wordingOf } from "../errors/wording.ts";
import { byTime, CONVINCING, contrast, largest, MIN_LOG_LIKELIHOOD, type Rise, shareOf } from "../statistics.ts";
import { findChangePerRequest, findSurge, type Surge } from "./log-rates.ts";
import { byOperation, type Visit } from "./requests.ts";
import { type Level, linesIn, type Template } from "./templates.ts";

const WEIGHT: Record<Level, number> = { error: 1, warning: 0.7, routine: 0.3 };
/** A line that gives only a request's status says less than one that gives a reason. */
const STATUS_ONLY = 0.7;
/** Each template takes a pass over its service's requests, so only the commonest get one. */
const MAX_PER_REQUEST = 100;
/** The fewest lines that show a pattern. */
const SEVERAL = 10;
const STARTING_MS = 15_000;
/** All of a service's routine lines together are steadier than any one of them, so a smaller rise shows. */
const RUSH = 1.8;

const quoted = (message: string): string => `“${abridge(oneLine(message), 160)}”`;

/** An instance is well if it wrote other lines meanwhile, and few of these. */
function spreadOf({ lines }: Template, onset: number, own: readonly Template[]): Spread | undefined {
  const recent = lines.filter(({ time, instance }) => time >= onset && instance);
  if (recent.length < SEVERAL / 2) return undefined;
  const shares = countBy(recent, ({ instance = "" }) => instance);
  const middle = recent[Math.floor(recent.length / 2)]?.time ?? onset;
  const active = new Set(
    own.flatMap((other) => other.lines.flatMap(({ time, instance }) => (time >= middle && instance) || [])),
  );
  const most = largest(Object.values(shares));
  const [ill, well] = partition(
    [...new Set([...Object.keys(shares), ...active])],
    (name) => (shares[name] ?? 0) > most / SEVERAL,
  );
  const [{ time: first, instance: earliest } = lines[0]] = recent;
  const earlier = own.flatMap((other) =>
    other.lines.filter(({ time, instance }) => instance === earliest && time < first),
  );
  const isAtStart = earlier.length < SEVERAL && earlier.every(({ time }) => first - time < STARTING_MS);
  return {
    ill,
    well,
    fromStart: isAtStart && own.some((other) => other.lines[0].time < first - STARTING_MS && other.level === "routine"),
  };
}

function appeared(template: Template, found: Pick<Rise, "onset" | "blur" | "evidence">, rate: string): Anomaly {
  const { service, level, lines } = template;
  const { onset, blur, evidence } = found;
  const { message } = lines.find(({ time }) => time >= onset) ?? lines[0];
  const isNew = lines[0].time >= onset;
  const noun = level === "routine" ? "line" : level;
  const wording = level === "routine" ? undefined : wordingOf(message);
  return {
    service,
    signal: "logs",
    symptom: wording ? "errors" : "other",
    onset,
    blur,
    strength: WEIGHT[level] * (wording?.origin === "status" ? STATUS_ONLY : 1) * saturate(evidence, CONVINCING),
    phrase: `logs ${isNew ? `a new ${noun}` : `a surge of one ${noun}`}, ${rate}: ${quoted(message)}`,
    detail: `${isNew ? "new" : "surging"} ${noun} since ${clock(onset)}, ${rate}: ${quoted(message)}`,
    sample: message,
    wording,
    traceIds: new Set(lines.flatMap(({ time, traceId }) => (time >= onset && traceId) || [])),
  };
}

/** A template's rate by the clock, against its rate before. `own` is all of its service's. */
function surge(template: Template, own: readonly Template[], period: Period, busier: number): Anomaly[] {
  const found = findSurge(template.lines, period);
  if (!found) return [];
  const { before, after, ended } = found;
  // An error never seen before is news even once, unless the service is always logging some new one.
  const isNews =
    before === 0 &&
    template.level === "error" &&
    own.filter(
      ({ level, lines }) => level === "error" && lines.length < 3 && lines[0].time < found.onset - period.slack,
    ).length < 2;
  const evidence = Math.max(found.evidence, isNews ? MIN_LOG_LIKELIHOOD : 0);
  if (evidence < MIN_LOG_LIKELIHOOD || (before > 0 && template.level === "routine")) return [];
  // Usual errors come faster when the requests do.
  if (found.factor < 2 * busier) return [];
  const rate = `${pluralize(after, "time")}${before ? ` against ${before} before` : ""}`;
  const anomaly = { ...appeared(template, { ...found, evidence }, rate), times: after, stray: after < 3 };
  return [ended ? { ...anomaly, ended, strength: anomaly.strength * INDIRECT_WEIGHT } : anomaly];
}

/** A steady line that stopped while other lines kept coming. */
function silence({ service, level, lines }: Template, { start, end, firedAt }: Period): Anomaly[] {
  const { time: onset, message } = lines.at(-1) ?? lines[0];
  const blur = (onset - lines[0].time) / lines.length;
  const evidence = lines.length * Math.log((end - start) / (onset - start));
  const steady = onset - lines[0].time > (firedAt - start) / 2;
  if (level !== "routine" || !steady || onset > firedAt || !(evidence >= CONVINCING)) return [];
  const times = pluralize(linesIn(lines), "time");
  return [
    {
      service,
      signal: "logs",
      symptom: "silence",
      onset,
      blur,
      strength: WEIGHT.routine * saturate(evidence, CONVINCING),
      phrase: `stopped logging ${quoted(message)} after ${times}`,
      detail: `line stopped at ${clock(onset)}, after ${times}: ${quoted(message)}`,
    },
  ];
}

/** A template's rate per request for one operation, which does not move with the amount or the mix of traffic. */
function perRequest(template: Template, operations: [Visit, ...Visit[]][], firedAt: number): Anomaly[] {
  const { service, level, lines } = template;
  const traces = new Set(lines.map(({ traceId }) => traceId));
  return operations.flatMap((visits): Anomaly[] => {
    const [{ operation }] = visits;
    if (!visits.some(({ traceId }) => traces.has(traceId))) return [];
    const more = findChangePerRequest(traces, visits, "more", firedAt);
    if (more) return [appeared(template, more, `in ${percent(shareOf(more.after))} of requests`)];
    const fewer = level === "routine" ? findChangePerRequest(traces, visits, "fewer", firedAt) : undefined;
    if (!fewer) return [];
    const { onset, blur, evidence, before, after } = fewer;
    const line = quoted(lines[0].message);
    return [
      {
        service,
        signal: "logs",
        symptom: "silence",
        onset,
        blur,
        // A line that only some requests now lack may follow the data, as one branch of an `if` does.
        strength: saturate(evidence, CONVINCING) * contrast(fewer),
        traceIds: new Set(visits.flatMap(({ time, traceId }) => (time < onset || traces.has(traceId) ? [] : traceId))),
        served: `still took ${pluralize(after.of, "request")} since ${clock(onset)}, so traffic did not stop: ${operation}`,
        phrase: `stops short: ${percent(shareOf(after))} of ${operation} requests no longer log ${line}`,
        detail: `line missing from ${after.hits} of ${after.of} requests since ${clock(onset)}, ${before.hits} of ${before.of} before: ${line}`,
      },
    ];
  });
}

/** The routine lines that a service has always written, coming faster: its traffic, as the log shows it. */
function findRush(own: readonly Template[], period: Period): Surge | undefined {
  const early = period.start + (period.firedAt - period.start) / 4;
  const usual = own.filter(({ level, lines }) => level === "routine" && lines[0].time < early);
  const [first, ...rest] = usual.flatMap(({ lines }) => lines).sort(byTime);
  const found = first && findSurge([first, ...rest], period, RUSH);
  return found && !found.ended && found.before >= SEVERAL && found.evidence >= CONVINCING ? found : undefined;
}

function moreTraffic(service: string, { onset, blur, factor }: Surge): Anomaly {
  const faster = `routine lines come ${rounded(factor)} times as fast`;
  return {
    service,
    signal: "logs",
    symptom: "traffic",
    onset,
    blur,
    strength: saturate(factor, 4),
    phrase: `has more traffic: its ${faster}`,
    detail: `${faster} since ${clock(onset)}, as with more traffic`,
  };
}

/** Whether the service had done little of its present work before `onset`, so that nothing shows what is usual. */
function lacksBaseline(own: readonly Template[], { onset }: Anomaly, { slack }: Period): boolean {
  const routine = own.filter(({ level }) => level === "routine");
  const linesSince = (some: Template[]): number =>
    sumBy(some, ({ lines }) => lines.filter(({ time }) => time >= onset).length);
  const [familiar, fresh] = partition(routine, ({ lines }) => lines[0].time < onset - slack);
  const goesOn = ({ lines }: Template): boolean => {
    const earlier = lines.filter(({ time }) => time < onset - slack);
    return linesIn(earlier) >= 5 * SEVERAL && earlier.length < lines.length;
  };
  // A restart writes each of its lines once or twice.
  const repeated = fresh.filter(({ lines }) => lines.length >= SEVERAL);
  return linesSince(repeated) > Math.max(linesSince(familiar), SEVERAL) && !familiar.some(goesOn);
}

/** Errors that were there from the first, with nothing to show whether they are usual. Commonest first. */
export function ongoingErrors(templates: readonly Template[], { firedAt }: Period): Anomaly[] {
  return templates
    .filter(({ level, lines }) => level === "error" && lines[0].time <= firedAt)
    .sort((a, b) => b.lines.length - a.lines.length)
    .map(({ service, lines }) => {
      const [{ time: onset, message }] = lines;
      const seen = `${pluralize(linesIn(lines), "time")}, with no baseline to compare: ${quoted(message)}`;
      return {
        service,
        signal: "logs",
        symptom: "errors",
        onset,
        blur: 0,
        strength: INDIRECT_WEIGHT + INDIRECT_WEIGHT * saturate(linesIn(lines), CONVINCING),
        phrase: `logs an error ${seen}`,
        detail: `error since ${clock(onset)}, ${seen}`,
        sample: message,
        wording: wordingOf(message),
      };
    });
}

/** Templates that are new, surging or have stopped: the clearest finding for each. */
export function logAnomalies(templates: readonly Template[], visits: readonly Visit[], period: Period): Anomaly[] {
  // A request whose lines were not collected at all says nothing about any one of them.
  const logged = new Set(templates.flatMap(({ lines }) => lines.map(({ traceId }) => traceId)));
  const seen = visits.filter(({ traceId, time, durationMs }) => logged.has(traceId) && time + durationMs <= period.end);
  const operations = groupBy(byOperation(seen), ([{ service }]) => service);

  function examine(template: Template, place: number, own: readonly Template[], rush?: Surge): Anomaly[] {
    const traced = template.lines[0].traceId === undefined ? undefined : operations.get(template.service);
    const findings = [
      ...(traced && place < MAX_PER_REQUEST ? perRequest(template, traced, period.firedAt) : []),
      ...(traced ? [] : silence(template, period)),
      ...(traced && template.level === "routine" ? [] : surge(template, own, period, rush?.factor ?? 1)),
    ];
    const found = maxBy(findings, ({ strength }) => strength);
    if (found?.symptom !== "errors" || place >= MAX_PER_REQUEST) return found ? [found] : [];
    // That a call failed is a fault whether or not it is usual.
    const isUnproven = found.wording?.origin !== "call" && lacksBaseline(own, found, period);
    return [
      {
        ...found,
        strength: found.strength * (isUnproven ? INDIRECT_WEIGHT : 1),
        spread: spreadOf(template, found.onset, own),
      },
    ];
  }

  return [...groupBy(templates, ({ service }) => service)].flatMap(([service, own]) => {
    const rush = findRush(own, period);
    own.sort((a, b) => b.lines.length - a.lines.length);
    const found = own.flatMap((template, place) => examine(template, place, own, rush));
    return rush ? [...found, moreTraffic(service, rush)] : found;
  });
}
