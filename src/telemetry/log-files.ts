import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import type { ProviderSettings } from "../config/sections/providers.ts";
import type { TimeWindow } from "../incident/basics.ts";
import type { LogRow } from "../incident/snapshot.ts";
import { count } from "../incident/text.ts";
import { parseLogLine } from "./log-line.ts";
import { isDuring, logSearch, type Provider } from "./provider.ts";

const TAIL_BYTES = 8 * 1024 * 1024;

/** A line with no time of its own, such as part of a stack trace, takes that of the line before. */
async function readTail(service: string, path: string): Promise<LogRow[]> {
  const start = Math.max(0, (await stat(path)).size - TAIL_BYTES);
  const rows: LogRow[] = [];
  let time: number | undefined;
  for await (const line of createInterface({ input: createReadStream(path, { start }), crlfDelay: Infinity })) {
    const parsed = parseLogLine(line.trim());
    time = parsed.time ?? time;
    if (time !== undefined && parsed.message) rows.push({ ...parsed, service, time });
  }
  return rows;
}

export function logFiles({ name, files }: ProviderSettings<"logs">, baseDir: string): Provider {
  const readAll = async (): Promise<LogRow[]> =>
    (
      await Promise.all(Object.entries(files).map(([service, path]) => readTail(service, resolve(baseDir, path))))
    ).flat();

  async function read(window: TimeWindow): Promise<LogRow[]> {
    const inWindow = isDuring(window);
    return (await readAll()).filter(({ time }) => inWindow(time)).sort((a, b) => a.time - b.time);
  }

  return {
    name,
    instruments: [logSearch(name, read)],
    collect: async ({ window }) => ({ logs: await read(window) }),
    check: async () => `${count((await readAll()).length, "line")} with a time`,
  };
}
