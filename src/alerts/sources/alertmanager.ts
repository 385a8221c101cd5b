import { z } from "zod";
import { type Adapter, fingerprint, readSeverity } from "../report.ts";

const Labels = z.record(z.string(), z.string()).default({});

export const alertmanager: Adapter = z
  .object({
    groupKey: z.coerce.string().optional(),
    alerts: z.array(
      z.object({
        status: z.enum(["firing", "resolved"]),
        labels: Labels,
        annotations: Labels,
        startsAt: z.coerce.date().optional(),
        generatorURL: z.string().optional(),
        fingerprint: z.string().optional(),
      }),
    ),
  })
  .transform(({ groupKey, alerts }) =>
    alerts.map(({ status, labels, annotations, startsAt, ...alert }) => ({
      status,
      key: alert.fingerprint ?? fingerprint(Object.entries(labels).sort()),
      episode: startsAt?.toISOString(),
      group: groupKey,
      title: [labels.alertname, annotations.summary].filter(Boolean).join(": ") || "Unnamed alert",
      severity: readSeverity(labels.severity),
      service: labels.service ?? labels.job,
      description: annotations.description,
      url: alert.generatorURL || undefined,
      startedAt: startsAt?.toISOString(),
      labels,
    })),
  );
