import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SetupError } from "../incident/errors.ts";

const codeOf = (error: unknown): unknown => (error instanceof Error && "code" in error ? error.code : undefined);

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Two processes in one embedded database would corrupt it. Returns the way to let go. */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const path = join(folder, "lock");
  try {
    await writeFile(path, String(process.pid), { flag: "wx" });
    return () => rm(path, { force: true });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  const holder = Number(await readFile(path, "utf8"));
  if (isAlive(holder)) {
    throw new SetupError(
      `${folder} is in use by another Sitrep (process ${holder}). Stop that one, or set DATABASE_URL to run several.`,
    );
  }
  await rm(path, { force: true });
  return lockFolder(folder);
}
