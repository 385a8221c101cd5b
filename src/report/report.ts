import { range } from "es-toolkit";
import type { Count, Report, Stage } from "../incident/report.ts";
import { groupBy, sortBy, sumBy } from "../lib/collections.ts";
import { InputError } from "../lib/errors.ts";
import { median, quantile } from "../lib/statistics.ts";
import { after, DAY, parseDurationMs, utcDay } from "../lib/time.ts";
import { openFollowUps } from "../postmortem/follow-ups.ts";
import type { Sql } from "../store/database.ts";
import { type Facts, factsSince } from "./facts.ts";

const MOST_LISTED = 10;
const LONGEST_DAYS = 3650;

/** Keeps the rows that the reader may know of. */
export type Visible = <Row extends { private: boolean; channelId: string | null }>(rows: Row[]) => Promise<Row[]>;

/** In milliseconds. A bare number is of days. */
export function periodOf(text: string): number {
  const given = text.trim() || "30d";
  const isPeriod = /^\d+(?:\.\d+)? ?(?:h|hours?|d|days?|w|weeks?|mo|months?|y|years?)?$/i.test(given);
  const ms = isPeriod ? parseDurationMs(given.toLowerCase(), "d") : undefined;
  if (!ms || ms > LONGEST_DAYS * DAY) throw new InputError("Give the period as 24h, 30d or 12w, up to ten years.");
  return ms;
}

const counted = (names: string[]): Count[] =>
  sortBy(
    [...groupBy(names, (name) => name)].map(([name, same]) => ({ name, incidents: same.length })),
    [({ incidents }) => -incidents, "name"],
  );

/** Bars are of whole UTC days, counted back from today. So only the first is cut short. */
function overTime(all: Facts[], from: Date, now: Date): Count[] {
  const ms = now.getTime() - from.getTime();
  const days = ms <= 14 * DAY ? 1 : ms <= 98 * DAY ? 7 : 28 * Math.ceil(ms / (400 * DAY));
  const today = Math.floor(now.getTime() / DAY);
  const barsAgo = (time: number): number => Math.max(0, Math.floor((today - Math.floor(time / DAY)) / days));
  const byBar = groupBy(all, ({ openedAt }) => barsAgo(openedAt));
  return range(barsAgo(from.getTime()), -1, -1).map((ago) => ({
    name: utcDay(new Date(Math.max(from.getTime(), (today + 1 - (ago + 1) * days) * DAY))),
    incidents: byBar.get(ago)?.length ?? 0,
  }));
}

function spread(all: Facts[], timeOf: (facts: Facts) => number | undefined): Report["times"][Stage] {
  const seconds = all.flatMap((facts) => timeOf(facts) ?? []).map((ms) => ms / 1000);
  if (seconds.length === 0) return { incidents: 0, median: null, p90: null };
  return { incidents: seconds.length, median: Math.round(median(seconds)), p90: Math.round(quantile(seconds, 0.9)) };
}

function noisyAlerts(all: Facts[]): Report["noisyAlerts"] {
  const firings = all.flatMap(({ figures: { alerts, neededNothing }, endedAt }) =>
    alerts.map((alert) => ({ ...alert, neededNothing: neededNothing && endedAt !== null })),
  );
  const byAlert = [...groupBy(firings, ({ title }) => title)].map(([name, same]) => ({
    name,
    incidents: same.length,
    firings: sumBy(same, ({ times }) => times),
    neededNothing: same.filter(({ neededNothing }) => neededNothing).length,
  }));
  const noisy = byAlert.filter(({ firings: times }) => times > 1);
  return sortBy(noisy, [({ neededNothing }) => -neededNothing, ({ firings: times }) => -times, "name"]).slice(
    0,
    MOST_LISTED,
  );
}

export async function buildReport(sql: Sql, periodMs: number, visible: Visible, now = new Date()): Promise<Report> {
  const from = after(now, -periodMs);
  const all = await visible(await factsSince(sql, from));
  const overdue = await visible(await openFollowUps(sql, utcDay(now)));
  const ruled = (wanted: Facts["verdict"]): number => all.filter(({ verdict }) => verdict === wanted).length;
  return {
    from: from.toISOString(),
    to: now.toISOString(),
    incidents: all.length,
    bySeverity: sortBy(counted(all.map(({ severity }) => severity)), ["name"]),
    byService: counted(all.map(({ service }) => service ?? "(none)")),
    overTime: overTime(all, from, now),
    times: {
      detect: spread(all, ({ figures }) => figures.detect),
      acknowledge: spread(all, ({ figures }) => figures.acknowledge),
      mitigate: spread(all, ({ figures }) => figures.mitigate),
      resolve: spread(all, ({ status, openedAt, endedAt }) =>
        status === "resolved" && endedAt ? endedAt - openedAt : undefined,
      ),
    },
    repeatedCauses: counted(all.flatMap(({ figures }) => figures.causes))
      .filter(({ incidents }) => incidents > 1)
      .slice(0, MOST_LISTED),
    noisyAlerts: noisyAlerts(all),
    overdueActionItems: overdue.map(({ incidentId, text, ownerId, due }) => ({
      incidentId,
      text,
      ownerId,
      due: due ?? "",
    })),
    diagnoses: { confirmed: ruled("confirmed"), overruled: ruled("overruled"), notRuledOn: ruled(null) },
  };
}
