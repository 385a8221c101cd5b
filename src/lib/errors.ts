import type { z } from "zod";

/** The caller's mistake. Its message is written for them, and is shown with no stack trace. */
export class InputError extends Error {}

/** Something outside Sitrep stands in the way. Its message says what to do, and is shown with no stack trace. */
export class SetupError extends Error {}

/** Each problem as "field: what is wrong". */
export const problemsOf = (error: z.ZodError): string[] =>
  error.issues.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));

// By name, so that the triage thread and the small commands need not load zod.
const isZodError = (error: unknown): error is z.ZodError => error instanceof Error && error.name === "ZodError";

export function messageOf(error: unknown): string {
  // A zod error's own message is its issues as indented JSON.
  if (isZodError(error)) return problemsOf(error).slice(0, 3).join("; ");
  return error instanceof Error ? error.message : String(error);
}
