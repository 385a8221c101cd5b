import { basename } from "node:path";
import type { LogRow } from "../../incident/snapshot.ts";
import { sum } from "../../lib/collections.ts";
import { messageOf } from "../../lib/errors.ts";
import { MINUTE } from "../../lib/time.ts";
import { isTrouble } from "../logs/levels.ts";
import { LogReader, type WholeEntry } from "../logs/reader.ts";
import { type Origin, rowOf } from "../logs/rows.ts";
import { ThinnedRows } from "../logs/thinning.ts";
import { BLOCK, isCompressed, readBlocks } from "./blocks.ts";
import type { Log, LogFile } from "./find.ts";
import { sampler } from "./sampling.ts";
import { type Survey, seek, surveyFile } from "./survey.ts";

/** A log, and the stretch of each of its files that covers a window. */
export interface Located {
  log: Log;
  survey: Survey;
  parts: { file: LogFile; start: number; end: number }[];
  bytes: number;
}

export interface Period {
  from: number;
  to: number;
}

/** What one log may cost. */
export interface Allowance {
  /** Past this, routine lines are sampled. */
  parsedBytes: number;
  /** Past this, whole blocks are skipped, errors and all. */
  scannedBytes: number;
  rows: number;
}

/** Writers that share a file, and access logs that date a request by its start, are a little out of order. */
const DISORDER = 2 * MINUTE;
const COMPRESSION = 10;

export async function locate(log: Log, { from, to }: Period, zone: string | undefined): Promise<Located> {
  const [newest, ...rotated] = log.files;
  const written = log.files.find(({ size }) => size > 0) ?? newest;
  if (!written) throw new Error("it has no file");
  const found = await surveyFile(written, zone);
  const parts: Located["parts"] = [];
  for (const file of [...rotated.filter(({ modifiedAt }) => modifiedAt >= from).reverse(), newest ?? written]) {
    const start = await seek(file, from - DISORDER, found.clock);
    const isPast = to + DISORDER < file.modifiedAt;
    const end = isPast ? (await seek(file, to + DISORDER, found.clock)) + 6 * BLOCK : file.size;
    parts.push({ file, start, end: Math.min(end, file.size) });
  }
  const sizes = parts.map(({ file, start, end }) => (isCompressed(file.path) ? file.size * COMPRESSION : end - start));
  return { log, survey: found, parts, bytes: sum(sizes) };
}

/** The `service` on a proxy's lines is the one that it passed the request to. */
const PROXY = /gateway|proxy|ingress|traefik|nginx|envoy|kong|edge|router|balancer/;

export function originOfEntry({ log, survey: { services } }: Located, entry: WholeEntry): Origin {
  const [only, other] = services;
  const isByLine = !log.isCertain && only && !(other && PROXY.test(log.service));
  const service = isByLine ? (entry.service ?? (other ? log.service : only)) : log.service;
  return { service, instance: log.instance ?? entry.instance };
}

/** Says so when fewer than half of a log's lines have a time. */
export function unreadable({ files: [file] }: Log, { lines, undated }: Survey["tally"]): string | undefined {
  if (undated <= lines / 2) return undefined;
  const share = undated >= lines ? "no line" : `only ${lines - undated} of ${lines} lines`;
  return `Sitrep finds a date and time in ${share} of ${basename(file?.path ?? "")}`;
}

export interface Reading {
  rows: LogRow[];
  /** What kept it from being read in full. */
  problem?: string;
}

export interface Filter {
  rows(row: LogRow): boolean;
  /** The lines that sampling must not pass over, in place of errors. */
  lines?: RegExp;
}

export async function readLog(
  located: Located,
  { from, to }: Period,
  allowance: Allowance,
  isTimeUp: () => boolean,
  filter?: Filter,
): Promise<Reading> {
  const stride = Math.ceil(located.bytes / allowance.scannedBytes) || 1;
  const oneIn = Math.ceil(located.bytes / stride / allowance.parsedBytes) || 1;
  const kept = new ThinnedRows(allowance.rows);
  const reader = new LogReader(located.survey.clock, (entry) => {
    if (entry.weight === 0 || entry.time < from || entry.time > to) return;
    const origin = originOfEntry(located, entry);
    const isCallee = entry.service && entry.service !== origin.service && located.survey.services.length !== 1;
    if (isCallee && isTrouble(entry.level)) entry.message += ` service=${entry.service}`;
    const row = rowOf(entry, origin);
    if (!filter || filter.rows(row)) kept.add(row);
  });

  const parse = sampler(reader, oneIn, filter?.lines);

  let problem = stride > 1 ? `it is so busy that only one part in ${stride} was read` : undefined;
  for (const { file, start, end } of isTimeUp() ? [] : located.parts) {
    try {
      for await (const lines of readBlocks(file.path, { start, end, stride })) {
        if (isTimeUp()) break;
        parse(lines, isCompressed(file.path) ? 1 : stride);
      }
    } catch (error) {
      problem = `${basename(file.path)}: ${messageOf(error)}`;
    }
    reader.flush(end === file.size && !isTimeUp() ? file.modifiedAt : undefined);
  }
  // Routine lines that end where the reading did would look like a service that fell silent.
  if (isTimeUp()) return { rows: kept.rows.filter(({ level }) => isTrouble(level)), problem: "time ran out" };
  return {
    rows: kept.rows,
    problem: unreadable(located.log, oneIn > 1 ? located.survey.tally : reader.tally) ?? problem,
  };
}
