import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { memoize } from "es-toolkit";
import { glob, isDynamicPattern } from "tinyglobby";
import { messageOf } from "../../lib/errors.ts";
import { containerOf } from "./docker.ts";
import { liveName, originOf, type PathOrigin, reconcile } from "./paths.ts";
import type { LogFilesSettings } from "./schema.ts";

export interface LogFile {
  path: string;
  size: number;
  modifiedAt: number;
}

/** One program's log: the file that it writes to, and those that were rotated away. */
export interface Log extends PathOrigin {
  /** The config names it, and no glob found it. */
  isNamed: boolean;
  /** The newest first. */
  files: LogFile[];
}

const isFolder = async (path: string): Promise<boolean> => (await stat(path)).isDirectory();

async function expand(pattern: string): Promise<string[]> {
  // A file's own name may hold brackets, so a path is tried as it stands first.
  const found = await isFolder(pattern).catch((error) =>
    isDynamicPattern(pattern) ? undefined : Promise.reject(error),
  );
  if (found === false) return [pattern];
  const cwd = found ? pattern : fixedPart(pattern);
  const paths = await glob(found ? "**/*.{log,jsonl}" : pattern.slice(cwd.length + 1), { cwd, absolute: true });
  if (paths.length === 0) throw new Error("no file matches");
  return paths.sort();
}

const fixedPart = (pattern: string): string => (/[*?[{]/.test(pattern) ? fixedPart(dirname(pattern)) : pattern);

/** `known`: services whose names are sure, and so no instance's. */
export async function findLogs(
  files: LogFilesSettings["files"],
  baseDir: string,
  known: readonly string[],
): Promise<{ logs: Log[]; failures: string[] }> {
  const byService = typeof files === "string" || Array.isArray(files) ? { "": files } : files;
  const list = memoize((folder: string): Promise<string[]> => readdir(folder).catch(() => []));
  const logs = new Map<string, Log>();
  const seen = new Set<string>();

  async function add(service: string, match: string, pattern: string): Promise<void> {
    const [live, folder] = [liveName(match), dirname(match)];
    const key = `${service} ${live}`;
    if (logs.has(key)) return;
    const isNamed = match === pattern;
    const origin = (await containerOf(live)) ?? originOf(live, !isNamed && folder !== fixedPart(pattern));
    const isSeveral = !isNamed || origin.isCertain || origin.service === service;
    const named = { service, instance: isSeveral ? origin.instance : undefined, isCertain: true };
    const log: Log = { ...(service ? named : origin), isNamed, files: [] };
    const names = new Set([basename(match), ...(await list(folder))]);
    for (const name of names) {
      const path = join(folder, name);
      // While a file is being compressed, it is there twice.
      if (liveName(path) !== live || (name.endsWith(".gz") && names.has(name.slice(0, -3)))) continue;
      // Rotation may remove it meanwhile, and the kubelet links to each file from a second folder.
      const [real, stats] = await Promise.all([realpath(path), stat(path)]).catch(() => []);
      if (!stats?.isFile() || seen.has(`${service} ${real}`)) continue;
      seen.add(`${service} ${real}`);
      log.files.push({ path, size: stats.size, modifiedAt: stats.mtimeMs });
    }
    log.files.sort((a, b) => Number(b.path === live) - Number(a.path === live) || b.modifiedAt - a.modifiedAt);
    if (log.files.length > 0) logs.set(key, log);
  }

  const failures: string[] = [];
  for (const [service, patterns] of Object.entries(byService)) {
    for (const written of [patterns].flat()) {
      const pattern = resolve(baseDir, written);
      try {
        for (const match of await expand(pattern)) await add(service, match, pattern);
      } catch (error) {
        failures.push(`${service || written}: ${messageOf(error)}`);
      }
    }
  }
  return { logs: reconcile([...logs.values()], known), failures };
}
