// What the config says of a service's remedies and recovery, written for it alone or once for many.

import { InputError } from "../../lib/errors.ts";
import type { TemplateUse } from "../diagnosis/result.ts";
import type { Criteria } from "../recovery/criteria.ts";
import type { Check } from "./check.ts";
import type { Proposal } from "./proposal.ts";
import { PLACEHOLDER, SHELL_SAFE, type Template, valuesFor } from "./template.ts";

export interface ActionSettings {
  actions: Record<string, Template>;
  recovery?: Criteria;
}

/** By a service's name, or by a pattern in which `*` stands for any text. Read it with `settingsFor`. */
export type ServiceActions = Readonly<Record<string, ActionSettings>>;

const SERVICE = /\{\{\s*service\s*\}\}/g;

const merge = (under: ActionSettings | undefined, over: ActionSettings): ActionSettings => ({
  actions: { ...under?.actions, ...over.actions },
  recovery: over.recovery ?? under?.recovery,
});

export function serviceActionsOf(config: {
  services: ServiceActions;
  serviceDefaults: readonly (ActionSettings & { services: string[] })[];
}): ServiceActions {
  const shared = config.serviceDefaults.flatMap((group) => group.services.map((name) => [name, group] as const));
  const merged = new Map<string, ActionSettings>();
  for (const [name, settings] of [...shared, ...Object.entries(config.services)]) {
    merged.set(name, merge(merged.get(name), settings));
  }
  return Object.fromEntries(merged);
}

const covers = (pattern: string, service: string): boolean =>
  new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "i").test(service);

/** A service's own settings win over a pattern's. Its name comes from an alert, so an odd one matches no pattern. */
export function settingsFor(serviceActions: ServiceActions, service: string | undefined = ""): ActionSettings {
  const { actions, recovery } = Object.entries(serviceActions)
    .filter(([name]) => name === service || (SHELL_SAFE.test(service) && covers(name, service)))
    .sort(([a], [b]) => Number(a === service) - Number(b === service))
    .map(([, settings]) => settings)
    .reduce(merge, { actions: {} });
  const fill = (query: string): string => query.replace(SERVICE, () => service);
  return {
    actions,
    recovery: recovery && {
      ...recovery,
      metricName: fill(recovery.metricName),
      trafficQuery: recovery.trafficQuery && fill(recovery.trafficQuery),
    },
  };
}

export function templateOf(
  serviceActions: ServiceActions,
  { service, name }: Omit<TemplateUse, "parameters">,
): Template {
  const found = Object.entries(settingsFor(serviceActions, service).actions).find(([known]) => known === name);
  if (found) return found[1];
  const others = Object.entries(serviceActions)
    .filter(([, { actions }]) => Object.hasOwn(actions, name))
    .map(([other]) => `${other}/${name}`);
  const hint = others.length > 0 ? ` It has ${others.join(", ")}.` : "";
  throw new InputError(`The config lists no action “${name}” for ${service}.${hint}`);
}

/** Throws an InputError that names the parameter at fault. */
export function fillTemplate(serviceActions: ServiceActions, use: TemplateUse, reasoning: string): Proposal {
  const template = templateOf(serviceActions, use);
  const parameters = valuesFor(template, use.parameters);
  const values: Record<string, string> = { service: use.service, ...parameters };
  const fill = (text: string): string => text.replace(PLACEHOLDER, (_all, name: string) => values[name] ?? "");
  const fillCheck = (check: Check): Check[] => [
    "command" in check
      ? { command: fill(check.command), description: check.description && fill(check.description) }
      : { ...check, query: fill(check.query) },
  ];
  const { inverse, recovery = settingsFor(serviceActions, use.service).recovery } = template;
  return {
    description: fill(template.description),
    reasoning,
    target: use.service,
    command: fill(template.command),
    inverse: { description: fill(inverse.description), command: inverse.command && fill(inverse.command) },
    preconditions: fillCheck(template.precondition),
    postconditions: fillCheck(template.postcondition),
    settleSeconds: template.settleSeconds,
    criteria: recovery && {
      ...recovery,
      metricName: fill(recovery.metricName),
      trafficQuery: recovery.trafficQuery && fill(recovery.trafficQuery),
    },
    template: { ...use, parameters },
  };
}
