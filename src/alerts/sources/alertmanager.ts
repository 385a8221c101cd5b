import { z } from "zod";
import { firstLabel, instant, labels, part, readStatus, servicesIn, text, word } from "../fields.ts";
import { type Adapter, fingerprint, type Report, UNNAMED } from "../report.ts";
import { readSeverity } from "../severities.ts";

const Item = z.object({
  status: word,
  labels,
  annotations: labels,
  startsAt: instant,
  fingerprint: text,
  generatorURL: text,
  // Grafana's additions.
  dashboardURL: text,
  panelURL: text,
  valueString: text,
});

const Group = z.object({
  status: word,
  groupKey: text,
  externalURL: text,
  truncatedAlerts: text,
  commonLabels: part({ alertname: text }),
  commonAnnotations: part({ summary: text }),
  alerts: z.array(Item.nullable()).nullable(),
});

/** Grafana's links can be relative. */
const absolute = (url: string | undefined, base = ""): string | undefined =>
  url && URL.parse(url, URL.parse(base)?.href)?.href;

function read(alert: z.infer<typeof Item>, group: z.infer<typeof Group>): Report {
  const label = (...names: string[]): string | undefined => firstLabel(alert.labels, ...names);
  const note = (...names: string[]): string | undefined => firstLabel(alert.annotations, ...names);
  const name = label("alertname") ?? group.commonLabels.alertname;
  const summary = note("summary", "title") ?? group.commonAnnotations.summary;
  const description = note("description", "message");
  const cutShort =
    Number(group.truncatedAlerts) > 0 && `The sender left out ${group.truncatedAlerts} more of this group.`;
  return {
    status: readStatus(alert.status ?? group.status ?? "firing"),
    key: alert.fingerprint ?? fingerprint(Object.entries(alert.labels).sort()),
    episode: alert.startsAt,
    group: group.groupKey,
    title: [...new Set([name, summary])].filter(Boolean).join(": ") || (description ?? UNNAMED),
    severity: readSeverity(label("severity"), label("priority"), label("level"), note("severity")),
    ...servicesIn(alert.labels, "service", "service_name", "app", "job"),
    description: [description, alert.valueString, cutShort].filter(Boolean).join("\n") || undefined,
    url: absolute(alert.generatorURL, group.externalURL) ?? group.externalURL,
    runbookUrl: note("runbook_url", "runbook"),
    dashboardUrl: alert.panelURL ?? alert.dashboardURL ?? note("dashboard_url", "dashboard"),
    startedAt: alert.startsAt,
    labels: alert.labels,
  };
}

export const alertmanager: Adapter = Group.transform((group) =>
  (group.alerts ?? []).flatMap((alert) => (alert ? [read(alert, group)] : [])),
);
