// A few small reads that show how a file is written, and where in it a time lies.
import { HOUR, MINUTE } from "../../lib/time.ts";
import type { Clock } from "../logs/entry.ts";
import { LogReader, type WholeEntry } from "../logs/reader.ts";
import { BLOCK, isCompressed, readBlocks } from "./blocks.ts";
import type { LogFile } from "./find.ts";

export interface Survey {
  clock: Clock;
  /** Those that the lines name, if most do. Where few do, they name a service that was called. */
  services: string[];
  /** The last entries of the file, or the first if it is compressed. */
  entries: WholeEntry[];
  tally: LogReader["tally"];
}

async function sample(path: string, start: number, end: number, clock: Clock): Promise<Omit<Survey, "services">> {
  const entries: WholeEntry[] = [];
  const reader = new LogReader(clock, (entry) => entries.push(entry));
  for await (const lines of readBlocks(path, { start: Math.max(0, start), end })) {
    for (const line of lines) reader.read(line);
    if (isCompressed(path)) break;
  }
  reader.flush();
  return { clock, entries, tally: reader.tally };
}

/**
 * A file was last modified when its last line was written, so the gap between the two is the writer's offset from UTC.
 * A copied file is modified later than that, so a gap into the past must be whole hours, as western zones are.
 */
function zoneOf(lastLine: number, modifiedAt: number): string | undefined {
  const gap = lastLine - modifiedAt;
  const step = gap > 0 ? 15 * MINUTE : HOUR;
  const offset = Math.ceil((gap - MINUTE) / step) * step;
  const isZone = offset > 0 ? offset >= HOUR && offset <= 14 * HOUR : offset <= -3 * HOUR && offset >= -11 * HOUR;
  if (!isZone || offset - gap > 2 * MINUTE) return undefined;
  return `UTC${offset > 0 ? "+" : "-"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
}

export async function surveyFile({ path, size, modifiedAt }: LogFile, zone: string | undefined): Promise<Survey> {
  const now = Date.now();
  async function tail(inZone: string | undefined): ReturnType<typeof sample> {
    const short = await sample(path, size - BLOCK / 4, size, { zone: inZone, now });
    return short.entries.length > 2 ? short : sample(path, size - 16 * BLOCK, size, { zone: inZone, now });
  }
  const lastTime = ({ entries }: Pick<Survey, "entries">): number => entries.at(-1)?.time ?? Number.NaN;

  let found = await tail(zone ?? "UTC");
  if (!zone) {
    const inferred = isCompressed(path) ? undefined : zoneOf(lastTime(found), modifiedAt);
    const local = inferred && (await tail(inferred));
    found = local && lastTime(local) !== lastTime(found) ? local : await tail(undefined);
  }
  const named = found.entries.flatMap(({ service }) => service ?? []);
  return { ...found, services: named.length > 0.8 * found.entries.length ? [...new Set(named)] : [] };
}

/** A place in the file before which every line is earlier than `time`, and soon after which they are not. */
export async function seek({ path, size }: LogFile, time: number, clock: Clock): Promise<number> {
  let [low, high] = [0, isCompressed(path) ? 0 : size];
  while (high - low > 4 * BLOCK) {
    const middle = Math.floor((low + high) / 2);
    const short = await sample(path, middle, middle + BLOCK / 16, clock);
    const { entries } = short.entries.length > 1 ? short : await sample(path, middle, middle + 2 * BLOCK, clock);
    if (entries.length > 0 && entries.every((entry) => entry.time < time)) low = middle;
    else high = middle;
  }
  return low;
}
