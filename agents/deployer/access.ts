import { type CommandResult, describeResult, succeeded } from "../../src/incident/actions/events.ts";
import { canI, describeAccess } from "../../src/incident/actions/kubernetes/kubectl.ts";
import type { Access } from "../../src/incident/actions/proposal.ts";
import { oneLine, truncate } from "../../src/lib/text.ts";

const NOT_FOUND = 127;

/** Why Sitrep could not run a command that needs these permissions, if it could not. */
export async function findDenial(
  needed: readonly Access[],
  run: (command: string) => Promise<CommandResult>,
): Promise<string | undefined> {
  const answers = await Promise.all(needed.map(async (access) => ({ access, result: await run(canI(access)) })));
  const refused = answers.filter(({ result }) => !succeeded(result));
  const unclear = refused.find(({ result }) => !/^no\b/m.test(result.output))?.result;
  if (unclear?.exitCode === NOT_FOUND) return "kubectl is not installed where Sitrep runs";
  if (unclear) {
    const said = oneLine(unclear.output.trim().split("\n").at(-1) ?? "") || `it ${describeResult(unclear)}`;
    return `Sitrep could not ask what its write credentials allow: ${truncate(said, 200)}`;
  }
  const denied = refused.map(({ access }) => describeAccess(access));
  return denied.length > 0 ? `Sitrep's write credentials may not ${denied.join(", or ")}` : undefined;
}
