// What the ends of the logs show to be wrong with them.
import { basename } from "node:path";
import { uniq } from "es-toolkit";
import { groupBy } from "../../lib/collections.ts";
import { pluralize } from "../../lib/text.ts";
import { MINUTE } from "../../lib/time.ts";
import type { Checked } from "../provider.ts";
import { type Located, originOfEntry, unreadable } from "./read.ts";

const iso = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, "");

const lastLineOf = (located: Located[]): number =>
  Math.max(...located.map(({ survey }) => survey.entries.at(-1)?.time ?? 0));

export function inFuture(located: Located[]): string | undefined {
  const last = lastLineOf(located);
  return last > Date.now() + 5 * MINUTE
    ? `its last line is dated ${iso(last)}, in the future. Set the provider's timezone`
    : undefined;
}

export function asSilent(service: string, located: Located[]): string {
  const last = lastLineOf(located);
  return last > 0 ? `${service} (its last line is dated ${iso(last)})` : service;
}

export function checkLogs(located: Located[]): Checked {
  const problems = [...groupBy(located, ({ log }) => log.service)].flatMap(([service, own]) => {
    const undated = own.flatMap(({ log, survey }) => unreadable(log, survey.tally) ?? []);
    const isEmpty = undated.length === 0 && lastLineOf(own) === 0;
    const empty = isEmpty
      ? `${own.map(({ log }) => basename(log.files[0]?.path ?? "")).join(", ")} has no dated line`
      : undefined;
    return [...undated, empty, inFuture(own)].flatMap((problem) => (problem ? `${service}: ${problem}` : []));
  });
  const entries = located.flatMap((one) =>
    one.survey.entries.map((entry) => ({ ...entry, ...originOfEntry(one, entry) })),
  );
  if (entries.length === 0) throw new Error(problems.join("; "));
  const services = pluralize(uniq(entries.map(({ service }) => service)).length, "service");
  const newest = entries.reduce((latest, { time }) => Math.max(latest, time), 0);
  return {
    found: `${pluralize(located.length, "log")} of ${services}; the newest line is from ${iso(newest)}`,
    problems,
  };
}
