import { chmod, lstat, mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isWithin } from "../incident/fix/files.ts";
import type { TestResult } from "../incident/fix/proof.ts";
import type { Git } from "../lib/git.ts";
import { filesIn } from "./checkout.ts";
import type { Dependency } from "./dependencies.ts";
import { MARK_PREFIX, runCommand } from "./run-command.ts";
import type { Sandbox } from "./sandbox.ts";

const REWRITES_NAMED = 10;

export interface RunOptions {
  sandbox: Sandbox;
  dependencies: readonly Dependency[];
  /** The subfolder in which commands run, or "" for the root. */
  folder: string;
  timeoutMs: number;
  signal: AbortSignal;
}

/** No program can set a file's ctime, so a file whose fingerprint holds need not be read. */
const fingerprint = (path: string): Promise<string> =>
  lstat(path, { bigint: true }).then(
    (stats) => (stats.isDirectory() ? "folder" : `${stats.ino} ${stats.size} ${stats.ctimeNs}`),
    () => "gone",
  );

/** A build may write a tracked file again as it was, and `chmod` touches one too. */
async function isIntact(git: Git, version: string, dir: string, file: string): Promise<boolean> {
  const original = await git(["cat-file", "blob", `${version}:${file}`], { allow: [128] });
  const stats = await lstat(join(dir, file)).catch(() => undefined);
  if (!stats?.isFile() || stats.size !== original.length) return false;
  return readFile(join(dir, file)).then(
    (content) => content.equals(original),
    () => false,
  );
}

async function unlock(dir: string): Promise<void> {
  await chmod(dir, 0o700);
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(dir, entry.name));
  }
}

/** Tests may leave read-only folders behind, as Go's module cache does. */
export async function removeFolder(dir: string): Promise<void> {
  const remove = (): Promise<void> => rm(dir, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => unlock(dir).then(remove));
}

/**
 * Runs a command on a fresh copy of a version's files. The copy has no `.git`, and git never looks at it again,
 * so nothing that a test writes can reach git, the patch or the next run.
 */
export async function runOnCopy(
  git: Git,
  scratch: string,
  version: string,
  command: string,
  { sandbox, dependencies, folder, timeoutMs, signal }: RunOptions,
): Promise<TestResult> {
  const dir = await mkdtemp(join(scratch, "run-"));
  try {
    await git(["read-tree", "--reset", "-u", version], { env: { GIT_WORK_TREE: dir, GIT_INDEX_FILE: `${dir}.index` } });
    const files = await filesIn(git, version);
    // A dependency never lands on a tracked path, or behind one: that could be a link out of the copy.
    const free = dependencies.filter(
      ({ name }) => !files.some((file) => isWithin(file, [name]) || isWithin(name, [file])),
    );
    const prefix = await sandbox.enter({ dir, dependencies: free, store: join(scratch, "dependencies"), signal });
    const fingerprints = (): Promise<string[]> => Promise.all(files.map((file) => fingerprint(join(dir, file))));

    const before = await fingerprints();
    // Python would rewrite any bytecode that the repository tracks.
    const env = { ...sandbox.env, PYTHONDONTWRITEBYTECODE: "1", PWD: dir, GIT_CEILING_DIRECTORIES: dirname(dir) };
    const result = await runCommand(command, { prefix, cwd: dir, folder, env, timeoutMs, signal });
    const after = await fingerprints();

    const rewritten: string[] = [];
    for (const file of files.filter((_file, index) => before[index] !== after[index])) {
      if (rewritten.length < REWRITES_NAMED && !(await isIntact(git, version, dir, file))) rewritten.push(file);
    }
    if (rewritten.length > 0) return { ...result, outcome: "rewrote_files", rewritten };
    const marks = (await readdir(dir).catch(() => []))
      .filter((name) => name.startsWith(MARK_PREFIX))
      .map((name) => Number(name.slice(MARK_PREFIX.length)));
    return marks.length > 0 ? { ...result, marks } : result;
  } finally {
    await Promise.all([removeFolder(dir), rm(`${dir}.index`, { force: true })]);
  }
}
