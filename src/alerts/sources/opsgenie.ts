import { z } from "zod";
import { instant, labels, mergeLabels, part, servicesIn, text } from "../fields.ts";
import { type Adapter, ignored, UNNAMED } from "../report.ts";
import { readSeverity } from "../severities.ts";

export const opsgenie: Adapter = z
  .object({
    action: z.string().trim().toLowerCase(),
    alert: part({
      alertId: text,
      message: text,
      description: text,
      priority: text,
      entity: text,
      tags: labels,
      details: labels,
      createdAt: instant,
    }),
  })
  .transform(({ action, alert }) => {
    if (action !== "create" && action !== "close") return [ignored(alert.message)];
    const title = alert.message ?? alert.description ?? UNNAMED;
    const tags = mergeLabels([alert.tags, alert.details]);
    const { service = alert.entity, otherServices } = servicesIn(tags, "service");
    return [
      {
        status: action === "create" ? "firing" : "resolved",
        key: alert.alertId ?? title,
        episode: alert.alertId,
        title,
        severity: readSeverity(alert.priority),
        service,
        otherServices,
        description: alert.description,
        startedAt: alert.createdAt,
        labels: tags,
      },
    ];
  });
