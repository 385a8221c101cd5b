import { open } from "node:fs/promises";
import { PassThrough, pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { InputError, messageOf } from "../../lib/errors.ts";
import { knownMigrations } from "../migrate.ts";
import { BACKUP_FORMAT, Header, Line } from "./format.ts";

const GZIP = Buffer.from([0x1f, 0x8b]);

export interface Backup {
  header: Header;
  lines(): AsyncGenerator<Line>;
}

/** Not readline, which in later versions of Node also splits at U+2028, a character that JSON leaves as it is. */
async function* linesIn(input: Readable): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of input.setEncoding("utf8")) {
    const lines = String(chunk).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines;
  }
  if (rest) yield rest;
}

async function* valuesIn(path: string): AsyncGenerator<unknown> {
  try {
    const file = await open(path);
    const source = file.createReadStream({ start: 0 });
    try {
      const { buffer } = await file.read(Buffer.alloc(2), 0, 2, 0);
      const input = pipeline(source, buffer.equals(GZIP) ? createGunzip() : new PassThrough(), () => {});
      for await (const line of linesIn(input)) yield JSON.parse(line);
    } finally {
      source.destroy();
    }
  } catch (error) {
    const cause = error instanceof SyntaxError ? "it is cut short, damaged or not a backup" : messageOf(error);
    throw new InputError(`Cannot read ${path}: ${cause}.`);
  }
}

/** Reads the header, and refuses what this release cannot restore before any store is touched. */
export async function readBackup(path: string): Promise<Backup> {
  let header: Header | undefined;
  for await (const first of valuesIn(path)) {
    header = Header.safeParse(first).data;
    break;
  }
  if (!header) throw new InputError(`${path} is not a backup of Sitrep.`);
  const known = await knownMigrations();
  if (header.sitrepBackup > BACKUP_FORMAT || header.migrations.some((name) => !known.includes(name))) {
    throw new InputError(`${path} was written by a newer Sitrep. Upgrade Sitrep.`);
  }

  async function* lines(): AsyncGenerator<Line> {
    let number = 0;
    for await (const value of valuesIn(path)) {
      if (++number === 1) continue;
      const { data } = Line.safeParse(value);
      if (!data) throw new InputError(`Line ${number} of ${path} is damaged.`);
      yield data;
    }
  }
  return { header, lines };
}
