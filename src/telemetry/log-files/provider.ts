import { escapeRegExp, sortBy, uniq } from "es-toolkit";
import type { TimeWindow } from "../../incident/basics.ts";
import type { LogRow } from "../../incident/snapshot.ts";
import { groupBy } from "../../lib/collections.ts";
import { messageOf } from "../../lib/errors.ts";
import { DAY } from "../../lib/time.ts";
import { type LogQuery, logSearch, matches } from "../logs/search.ts";
import type { Checked, Collected, Provider, Scope } from "../provider.ts";
import { plainName } from "../service-map.ts";
import { readAll } from "./budget.ts";
import { asSilent, checkLogs, inFuture } from "./check.ts";
import { findLogs, type Log } from "./find.ts";
import { type Located, locate, type Period, type Reading } from "./read.ts";
import type { LogFilesSettings } from "./schema.ts";

/** Left for putting the rows in order. */
const WRAP_UP_MS = 100;

const periodOf = ({ start, end }: TimeWindow): Period => ({ from: Date.parse(start), to: Date.parse(end) });
const inOrder = (readings: Reading[]): LogRow[] => readings.flatMap(({ rows }) => rows).sort((a, b) => a.time - b.time);
export function logFiles({ name, files, timezone }: LogFilesSettings, baseDir: string): Provider {
  async function locateAll(
    logs: Log[],
    period: Period,
    failures: string[],
    isTimeUp: () => boolean,
  ): Promise<Located[]> {
    const located: Located[] = [];
    for (const log of logs) {
      try {
        if (isTimeUp()) throw new Error("time ran out");
        located.push(await locate(log, period, timezone));
      } catch (error) {
        failures.push(`${log.service}: ${messageOf(error)}`);
      }
    }
    return located;
  }

  async function collect({ window, services, deadline, signal, timely }: Scope): Promise<Collected> {
    const period = periodOf(window);
    const isTimeUp = (): boolean => signal.aborted || Date.now() >= deadline - WRAP_UP_MS;
    const { logs, failures } = await findLogs(files, baseDir, services);
    // A glob also finds what services left behind when they were retired.
    const live = logs.filter(({ files }) => files.some(({ modifiedAt }) => modifiedAt > period.from - DAY));
    const wanted = logs.filter((log) => log.isNamed || live.length === 0 || live.includes(log));
    const isKnown = ({ service }: Log): boolean => services.includes(plainName(service));
    const located = await locateAll(sortBy(wanted, [(log) => Number(!isKnown(log))]), period, failures, isTimeUp);

    const readings: Reading[] = [];
    // A read from a disk that has hung never returns.
    await timely(async () => {
      for await (const reading of readAll(located, period, isTimeUp)) readings.push(reading);
    }).catch(() => undefined);

    const outcomes = located.map((one, index) => ({
      one,
      ...(readings[index] ?? { rows: [], problem: "time ran out" }),
    }));
    const silent: string[] = [];
    for (const [service, own] of groupBy(outcomes, ({ one }) => one.log.service)) {
      const ownLogs = own.map(({ one }) => one);
      const problems = uniq(
        [...own.map(({ problem }) => problem), inFuture(ownLogs)].flatMap((problem) => problem ?? []),
      );
      failures.push(...problems.map((problem) => `${service}: ${problem}`));
      const isSilent = problems.length === 0 && own.every(({ rows }) => rows.length === 0);
      if (isSilent) silent.push(asSilent(service, ownLogs));
    }
    return { logs: inOrder(readings), failures, silent };
  }

  async function search(query: LogQuery, signal: AbortSignal): Promise<LogRow[]> {
    const period = periodOf(query.window);
    const isTimeUp = (): boolean => signal.aborted;
    const { logs, failures } = await findLogs(files, baseDir, query.service ? [query.service] : []);
    const located = (await locateAll(logs, period, failures, isTimeUp)).filter(
      ({ log, survey }) =>
        (!log.isCertain && survey.services.length > 0) ||
        matches({ ...query, contains: "" })({ ...log, level: "", message: "" }),
    );
    // A level may be written as a number, and then only the usual sampling finds its lines.
    const isLevel = /^(?:|error|warn|fatal)$/i.test(query.contains);
    const lines = isLevel ? undefined : new RegExp(escapeRegExp(query.contains), "i");
    const readings: Reading[] = [];
    for await (const reading of readAll(located, period, isTimeUp, { rows: matches(query), lines }))
      readings.push(reading);
    const rows = inOrder(readings);
    // "Nothing found" would be a false answer from a log that could not be read.
    const [problem] = located.length === 0 ? failures : readings.flatMap((reading) => reading.problem ?? []);
    if (rows.length === 0 && problem) throw new Error(`nothing was found, but ${problem}`);
    return rows;
  }

  async function check(signal: AbortSignal): Promise<Checked> {
    const { logs, failures } = await findLogs(files, baseDir, []);
    const located = await locateAll(logs, { from: Date.now(), to: Date.now() }, failures, () => signal.aborted);
    if (failures.length > 0) throw new Error(failures.join("; "));
    return checkLogs(located);
  }

  return { name, tools: [logSearch(name, search)], collect, check };
}
