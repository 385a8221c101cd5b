import { mkdir, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Variables } from "../config/environment.ts";
import type { Clone, CloneManager } from "../incident/fix/clones.ts";
import { commandsOf } from "../incident/fix/decide.ts";
import type { FixRequest, KeptBranch } from "../incident/fix/events.ts";
import { SetupError } from "../lib/errors.ts";
import { gitInBare, lineOf } from "../lib/git.ts";
import { oneLine, truncate } from "../lib/text.ts";
import { type Checkout, openCheckout } from "./checkout.ts";
import { withClone } from "./clone.ts";
import { removeFolder } from "./run-on-copy.ts";
import type { Sandbox } from "./sandbox.ts";

export interface CloneManagerOptions {
  /** Clones go in `clones/` under it, and finished branches in `fixes/`. */
  dataDir: string;
  sandbox: Sandbox;
  sandboxKind: FixRequest["sandbox"];
  timeoutMs: number;
  variables: Variables;
  author: { name: string; email: string };
  settingsOf(service: string): { dependencies: readonly string[]; remote: string };
}

async function checkSandbox(clone: Clone, { baseId, sandbox }: FixRequest): Promise<void> {
  const { outcome, output } = await clone.run(baseId, "true");
  if (outcome === "passed") return;
  const cause = truncate(oneLine(output), 200) || outcome;
  throw new SetupError(
    sandbox === "bubblewrap"
      ? `Tests run only in a sandbox, and bubblewrap does not work here (${cause}). Install it, or set fix.sandbox.`
      : `The command in fix.sandbox does not work (${cause}).`,
  );
}

/** Before a model spends three attempts on a test that cannot start. A script may exist only in the fix, so is left out. */
async function checkPrograms(clone: Clone, request: FixRequest): Promise<void> {
  const programs = commandsOf(request).flatMap((command) => /^\w[\w.-]*(?=\s|$)/.exec(command) ?? []);
  for (const program of new Set(programs)) {
    if ((await clone.run(request.baseId, `command -v ${program}`)).outcome === "passed") continue;
    const hint = request.sandbox === "bubblewrap" ? " If it lives outside /usr, list its folder in fix.readable." : "";
    throw new SetupError(`The program ${program} was not found where the tests run.${hint}`);
  }
}

export function createCloneManager(options: CloneManagerOptions): CloneManager {
  const { dataDir, sandbox, sandboxKind, timeoutMs, variables, author, settingsOf } = options;
  const identity = {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_COMMITTER_NAME: author.name,
    GIT_COMMITTER_EMAIL: author.email,
  };

  /** A bare repository that borrows the checkout's objects and holds only the fix's own. */
  async function keepBranch(checkout: Checkout, cloneDir: string, name: string, url: string): Promise<string> {
    const gitPath = join(dataDir, "fixes", `${name}.git`);
    await removeFolder(gitPath);
    await mkdir(dirname(gitPath), { recursive: true, mode: 0o700 });
    await checkout.git(["clone", "-q", "--bare", "--shared", "--template=", "-o", "origin", checkout.root, gitPath]);
    const git = gitInBare(gitPath, variables);
    await git(["fetch", "-q", "--no-tags", cloneDir, `+refs/heads/sitrep/${name}:refs/heads/sitrep/${name}`]);
    await git(["config", "remote.origin.url", url]);
    return gitPath;
  }

  const clonesOf = (name: string): string => join(dataDir, "clones", name);

  return {
    discard: (name) => removeFolder(clonesOf(name)),

    async withClone(name, request, signal, work) {
      if (request.sandbox !== sandboxKind) throw new SetupError("fix.sandbox has changed since this was approved.");
      const { dependencies, remote } = settingsOf(request.service);
      const checkout = await openCheckout(request.repositoryPath, variables);
      const parent = clonesOf(name);
      // What is there was left by a worker that was killed.
      await removeFolder(parent);
      await mkdir(parent, { recursive: true, mode: 0o700 });

      const lend = async (clone: Clone, gitDir: string): ReturnType<typeof work> => {
        async function keep(version: string, message: string): Promise<KeptBranch | undefined> {
          const url = await checkout.remoteUrl(remote);
          if (!url) return undefined;
          const git = gitInBare(gitDir, variables);
          const commit = ["commit-tree", "-p", request.baseId, version];
          const commitId = lineOf(await git(commit, { input: message, env: identity }));
          const branch = `sitrep/${name}`;
          await git(["update-ref", `refs/heads/${branch}`, commitId]);
          const gitPath = await keepBranch(checkout, gitDir, name, url);
          const baseIsUnpushed = !(await checkout.isPushed(request.baseId, remote));
          return { gitPath, branch, commitId, remote: url.replace(/\/\/[^/]*@/, "//"), baseIsUnpushed };
        }
        await checkSandbox(clone, request);
        await checkPrograms(clone, request);
        return work({ ...clone, keep });
      };
      const { baseId, check, folder = "" } = request;
      const commits = check ? [baseId, check.headId] : [baseId];
      try {
        return await withClone(
          checkout,
          { parent, commits, folder, dependencies, variables, sandbox, timeoutMs, signal },
          lend,
        );
      } finally {
        // Only if it is empty: a worker that took over this one's lease has its clone there.
        await rmdir(parent).catch(() => {});
      }
    },
  };
}
