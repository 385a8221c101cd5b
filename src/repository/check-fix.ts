import { tmpdir } from "node:os";
import { isAbsolute, normalize, relative } from "node:path";
import type { Variables } from "../config/environment.ts";
import { InputError } from "../incident/errors.ts";
import { flawInPath, isWithin } from "../incident/fix/files.ts";
import type { Proof } from "../incident/fix/gate.ts";
import { filesIn, openCheckout } from "./checkout.ts";
import { withClone } from "./clone.ts";
import { noSandbox } from "./sandbox.ts";

export interface FixToCheck {
  repo: string;
  base: string;
  head: string;
  testFile: string[];
  repro: string;
  keep: string[];
  dependency: string[];
  /** In seconds, for each run. */
  timeout: number;
}

/** The files that each path names: itself, or all that is in it if it is a folder. */
export const namedTestFiles = (paths: readonly string[], inHead: readonly string[], head: string): string[] =>
  paths.flatMap((path) => {
    const found = inHead.filter((file) => isWithin(file, [normalize(path)]));
    if (found.length === 0) throw new InputError(`The test file ${path} is not committed in ${head}.`);
    return found;
  });

/** The regression gate on a person's own repository, from their own terminal. */
export async function checkFix(given: FixToCheck, variables: Variables, signal: AbortSignal): Promise<Proof> {
  if ([given.repro, ...given.keep].some((command) => !command.trim())) throw new InputError("A command is empty.");
  const dependencies = given.dependency.map((name) => name.replace(/\/$/, ""));
  const flaw = dependencies.map(flawInPath).find(Boolean);
  if (flaw) throw new InputError(`--dependency: ${flaw}`);

  const checkout = await openCheckout(given.repo, variables);
  const base = await checkout.commitOf(given.base);
  const head = await checkout.commitOf(given.head);
  if (base === head) return { proven: false, reason: "The base and the head are the same commit.", runs: [] };
  const paths = given.testFile.map((path) => (isAbsolute(path) ? relative(checkout.root, path) : path));
  const testFiles = namedTestFiles(paths, await filesIn(checkout.git, head), given.head);

  const bench = { sandbox: noSandbox(variables), timeoutMs: given.timeout * 1000, signal };
  return withClone(checkout, { ...bench, parent: tmpdir(), dependencies, variables }, (clone) =>
    clone.prove({ base, head, testFiles, reproduction: given.repro, pinned: given.keep }),
  );
}
