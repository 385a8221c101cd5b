import { cloneDeepWith } from "es-toolkit";
import { expand } from "../config/expand.ts";
import type { Settings } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import type { NamedIntegration } from "../config/sections/integrations.ts";
import { isSchedule, scheduleName } from "../incident/integrations/schedules.ts";
import type { Integration } from "../integrations/integration.ts";
import { connect } from "../integrations/list.ts";
import { isWebAddress } from "../integrations/settings.ts";
import { InputError, messageOf } from "../lib/errors.ts";

export interface Connected extends Integration {
  name: string;
  /** The same integration, with requests that end with the signal. */
  until(signal: AbortSignal): Integration;
}

function connectOne(given: NamedIntegration, variables: Settings["variables"]): Connected {
  try {
    const settings = cloneDeepWith(given, (value) =>
      typeof value === "string" ? expand(value, variables) : undefined,
    );
    if (!isWebAddress(settings.url)) throw new Error("its url is not like https://example.com");
    return { ...connect(settings), name: settings.name, until: (signal) => connect(settings, signal) };
  } catch (error) {
    throw new InputError(`The integration ${given.name} cannot work: ${messageOf(error)}.`);
  }
}

/** The names of the on-call schedules that the config refers to. */
export function schedulesIn({ approvers, responders, escalation, services, alerts }: Config): string[] {
  const ids = [
    approvers,
    responders,
    ...(escalation.steps ?? []),
    ...Object.values(services).flatMap((service) => [service.owners, service.approvers ?? []]),
    ...alerts.rules.map(({ invite }) => invite),
  ];
  return [...new Set(ids.flat().filter(isSchedule).map(scheduleName))];
}

/** The one place where the integrations' settings are read. It makes no request. */
export function connectIntegrations({ config, variables }: Pick<Settings, "config" | "variables">): Connected[] {
  const all = config.integrations.map((settings) => connectOne(settings, variables));
  const pagers = all.filter(({ pager }) => pager).map(({ name }) => name);
  if (pagers.length > 1) throw new InputError(`Only one integration may page, and ${pagers.join(" and ")} both do.`);
  const [schedule] = schedulesIn(config);
  if (schedule !== undefined && pagers.length === 0) {
    throw new InputError(`The config names the schedule “${schedule}”, and no integration has on-call schedules.`);
  }
  const unknown = config.alerts.rules
    .flatMap((rule) => rule.integrations)
    .find((wanted) => !all.some(({ name }) => name === wanted));
  if (unknown)
    throw new InputError(`An alert rule names the integration “${unknown}”, and there is none of that name.`);
  return all;
}
