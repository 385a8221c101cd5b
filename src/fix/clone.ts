import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Variables } from "../config/environment.ts";
import type { Clone, Version } from "../incident/fix/clones.ts";
import { problemWithPath } from "../incident/fix/files.ts";
import { InputError } from "../lib/errors.ts";
import { type Git, gitInBare, lineOf, recordsOf } from "../lib/git.ts";
import { type Checkout, changesIn, filesIn } from "./checkout.ts";
import { dependenciesIn } from "./dependencies.ts";
import { prove } from "./prove.ts";
import { type RunOptions, removeFolder, runOnCopy } from "./run-on-copy.ts";

const REGULAR = "100644";
const REMOVED = "0";

interface Entry {
  mode: string;
  id: string;
}

function cloneOf(git: Git, scratch: string, options: RunOptions): Clone {
  async function entriesOf(version: Version): Promise<Map<string, Entry>> {
    const records = recordsOf(await git(["ls-tree", "-rz", version]));
    return new Map(
      records.map((record) => {
        const [mode = "", , id = ""] = record.split(/[ \t]/, 3);
        return [record.slice(record.indexOf("\t") + 1), { mode, id }];
      }),
    );
  }

  /** Undefined when the path is free for a new file. */
  async function regularFile(version: Version, file: string): Promise<Entry | undefined> {
    const problem = problemWithPath(file);
    if (problem) throw new Error(problem);
    const entries = await entriesOf(version);
    for (const other of entries.keys()) {
      if (file.startsWith(`${other}/`)) throw new Error(`${other} is a link or a file, so ${file} cannot be reached.`);
      if (other.startsWith(`${file}/`)) throw new Error(`${file} is a folder.`);
      if (other !== file && other.toLowerCase() === file.toLowerCase() && !entries.has(file)) {
        throw new Error(`${file} differs from ${other} only in case.`);
      }
    }
    const entry = entries.get(file);
    if (entry && !entry.mode.startsWith("100"))
      throw new Error(`${file} is a link or a submodule. It is not followed.`);
    return entry;
  }

  async function amend(version: Version, entries: readonly (Entry & { file: string })[]): Promise<Version> {
    if (entries.length === 0) return version;
    const env = { GIT_INDEX_FILE: join(scratch, `${randomUUID()}.index`) };
    const input = entries.map(({ mode, id, file }) => `${mode} ${id}\t${file}\0`).join("");
    await git(["read-tree", version], { env });
    await git(["update-index", "-z", "--index-info"], { env, input });
    return lineOf(await git(["write-tree"], { env }));
  }

  const removal = (version: Version): Entry => ({ mode: REMOVED, id: "0".repeat(version.length) });

  const clone: Clone = {
    files: (version) => filesIn(git, version),
    changes: (from, to) => changesIn(git, from, to),
    diff: async (from, to) => String(await git(["diff-tree", "-r", "-p", "--binary", from, to])),
    run: (version, command) => runOnCopy(git, scratch, version, command, options),
    prove: (candidate, onRun) => prove(clone, git, candidate, onRun),

    async read(version, file) {
      const entry = await regularFile(version, file);
      const content = entry && (await git(["cat-file", "blob", entry.id]));
      if (content && (content.includes(0) || !isUtf8(content))) throw new Error(`${file} is not UTF-8 text.`);
      return content?.toString();
    },

    async write(version, file, content) {
      const mode = (await regularFile(version, file))?.mode ?? REGULAR;
      if (content === null) return amend(version, [{ ...removal(version), file }]);
      const id = lineOf(await git(["hash-object", "-w", "--no-filters", "--stdin"], { input: content }));
      return amend(version, [{ mode, id, file }]);
    },

    async overwrite(version, files, content) {
      const id = lineOf(await git(["hash-object", "-w", "--no-filters", "--stdin"], { input: content }));
      const wanted = new Set(files);
      const entries = [...(await entriesOf(version))].filter(
        ([file, { mode }]) => wanted.has(file) && mode.startsWith("100"),
      );
      return amend(
        version,
        entries.map(([file, { mode }]) => ({ mode, id, file })),
      );
    },

    async carry(files, from, onto) {
      if (files.length === 0) return onto;
      const entries = await entriesOf(from);
      return amend(
        onto,
        files.map((file) => ({ ...(entries.get(file) ?? removal(onto)), file })),
      );
    },

    async search(version, pattern) {
      const found = await git(["grep", "-nIEz", "-e", pattern, version, "--"], { allow: [1] });
      return [...String(found).matchAll(/^\w+:([^\0\n]+)\0(\d+)\0/gm)].map(([, file = "", line]) => ({
        file,
        line: Number(line),
      }));
    },

    async history(commit, file) {
      return String(
        await git(["log", "-n30", "--name-only", "--format=%n%h %cI %s", commit, "--", ...(file ? [file] : [])]),
      );
    },

    hasCommit: async (id) =>
      /^[0-9a-f]{6,64}$/.test(id) &&
      lineOf(await git(["rev-parse", "-q", "--verify", `${id}^{commit}`], { allow: [1] })) !== "",
  };
  return clone;
}

export interface CloneOptions extends Omit<RunOptions, "dependencies"> {
  /** What the work needs, whether or not a branch holds it. */
  commits: readonly string[];
  /** The folder to make the clone in. */
  parent: string;
  /** Untracked folders of the checkout that the tests need. */
  dependencies: readonly string[];
  variables: Variables;
}

/** The clone is bare and has its own copy of every object, so the checkout is left exactly as it was. */
export async function withClone<T>(
  checkout: Checkout,
  { parent, commits, dependencies: wanted, variables, ...options }: CloneOptions,
  work: (clone: Clone, gitDir: string) => Promise<T>,
): Promise<T> {
  const scratch = await mkdtemp(join(parent, "sitrep-"));
  try {
    const gitDir = join(scratch, "clone.git");
    await checkout.git(["clone", "-q", "--mirror", "--no-hardlinks", "--template=", "--", checkout.root, gitDir]);
    const dependencies = await dependenciesIn(checkout, wanted);
    const git = gitInBare(gitDir, variables);
    const clone = cloneOf(git, scratch, { ...options, dependencies });
    // Of a shallow checkout, as CI makes, git clones only what a ref reaches.
    for (const id of commits) {
      if (await clone.hasCommit(id)) continue;
      await checkout.git(["--git-dir", gitDir, "fetch", "-q", "--update-shallow", checkout.root, id]);
    }
    const objects = await git(["rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", "--stdin"], {
      input: commits.join("\n"),
    });
    if (/^\?/m.test(String(objects))) {
      throw new InputError(
        `${checkout.root} is a partial clone, and lacks files of these commits. Run git fetch --refetch --no-filter there.`,
      );
    }
    return await work(clone, gitDir);
  } finally {
    await removeFolder(scratch);
  }
}
