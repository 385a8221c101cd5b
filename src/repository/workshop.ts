import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Variables } from "../config/environment.ts";
import { SetupError } from "../incident/errors.ts";
import type { FixRequest, KeptBranch } from "../incident/fix/events.ts";
import type { Clone, Workshop } from "../incident/fix/workshop.ts";
import { cut, oneLine } from "../incident/text.ts";
import { type Checkout, openCheckout } from "./checkout.ts";
import { withClone } from "./clone.ts";
import { gitInBare, lineOf } from "./git.ts";
import type { Sandbox } from "./sandbox.ts";
import { removeFolder } from "./trial.ts";

export interface WorkshopOptions {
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
  const cause = cut(oneLine(output), 200) || outcome;
  throw new SetupError(
    sandbox === "bubblewrap"
      ? `Tests run only in a sandbox, and bubblewrap does not work here (${cause}). Install it, or set fix.sandbox.`
      : `The command in fix.sandbox does not work (${cause}).`,
  );
}

export function createWorkshop(options: WorkshopOptions): Workshop {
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
          return { gitPath, branch, commitId, remote: url.replace(/\/\/[^/]*@/, "//") };
        }
        await checkSandbox(clone, request);
        return work({ ...clone, keep });
      };
      try {
        return await withClone(checkout, { parent, dependencies, variables, sandbox, timeoutMs, signal }, lend);
      } finally {
        await removeFolder(parent);
      }
    },
  };
}
