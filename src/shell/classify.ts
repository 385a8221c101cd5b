import type { CommandSettings, SafeForm } from "../config/sections/commands.ts";
import type { Tables } from "./programs.ts";
import { list, Risky, type Rule, risky } from "./rule.ts";
import { type Findings, judgeLine } from "./script.ts";
import { BUILT_IN } from "./tables/index.ts";

export type Verdict =
  { blastRadius: "risky"; reason: string } | { blastRadius: "safe"; reason: string; findings: Findings };

export type Classifier = (command: string) => Verdict;

const MAX_LENGTH = 10_000;
/** Control and formatting characters, and spaces that a person sees and the shell does not. */
const HIDDEN = /[^\P{C}\t\n]|[^\P{Z} ]/u;
/** As in a runbook's `kubectl logs <pod>`. */
const PLACEHOLDER = /<[a-z][\w-]{0,40}>/i;

function ruleOf({ command, flags, operands }: SafeForm): [string, Rule] {
  const [program = "", ...subcommands] = list(command);
  const last: Rule = { operands: operands === "none" ? "" : `${operands}*` };
  const rule = subcommands.reduceRight((inner: Rule, name): Rule => ({ sub: { [name]: inner } }), last);
  const longFlags = flags.some((flag) => /^-\w[^=]/.test(flag)) || undefined;
  return [program, { ...rule, flags: flags.join(" "), longFlags }];
}

function tablesOf({ safe, risky: forbidden }: Pick<CommandSettings, "safe" | "risky">): Tables {
  const rules = new Map<string, Rule[]>();
  for (const [names, rule] of [...BUILT_IN.flatMap((table) => Object.entries(table)), ...safe.map(ruleOf)]) {
    for (const name of list(names)) rules.set(name, [...(rules.get(name) ?? []), rule]);
  }
  return { rules, forbidden: forbidden.map(list) };
}

/** Safe means provably read-only. The classifier never throws, runs nothing and reads no file. */
export function createClassifier(
  extensions: Pick<CommandSettings, "safe" | "risky"> = { safe: [], risky: [] },
): Classifier {
  const tables = tablesOf(extensions);
  return (command) => {
    try {
      if (command.length > MAX_LENGTH) risky(`it is longer than ${MAX_LENGTH} characters`);
      if (HIDDEN.test(command)) risky("it holds a hidden or control character");
      const findings = judgeLine(tables, command);
      return { blastRadius: "safe", reason: `read-only: ${[...new Set(findings.names)].join(", ")}`, findings };
    } catch (error) {
      const reason = error instanceof Risky ? error.message : "it could not be parsed";
      const blank = /redirect|syntax/.test(reason) && PLACEHOLDER.exec(command)?.[0];
      return {
        blastRadius: "risky",
        reason: blank ? `${blank} must be filled in: to a shell it is a redirect` : reason,
      };
    }
  };
}
