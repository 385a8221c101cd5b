import type { AlertSettings, Rule } from "../config/sections/alerts.ts";
import type { Alert } from "../incident/alerts/events.ts";
import { isMoreSevere } from "../incident/lifecycle/severity.ts";

export interface Route {
  ignore: boolean;
  mayOpen: boolean;
  private: boolean;
  invite: string[];
  /** Alerts share an incident only with those meant for the same eyes. */
  audience: string;
}

export const PUBLIC = "public";

/** Not a regular expression, so that no label can make it slow. */
function fitsPattern(pattern: string, value: string): boolean {
  const [head = "", ...middle] = pattern.split("*");
  const tail = middle.pop();
  if (tail === undefined) return value === head;
  if (!value.startsWith(head)) return false;
  let position = head.length;
  for (const piece of middle) {
    const found = value.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return value.slice(position).endsWith(tail);
}

const fitsAny = (patterns: string[] | undefined, value: unknown): boolean =>
  !patterns ||
  (typeof value === "string" && patterns.some((pattern) => fitsPattern(pattern.toLowerCase(), value.toLowerCase())));

const fits = ({ source, service, severity, labels = {} }: Rule["match"], alert: Alert): boolean =>
  fitsAny(source, alert.source) &&
  fitsAny(service, alert.service) &&
  fitsAny(severity, alert.severity) &&
  Object.entries(labels).every(([name, patterns]) => fitsAny(patterns, alert.labels[name]));

export function route(alert: Alert, settings: Pick<AlertSettings, "rules" | "minSeverity">): Route {
  const rules = settings.rules.filter(({ match }) => fits(match, alert));
  const first = <Key extends keyof Rule>(key: Key): Rule[Key] | undefined =>
    rules.find((rule) => rule[key] !== undefined)?.[key];
  const isPrivate = first("private") ?? false;
  // A broad rule's guests must not be let into a private channel.
  const hosts = isPrivate ? rules.filter((rule) => rule.private) : rules;
  const invite = [...new Set(hosts.flatMap((rule) => rule.invite))].sort();
  return {
    ignore: first("ignore") ?? false,
    mayOpen: !isMoreSevere(first("minSeverity") ?? settings.minSeverity, alert.severity),
    private: isPrivate,
    invite,
    audience: isPrivate ? `private ${invite}` : PUBLIC,
  };
}
