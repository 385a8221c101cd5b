import type { Check, CheckResult } from "../../src/incident/actions/check.ts";
import { describeResult, succeeded } from "../../src/incident/actions/events.ts";
import type { Redact, Shell } from "../../src/incident/ports.ts";
import { describeLimit, meets } from "../../src/incident/recovery/criteria.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { formatNumber, oneLine, truncate } from "../../src/lib/text.ts";
import { isDefiniteFailure } from "./exit-codes.ts";
import type { MetricReader } from "./metric-reader.ts";

/** Passes when every check does. Undefined when there are none. `notBefore` is the age limit of a metric's samples. */
export type Evaluate = (
  checks: readonly Check[] | undefined,
  signal: AbortSignal,
  notBefore?: string,
) => Promise<CheckResult | undefined>;

export function createEvaluate(shell: Shell, metricReader: MetricReader, redact: Redact): Evaluate {
  const excerpt = (text: string): string => truncate(oneLine(redact(text)), 200);

  async function byCommand(check: Extract<Check, { command: string }>, signal: AbortSignal): Promise<CheckResult> {
    const run = await shell.runSafe(check.command, signal);
    if (!run.ok) return { status: "unknown", detail: run.reason };
    const { result, stderr, piped } = run;
    const said = excerpt(result.output.includes(stderr.trim()) ? result.output : `${stderr} ${result.output}`);
    const detail = `it ${describeResult(result)}${said && `: ${said}`}`;
    if (succeeded(result)) return { status: "pass", detail };
    if (!isDefiniteFailure(run))
      return { status: "unknown", detail: run.httpStatus ? `${detail} (HTTP ${run.httpStatus})` : detail };
    const seen = said || excerpt(piped);
    const answer = check.description
      ? `it is not true that ${check.description}`
      : `“${truncate(check.command, 200)}” says no`;
    return { status: "fail", detail: `${answer}${seen && ` (it read “${seen}”)`}` };
  }

  async function one(check: Check, signal: AbortSignal, notBefore?: string): Promise<CheckResult> {
    if ("command" in check) return byCommand(check, signal);
    const { provider, query, comparison, threshold } = check;
    const values = await metricReader.latest(provider, query, signal, notBefore);
    const failing = values.find((value) => !meets(comparison, value, threshold));
    const detail = `it read ${formatNumber(failing ?? values[0] ?? 0)}, and must be ${describeLimit(comparison, threshold)}`;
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
