import { z } from "zod";
import { instant, part, readSeverity, text } from "../fields.ts";
import { type Adapter, ignored, type Report, UNNAMED } from "../report.ts";

// The event's type decides: an update, such as a new priority, still shows the status "triggered".
const STATUSES = new Map<string, Report["status"]>([
  ["incident.triggered", "firing"],
  ["incident.reopened", "firing"],
  ["incident.resolved", "resolved"],
]);

export const pagerduty: Adapter = z
  .object({
    event: z.object({
      id: text,
      event_type: z.string(),
      occurred_at: instant,
      data: part({
        id: text,
        title: text,
        summary: text,
        urgency: text,
        priority: part({ summary: text }),
        service: part({ summary: text }),
        created_at: instant,
        html_url: text,
      }),
    }),
  })
  .transform(({ event: { id, event_type, occurred_at, data } }) => {
    const status = STATUSES.get(event_type);
    if (!status) return [ignored(data.title)];
    const title = data.title ?? data.summary ?? UNNAMED;
    const first = event_type === "incident.triggered";
    return [
      {
        status,
        key: data.id ?? title,
        episode: first ? "triggered" : `${event_type} ${id} ${occurred_at}`,
        title,
        severity: readSeverity(data.priority.summary, data.urgency),
        service: data.service.summary,
        url: data.html_url,
        startedAt: (first && data.created_at) || occurred_at,
        labels: {},
      },
    ];
  });
