// PGlite as it comes never syncs, and spins for ever once a write fails. This makes it treat its disk as a server would.
import fs from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import type { Logger } from "../../observability/logger.ts";
import { DiskFull } from "../database.ts";

/** Two segments of the write-ahead log. PostgreSQL crashes if it cannot make the next one. */
const HEADROOM_MB = 32;

/** The part of Emscripten's file system that this relies on. A test counts the syncs, in case it changes. */
interface EmscriptenFiles {
  NODEFS: {
    stream_ops: { fsync?(stream: { nfd: number }): void };
    tryFSOperation(operation: () => void): void;
  };
}

class SyncingFS extends NodeFS {
  readonly #log: Logger;

  constructor(path: string, log: Logger) {
    super(path);
    this.#log = log;
  }

  override async init(...given: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...given);
    const addFsync = (module: unknown): void => {
      const { NODEFS } = module as EmscriptenFiles;
      NODEFS.stream_ops.fsync = ({ nfd }) => NODEFS.tryFSOperation(() => fs.fsyncSync(nfd));
    };
    // Only a new start, which replays the log, is safe after a crash.
    const onAbort = (): never => {
      this.#log.fatal(
        "The embedded store crashed, most likely because its disk is full or failing. Start Sitrep again.",
      );
      process.exit(1);
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), addFsync], onAbort } };
  }
}

/** Its commits reach the disk before they return. */
export const openDurably = (path: string, log: Logger): Promise<PGlite> =>
  PGlite.create({
    fs: new SyncingFS(path, log),
    startParams: [
      ...PGlite.defaultStartParams.filter((flag) => flag !== "-F"),
      // The default method, fdatasync, does nothing in WebAssembly.
      ...["-c", "wal_sync_method=fsync"],
    ],
  });

export function syncPath(path: string): void {
  const file = fs.openSync(path, "r");
  try {
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
}

export function syncFolder(path: string): void {
  for (const name of fs.readdirSync(path, { recursive: true, encoding: "utf8" })) syncPath(join(path, name));
  syncPath(path);
}

/** Returns what throws `DiskFull` while there is too little room, and logs each change. */
export function watchDiskSpace(path: string, log: Logger): () => void {
  let wasFull = false;
  return () => {
    const { bavail, bsize, blocks } = fs.statfsSync(path);
    const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
    // Some file systems report no size at all.
    const full =
      blocks > 0 && freeMb < HEADROOM_MB
        ? new DiskFull(`The disk is full: the store needs ${HEADROOM_MB} MB free, and has ${freeMb} MB.`)
        : undefined;
    if (full && !wasFull) log.error({ path }, full.message);
    if (!full && wasFull) log.info({ path }, "The store's disk has room again");
    wasFull = full !== undefined;
    if (full) throw full;
  };
}
