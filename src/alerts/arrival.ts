import type { AlertSettings } from "../config/sections/alerts.ts";
import { Alert } from "../incident/alerts/events.ts";
import type { Redact } from "../incident/ports.ts";
import { cut, oneLine } from "../incident/text.ts";
import { storable } from "../redaction/prose.ts";
import { fingerprint, type Report, UNNAMED } from "./report.ts";
import { type Route, route } from "./routing.ts";

/** The names under which an alert finds its incident. */
export interface LinkNames {
  alert: string;
  episode?: string;
  group?: string;
  service?: string;
  storm: string;
}

/** A report, routed and ready to place. */
export interface Arrival {
  status: Report["status"];
  alert: Alert;
  route: Route;
  names: LinkNames;
}

export const serviceLink = (audience: string, service: string): string =>
  `service ${fingerprint([audience, service.toLowerCase()])}`;

const LONGEST = { title: 300, service: 100, description: 10_000 };

export function arrivalOf(source: string, report: Report, settings: AlertSettings, redact: Redact): Arrival {
  // Redacted first: a cut could leave half a secret that no pattern knows.
  const shorten = (text: string, limit: number): string => cut(storable(redact(text)), limit);
  const key = fingerprint([source, report.key]);
  const { description, service } = report;
  const alert = Alert.parse({
    ...report,
    source,
    key,
    title: oneLine(shorten(report.title, LONGEST.title)) || UNNAMED,
    service: service && oneLine(shorten(service, LONGEST.service)),
    description:
      description && description.length > LONGEST.description ? shorten(description, LONGEST.description) : description,
  });
  const routed = route({ ...alert, service }, settings);
  const { audience } = routed;
  return {
    status: report.status,
    alert,
    route: routed,
    names: {
      alert: `alert ${key}`,
      episode: report.episode && `episode ${fingerprint([key, report.episode])}`,
      group: report.group && `group ${fingerprint([audience, source, report.group])}`,
      service: alert.service && serviceLink(audience, alert.service),
      storm: `storm ${audience}`,
    },
  };
}
