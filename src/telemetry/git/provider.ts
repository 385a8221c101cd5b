import { z } from "zod";
import type { Variables } from "../../config/environment.ts";
import type { TimeWindow } from "../../incident/basics.ts";
import { isHash } from "../../incident/diagnosis/same-cause.ts";
import type { Change } from "../../incident/snapshot.ts";
import { InputError, messageOf } from "../../lib/errors.ts";
import { gitInCheckout } from "../../lib/git.ts";
import { abridge, pluralize } from "../../lib/text.ts";
import { gather, lastMinutes, minutes, type Provider, telemetryTool } from "../provider.ts";

const MOST_COMMITS = 20;
const DIFF_KEPT = 8000;

export const printChanges = (changes: Change[]): string =>
  changes
    .map(
      ({ timestamp, kind, service, ref, previousRef, description }) =>
        `${timestamp} ${kind} ${service ?? "-"} ${ref} ${description}${previousRef ? ` (replacing ${previousRef})` : ""}`,
    )
    .join("\n");

/** `repositories` gives each service's checkout. */
export function git(repositories: ReadonlyMap<string, string>, variables: Variables): Provider {
  async function run(service: string, args: string[], signal: AbortSignal): Promise<string> {
    const cwd = repositories.get(service);
    if (!cwd)
      throw new InputError(
        `No repository is configured for ${service}. Known: ${[...repositories.keys()].join(", ")}.`,
      );
    try {
      return (await gitInCheckout(cwd, variables)(args, { signal })).toString().trimEnd();
    } catch (error) {
      const why = messageOf(error);
      throw /bad revision/.test(why) ? new InputError(why) : new Error(`git failed in ${cwd}: ${why}`);
    }
  }

  const patches = ["--patch", "--no-ext-diff", "--no-textconv", "--no-color"];

  async function log(service: string, which: string[], signal: AbortSignal): Promise<Change[]> {
    return (await run(service, ["log", "--format=%x00%H %cI %s", ...patches, ...which], signal))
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
            diff: abridge(diff.trim(), DIFF_KEPT),
          },
        ];
      })
      .reverse();
  }

  const commits = (service: string, { start, end }: TimeWindow, signal: AbortSignal): Promise<Change[]> =>
    log(service, [`--since=${start}`, `--until=${end}`, `-${MOST_COMMITS}`, "--", "."], signal);

  const about = { signal: "changes", provider: "git" } as const;

  return {
    name: "git",
    async collect(scope) {
      const { answers, failures } = await gather(repositories, scope, (service, _path, signal) =>
        commits(service, scope.window, signal),
      );
      return { changes: answers.flat(), failures };
    },
    async commitsOf(deploys, signal) {
      const found = deploys
        .filter(({ service = "", ref }) => repositories.has(service) && isHash(ref))
        .slice(-MOST_COMMITS)
        // A checkout may lag behind what is deployed.
        .map(({ service = "", ref }) => log(service, ["-1", ref, "--"], signal).catch(() => []));
      return (await Promise.all(found)).flat();
    },
    async check(signal) {
      await Promise.all([...repositories.keys()].map((service) => run(service, ["rev-parse", "HEAD"], signal)));
      return pluralize(repositories.size, "repository", "repositories");
    },
    tools: [
      telemetryTool({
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
      telemetryTool({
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
