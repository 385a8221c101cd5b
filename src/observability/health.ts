import { withDeadline } from "../lib/deadline.ts";
import type { Logger } from "./logger.ts";

const CHECK_MS = 2000;

/** Resolves with what is wrong, or with nothing. The words are public: no address or incident belongs in them. */
export type Check = () => Promise<string | undefined>;

export interface Readiness {
  ok: boolean;
  /** "ok", or what is wrong. */
  checks: Record<string, string>;
}

export interface Health {
  add(name: string, check: Check): void;
  /** Callers that overlap share one round of checks. */
  read(): Promise<Readiness>;
}

export function createHealth(log: Logger): Health {
  const checks = new Map<string, Check>();
  let underWay: Promise<Readiness> | undefined;

  async function run([name, check]: [string, Check]): Promise<[string, string]> {
    const problem = await withDeadline(CHECK_MS, check).catch((err: unknown) => {
      log.debug({ err, check: name }, "A readiness check failed");
      return "not answering";
    });
    return [name, problem ?? "ok"];
  }

  async function round(): Promise<Readiness> {
    const results = await Promise.all([...checks].map(run));
    underWay = undefined;
    return { ok: results.every(([, result]) => result === "ok"), checks: Object.fromEntries(results) };
  }

  return { add: (name, check) => void checks.set(name, check), read: () => (underWay ??= round()) };
}
