import { execa } from "execa";
import { z } from "zod";
import type { Variables } from "../config/environment.ts";
import type { TimeWindow } from "../incident/basics.ts";
import { InputError } from "../incident/errors.ts";
import type { Change } from "../incident/snapshot.ts";
import { count, cut } from "../incident/text.ts";
import { instrument, lastMinutes, minutes, type Provider } from "./provider.ts";

const MOST_COMMITS = 20;
const DIFF_KEPT = 8000;

export const printChanges = (changes: Change[]): string =>
  changes
    .map(
      ({ timestamp, kind, service, ref, description }) =>
        `${timestamp} ${kind} ${service ?? "-"} ${ref} ${description}`,
    )
    .join("\n");

/** `repositories` gives each service's checkout. */
export function git(repositories: ReadonlyMap<string, string>, { PATH, HOME }: Variables): Provider {
  async function run(service: string, args: string[], cancelSignal: AbortSignal): Promise<string> {
    const cwd = repositories.get(service);
    if (!cwd)
      throw new InputError(
        `No repository is configured for ${service}. Known: ${[...repositories.keys()].join(", ")}.`,
      );
    const result = await execa("git", args, {
      cwd,
      env: { PATH, HOME },
      extendEnv: false,
      cancelSignal,
      reject: false,
    });
    if (/bad revision/.test(result.stderr)) throw new InputError(result.stderr);
    if (result.failed) throw new Error(`git failed in ${cwd}: ${result.stderr || result.originalMessage}`);
    return result.stdout;
  }

  const patches = ["--patch", "--no-ext-diff", "--no-textconv", "--no-color"];

  async function commits(service: string, { start, end }: TimeWindow, signal: AbortSignal): Promise<Change[]> {
    const args = [
      "log",
      `--since=${start}`,
      `--until=${end}`,
      `-${MOST_COMMITS}`,
      "--format=%x00%h %cI %s",
      ...patches,
      "--",
      ".",
    ];
    return (await run(service, args, signal))
      .split("\0")
      .flatMap((entry): Change[] => {
        const [, ref, time, description = "", diff = ""] = /^(\S+) (\S+) (.*)\n?([\s\S]*)/.exec(entry) ?? [];
        if (!ref || !time) return [];
        return [
          {
            timestamp: new Date(time).toISOString(),
            kind: "commit",
            service,
            ref,
            description,
            diff: cut(diff.trim(), DIFF_KEPT),
          },
        ];
      })
      .reverse();
  }

  const everyService = <T>(read: (service: string) => Promise<T>): Promise<T[]> =>
    Promise.all([...repositories.keys()].map(read));
  const about = { signal: "changes", provider: "git" } as const;

  return {
    name: "git",
    collect: async ({ window, signal }) => ({
      changes: (await everyService((service) => commits(service, window, signal))).flat(),
    }),
    check: async (signal) =>
      count(
        (await everyService((service) => run(service, ["rev-parse", "HEAD"], signal))).length,
        "repository",
        "repositories",
      ),
    instruments: [
      instrument({
        ...about,
        name: "git_log",
        description: `Lists a service's recent commits. Services: ${[...repositories.keys()].join(", ")}.`,
        input: z.object({ service: z.string(), minutes }),
        async read({ service, minutes: length }, signal) {
          const window = lastMinutes(length);
          return {
            query: `git log of ${service}`,
            window,
            output: printChanges(await commits(service, window, signal)),
          };
        },
      }),
      instrument({
        ...about,
        name: "git_show",
        description: "Shows one commit of a service, with its diff.",
        input: z.object({ service: z.string(), ref: z.string().regex(/^\w[\w./~^-]*$/) }),
        read: async ({ service, ref }, signal) => ({
          query: `git show ${ref} in ${service}`,
          output: await run(service, ["show", "--format=%h %cI %B", ...patches, `${ref}^{commit}`, "--"], signal),
        }),
      }),
    ],
  };
}
