import { mapValues } from "es-toolkit";
import type { AlertSettings } from "../config/sections/alerts.ts";
import { Alert } from "../incident/alerts/events.ts";
import type { Redact } from "../incident/ports.ts";
import { oneLine, truncate } from "../lib/text.ts";
import { storable } from "../redaction/event-fields.ts";
import { fingerprint, type Location, type Report, UNNAMED } from "./report.ts";
import { audienceOf, type Privacy, type Route, route } from "./routing.ts";

/** The names under which an alert finds its incident. */
export interface LinkNames {
  alert: string;
  episode?: string;
  /** For a private alert: where it last went with the same guests. */
  invitees?: string;
  /** Where and for whom it last fired in private. */
  private?: string;
  group?: string;
  service?: string;
  /** The service in one namespace and cluster. */
  workload?: string;
  storm?: string;
}

/** A report, routed and ready to place. */
export interface RoutedAlert {
  status: Report["status"];
  critical?: boolean;
  alert: Alert;
  location?: Location;
  route: Route;
  names: LinkNames;
}

export const serviceLink = (audience: string, service: string): string =>
  `service ${fingerprint([audience, service.toLowerCase()])}`;

/** The links of a service's workloads all begin with this, and go on in hexadecimal. */
export const workloadsOf = (serviceLinkName: string): string => `workload of ${serviceLinkName}`;

const inviteesLink = (audience: string, key: string): string => `guests ${fingerprint([key, audience])}`;

const LONGEST = { title: 300, service: 100, name: 253, description: 10_000, labelName: 100, label: 1000, url: 2000 };
const MOST_LABELS = 100;

/** A link that is cut leads nowhere. */
const ifUsable = (url: string | undefined): string | undefined => (url && url.length <= LONGEST.url ? url : undefined);

function storedForm(source: string, report: Report, redact: Redact): Alert {
  // Redacted first: a cut could leave half a secret that no pattern knows. What fits is redacted by the store.
  const shorten = (text: string, limit: number): string => truncate(storable(redact(text)), limit);
  const bound = (text: string, limit: number): string => (text.length > limit ? shorten(text, limit) : text);
  const { title, service, description, workload } = report;
  const labels = Object.entries(report.labels)
    .slice(0, MOST_LABELS)
    .map(([name, value]) => [bound(name, LONGEST.labelName), bound([value].flat().join(", "), LONGEST.label)]);
  return Alert.parse({
    source,
    ...report,
    key: fingerprint([source, report.key]),
    // The store takes an id for one of its own making, and does not redact it.
    senderId: report.senderId && shorten(report.senderId, LONGEST.label),
    title: oneLine(shorten(title, LONGEST.title)) || UNNAMED,
    service: service && oneLine(shorten(service, LONGEST.service)),
    workload: workload && mapValues(workload, (name) => name && bound(name, LONGEST.name)),
    description: description && bound(description, LONGEST.description),
    url: ifUsable(report.url),
    runbookUrl: ifUsable(report.runbookUrl),
    dashboardUrl: ifUsable(report.dashboardUrl),
    labels: Object.fromEntries(labels),
  });
}

export function routeAlert(source: string, report: Report, settings: AlertSettings, redact: Redact): RoutedAlert {
  const alert = storedForm(source, report, redact);
  const { key } = alert;
  // Rules see what was sent, so that nothing that is cut or redacted can take an alert past a private one.
  const routed = route({ source, ...report }, settings);
  const { audience } = routed;
  const service = alert.service && serviceLink(audience, alert.service);
  const location =
    report.location && mapValues(report.location, (name) => name && truncate(storable(redact(name)), LONGEST.name));
  return {
    status: report.status,
    critical: report.critical,
    alert,
    location,
    route: routed,
    names: {
      alert: `alert ${key}`,
      episode: report.episode && `episode ${fingerprint([key, report.episode])}`,
      invitees: routed.private ? inviteesLink(audience, key) : undefined,
      private: settings.rules.some((rule) => rule.private) ? `private ${key}` : undefined,
      group: report.group && `group ${fingerprint([audience, source, report.group])}`,
      service,
      workload: service && location && workloadsOf(service) + fingerprint(location),
      storm: `storm ${audience}`,
    },
  };
}

/** The same alert, for these invitees alone. It loses the links that it shared with public alerts. */
export function inPrivate(routed: RoutedAlert, privacy: Privacy): RoutedAlert {
  const { alert, names } = routed;
  const audience = audienceOf(privacy.invite);
  return {
    ...routed,
    route: { ...routed.route, ...privacy, private: true, audience },
    names: {
      alert: names.alert,
      episode: names.episode,
      private: names.private,
      invitees: inviteesLink(audience, alert.key),
    },
  };
}
