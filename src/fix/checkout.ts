// A person's checkout. It is only ever read.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Variables } from "../config/environment.ts";
import type { FileChange } from "../incident/fix/clones.ts";
import { InputError, messageOf, SetupError } from "../lib/errors.ts";
import { type Git, gitInCheckout, lineOf, recordsOf } from "../lib/git.ts";

export interface Checkout {
  root: string;
  /** The subfolder that was named, or "" for the root. */
  folder: string;
  git: Git;
  /** The commit's id. A branch that exists only as `origin/<ref>` is found too. */
  commitOf(ref: string): Promise<string>;
  currentBranch(): Promise<string>;
  forkPoint(first: string, second: string): Promise<string>;
  /** Whether the commit is on a branch of that remote, as of the last fetch. */
  isPushed(commit: string, remote: string): Promise<boolean>;
  remoteUrl(name: string): Promise<string | undefined>;
}

export const filesIn = async (git: Git, version: string): Promise<string[]> =>
  recordsOf(await git(["ls-tree", "-rz", "--name-only", "--full-tree", version]));

export async function changesIn(git: Git, from: string, to: string): Promise<FileChange[]> {
  const records = recordsOf(await git(["diff-tree", "-r", "-z", "--no-renames", "--name-status", from, to]));
  return records.flatMap((file, index): FileChange[] => {
    const status = records[index - 1];
    return index % 2 === 0 ? [] : [{ file, kind: status === "A" ? "added" : status === "D" ? "deleted" : "modified" }];
  });
}

async function rootOf(dir: string, variables: Variables): Promise<string> {
  const git = gitInCheckout(dir, variables);
  try {
    const isBare = lineOf(await git(["rev-parse", "--is-bare-repository"])) === "true";
    return lineOf(await git(["rev-parse", isBare ? "--absolute-git-dir" : "--show-toplevel"]));
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new InputError(`${dir} is not a git repository that can be read (${messageOf(error)}).`);
  }
}

export async function openCheckout(dir: string, variables: Variables): Promise<Checkout> {
  const root = await rootOf(dir, variables);
  const git = gitInCheckout(root, variables);
  const ask = async (...args: string[]): Promise<string> => lineOf(await git(args, { allow: [1, 2, 128] }));
  const verify = (ref: string): Promise<string> => ask("rev-parse", "-q", "--verify", "--end-of-options", ref);

  return {
    root,
    folder: lineOf(await gitInCheckout(dir, variables)(["rev-parse", "--show-prefix"])).replace(/\/$/, ""),
    git,

    async commitOf(ref) {
      const id = (await verify(`${ref}^{commit}`)) || (await verify(`origin/${ref}^{commit}`));
      if (/^[0-9a-f]+$/.test(id)) return id;
      throw new InputError(
        `Unknown ref ${ref}: ${root} has no such branch, tag or commit. If it is new, run git fetch there.`,
      );
    },

    currentBranch: async () => (await ask("symbolic-ref", "-q", "--short", "HEAD")) || "HEAD",

    async forkPoint(first, second) {
      const id = await ask("merge-base", first, second);
      if (!id) throw new InputError("The branch and its base have no commit in common.");
      return id;
    },

    isPushed: async (commit, remote) =>
      (await ask("for-each-ref", "--count=1", "--contains", commit, `refs/remotes/${remote}`)) !== "",

    async remoteUrl(name) {
      const url = await ask("remote", "get-url", "--push", "--", name);
      if (!url) return undefined;
      // It is copied into the data folder, where no secret belongs.
      return existsSync(resolve(root, url)) ? resolve(root, url) : url.replace(/^(https?:\/\/)[^/]*@/, "$1");
    },
  };
}
