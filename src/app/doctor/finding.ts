import { messageOf } from "../../lib/errors.ts";

export interface Finding {
  subject: string;
  /** A warning is for something optional that is off. */
  status: "ok" | "warn" | "fail";
  detail: string;
  fix?: string;
}

export const warning = (subject: string, detail: string, fix: string): Finding => ({
  subject,
  status: "warn",
  detail,
  fix,
});

/** `look` says what it found, or throws what is wrong. */
export async function check(subject: string, fix: string, look: () => Promise<string> | string): Promise<Finding> {
  try {
    return { subject, status: "ok", detail: await look() };
  } catch (error) {
    return { subject, status: "fail", detail: messageOf(error), fix };
  }
}

export function ensure(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}
