// The actions that a team lists for a service.
import { z } from "zod";
import { InputError } from "../../lib/errors.ts";
import { CauseKind } from "../diagnosis/result.ts";
import { Criteria } from "../recovery/criteria.ts";
import { Change } from "../snapshot.ts";
import { Check } from "./check.ts";
import { Inverse } from "./proposal.ts";

export const PLACEHOLDER = /\{\{\s*(?!(?:end|else)\s*-?\}\})([a-z][\w-]*)\s*\}\}/gi;

/** No shell splits, expands or unquotes these, and none starts a flag: a value is one argument wherever it stands. */
export const SHELL_SAFE = /^(?!.*\.\.)\w[\w.:/@+=-]{0,199}$/;

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
}

const Pattern = z.string().refine(compiles, "must be a regular expression");
const Scalar = z.union([z.string(), z.number(), z.boolean()]);

const Parameter = z.strictObject({
  type: z.enum(["string", "integer", "boolean"]).default("string").describe("What kind of value it takes."),
  values: z.array(Scalar).optional().describe("The only values allowed."),
  pattern: Pattern.optional().describe("A regular expression that the whole value must match."),
  min: z.int().optional().describe("The least that an integer may be."),
  max: z.int().optional().describe("The most that an integer may be."),
  from: z.enum(["ref", "previousRef"]).optional().describe("Take the value from the change that is blamed."),
  default: Scalar.optional().describe("The value when none is given."),
});
export type Parameter = z.infer<typeof Parameter>;
export type Parameters = Record<string, Parameter>;

export function problemWithValue({ type, values, pattern, min, max }: Parameter, value: string): string | undefined {
  if (type === "integer" && !/^(?:0|[1-9]\d*)$/.test(value)) return "must be a whole number";
  if (type === "boolean" && !/^(?:true|false)$/.test(value)) return "must be true or false";
  if (!SHELL_SAFE.test(value)) return "must start with a letter or digit, and hold only those and _ . : / @ + = -";
  if (values && !values.map(String).includes(value)) return `must be one of ${values.join(", ")}`;
  if (pattern && !new RegExp(`^(?:${pattern})$`).test(value)) return `must match ${pattern}`;
  if (min !== undefined && !(Number(value) >= min)) return `must be at least ${min}`;
  if (max !== undefined && !(Number(value) <= max)) return `must be at most ${max}`;
  return undefined;
}

export const Template = z
  .strictObject({
    description: z.string().min(1).describe("What it does, as the card's headline."),
    when: z
      .strictObject({
        cause: z
          .union([CauseKind, z.array(CauseKind).min(1)])
          .optional()
          .describe("The kind of cause that must lead, or a list of kinds."),
        change: Change.shape.kind.optional().describe("The hypothesis must blame a change of this kind."),
        matches: Pattern.optional().describe("Must match the hypothesis's statement, ignoring case."),
      })
      .refine(({ cause, change, matches }) => cause || change || matches, "needs cause, change or matches")
      .optional()
      .describe("When triage proposes it. Without this, only a person or the model does."),
    parameters: z
      .record(z.string().regex(/^[a-z][\w-]*$/i, "must be a letter, then letters, digits, _ or -"), Parameter)
      .default({})
      .describe("Each is written {{name}} in the other fields."),
    command: z.string().min(1).describe("Runs under sh -c, once approved."),
    inverse: Inverse.strict().describe("The way back."),
    precondition: Check.describe(
      "Must hold before approval is asked, and again before the command runs. A `command`, or the other four keys.",
    ),
    postcondition: Check.describe("Must hold afterwards, or the inverse runs. A `command`, or the other four keys."),
    settleSeconds: z.number().nonnegative().optional().describe("Overrides actions.settleSeconds."),
    recovery: Criteria.strict().optional().describe("What counts as recovery. By default, the service's criteria."),
  })
  .superRefine(({ parameters, when: _when, ...texts }, context) => {
    for (const [, name = ""] of JSON.stringify(texts).matchAll(PLACEHOLDER)) {
      if (name !== "service" && !Object.hasOwn(parameters, name))
        context.addIssue(`{{${name}}} is not one of its parameters`);
    }
    for (const [name, parameter] of Object.entries(parameters)) {
      const problem = parameter.default !== undefined && problemWithValue(parameter, String(parameter.default));
      if (problem) context.addIssue(`the default of ${name} ${problem}`);
    }
  });
export type Template = z.infer<typeof Template>;

export const badParameter = (name: string, problem: string): InputError =>
  new InputError(`The parameter ${name} ${problem}.`);

export function checkValues(parameters: Parameters, given: Record<string, string>): void {
  for (const [name, value] of Object.entries(given)) {
    const parameter = Object.hasOwn(parameters, name) && parameters[name];
    if (!parameter) throw new InputError(`That action has no parameter “${name}”.`);
    const problem = problemWithValue(parameter, value);
    if (problem) throw badParameter(name, problem);
  }
}

export function valuesFor({ parameters }: Template, given: Record<string, string>): Record<string, string> {
  checkValues(parameters, given);
  return Object.fromEntries(
    Object.entries(parameters).map(([name, parameter]) => {
      const value = given[name] ?? parameter.default?.toString();
      if (value === undefined) throw badParameter(name, "needs a value");
      return [name, value];
    }),
  );
}
