import type { Check, CheckResult } from "../../src/incident/actions/check.ts";
import { describeResult } from "../../src/incident/actions/events.ts";
import type { Redact, Shell } from "../../src/incident/ports.ts";
import { describeLimit, meets } from "../../src/incident/recovery/criteria.ts";
import { cut, figure, messageOf, oneLine } from "../../src/incident/text.ts";
import type { Gauge } from "./gauge.ts";

/** Passes when every check does. Undefined when there are none. `notBefore` is the age limit of a metric's samples. */
export type Evaluate = (
  checks: readonly Check[] | undefined,
  signal: AbortSignal,
  notBefore?: string,
) => Promise<CheckResult | undefined>;

/** These clients exit 1 both for "no" and for "I could not ask", and only "no" may trigger a revert. */
const COULD_NOT_ASK =
  /unable to connect to the server|connection to the server \S+ was refused|couldn't get current server API group list|cluster unreachable|error from server \((?:forbidden|serviceunavailable|internalerror|timeout|toomanyrequests)\)|you must be logged in|cannot connect to the docker daemon|unable to locate credentials|ExpiredToken/i;

export function createEvaluate(shell: Shell, gauge: Gauge, redact: Redact): Evaluate {
  async function byCommand(command: string, signal: AbortSignal): Promise<CheckResult> {
    const run = await shell.runSafe(command, signal);
    if (!run.ok) return { status: "unknown", detail: run.reason };
    const { exitCode, timedOut, output } = run.result;
    const said = cut(oneLine(redact(output)), 300);
    const detail = `it ${describeResult(run.result)}${said && `: ${said}`}`;
    if (timedOut || exitCode === null || exitCode >= 126) return { status: "unknown", detail };
    if (exitCode === 0) return { status: "pass", detail };
    return { status: COULD_NOT_ASK.test(output) ? "unknown" : "fail", detail };
  }

  async function one(check: Check, signal: AbortSignal, notBefore?: string): Promise<CheckResult> {
    if ("command" in check) return byCommand(check.command, signal);
    const { provider, query, comparison, threshold } = check;
    const values = await gauge.latest(provider, query, signal, notBefore);
    const failing = values.find((value) => !meets(comparison, value, threshold));
    const detail = `it read ${figure(failing ?? values[0] ?? 0)}, and must be ${describeLimit(comparison, threshold)}`;
    return { status: failing === undefined ? "pass" : "fail", detail };
  }

  return async (checks, signal, notBefore) => {
    const results = await Promise.all(
      (checks ?? []).map((check) =>
        one(check, signal, notBefore).catch((error): CheckResult => ({ status: "unknown", detail: messageOf(error) })),
      ),
    );
    const first = (wanted: string): CheckResult | undefined => results.find(({ status }) => status === wanted);
    return first("fail") ?? first("unknown") ?? results[0];
  };
}
