import { z } from "zod";
import { instant, labels, part, readSeverity, readStatus, text, word } from "../fields.ts";
import { type Adapter, fingerprint, UNNAMED } from "../report.ts";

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

export const alertmanager: Adapter = z
  .object({
    status: word,
    groupKey: text,
    externalURL: text,
    commonLabels: part({ alertname: text }),
    commonAnnotations: part({ summary: text }),
    alerts: z.array(Item.nullable()),
  })
  .transform((body) =>
    body.alerts
      .filter((alert) => alert !== null)
      .map(({ labels: tags, annotations: notes, startsAt, ...alert }) => {
        const summary = notes.summary || body.commonAnnotations.summary;
        const link = alert.generatorURL && URL.parse(alert.generatorURL, URL.parse(body.externalURL ?? "")?.href);
        return {
          status: readStatus(alert.status ?? body.status ?? "firing"),
          key: alert.fingerprint ?? fingerprint(Object.entries(tags).sort()),
          episode: startsAt,
          group: body.groupKey,
          title:
            [...new Set([tags.alertname ?? body.commonLabels.alertname, summary])].filter(Boolean).join(": ") ||
            UNNAMED,
          severity: readSeverity(tags.severity, tags.priority, notes.severity),
          service: tags.service || tags.service_name || tags.app || tags.job || undefined,
          description: [notes.description || notes.message, alert.valueString].filter(Boolean).join("\n") || undefined,
          url: link ? link.href : body.externalURL,
          runbookUrl: notes.runbook_url || notes.runbook,
          dashboardUrl: alert.panelURL ?? alert.dashboardURL ?? (notes.dashboard_url || notes.dashboard),
          startedAt: startsAt,
          labels: tags,
        };
      }),
  );
