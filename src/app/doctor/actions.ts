import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { parse } from "unbash";
import { z } from "zod";
import type { Settings } from "../../config/load.ts";
import { serviceActionsOf } from "../../incident/actions/service-actions.ts";
import type { Template } from "../../incident/actions/template.ts";
import { problemsInServiceActions } from "../../incident/actions/validate-config.ts";
import { pluralize } from "../../lib/text.ts";
import { loadPlaybooks } from "../../playbooks/load.ts";
import { childEnvironment } from "../../shell/environment.ts";
import { createShell } from "../../shell/shell.ts";
import { configuredProviders } from "../../telemetry/providers.ts";
import { check, ensure, type Finding, warning } from "./finding.ts";

const BUILT_INS = new Set(": . [ cd echo eval exec exit export printf read set test true false wait".split(" "));
const NamedCommand = z.object({ type: z.literal("Command"), name: z.object({ value: z.string().regex(/^[^$`{]+$/) }) });

function programsIn(command: string): string[] {
  const names: string[] = [];
  JSON.stringify(parse(command), (_key, node: unknown) => {
    const name = NamedCommand.safeParse(node).data?.name.value;
    if (name && !BUILT_INS.has(name)) names.push(name);
    return node;
  });
  return names;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const isInstalled = (program: string, path: string, cwd: string): boolean =>
  (program.includes("/") ? [""] : path.split(delimiter)).some((folder) => isExecutable(resolve(cwd, folder, program)));

function checkAction(
  settings: Settings,
  name: string,
  { command, inverse, precondition, postcondition }: Template,
): Promise<Finding> {
  const fix = "Install the program, or add its folder to PATH.";
  return check(`Action ${name}`, fix, () => {
    const checks = [precondition, postcondition].flatMap((one) => ("command" in one ? one.command : []));
    const { PATH = "" } = childEnvironment(settings, "writeEnv");
    const programs = [...new Set([command, inverse.command ?? "", ...checks].flatMap(programsIn))];
    const missing = programs.filter((program) => !isInstalled(program, PATH, settings.configDir));
    ensure(missing.length === 0, `not found: ${missing.join(", ")}`);
    return `uses ${programs.join(", ") || "only the shell"}`;
  });
}

export async function checkActions(settings: Settings): Promise<Finding[]> {
  const { config, configDir, variables } = settings;
  const services = Object.entries(config.services);
  const serviceActions = serviceActionsOf(config);
  const findings = await Promise.all([
    check("Playbooks", "Correct or remove those files; docs/playbooks.md has the format.", () => {
      const { all, problems } = loadPlaybooks(config.playbooks, configDir);
      ensure(problems.length === 0, problems.join("; "));
      return pluralize(all.length, "playbook");
    }),
    check(
      "Checks and criteria",
      "Make each check read-only (try `sitrep classify`), and name a provider of metrics.",
      () => {
        const { classify } = createShell(settings);
        const riskIn = (command: string): string | undefined =>
          classify(command).blastRadius === "risky" ? classify(command).reason : undefined;
        const providers = configuredProviders(settings).flatMap(({ name, metrics }) => (metrics ? name : []));
        const problems = problemsInServiceActions(serviceActions, { riskIn }, providers);
        ensure(problems.length === 0, problems.join("; "));
        return "usable";
      },
    ),
    ...Object.entries(serviceActions).flatMap(([service, { actions }]) =>
      Object.entries(actions).map(([name, template]) => checkAction(settings, `${service}/${name}`, template)),
    ),
  ]);

  const needsSandbox =
    config.fix.mode !== "off" &&
    config.fix.sandbox === "bubblewrap" &&
    services.some(([, { repository }]) => repository);
  if (needsSandbox && !isInstalled("bwrap", variables.PATH ?? "", configDir)) {
    findings.push(
      warning(
        "Bug-fix mode",
        "bubblewrap is missing, so the fixer will refuse",
        "Install bubblewrap, or set fix.sandbox.",
      ),
    );
  }
  return findings;
}
