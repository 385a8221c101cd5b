import { z } from "zod";
import { instant, labels, missing, readSeverity, text, texts, word } from "../fields.ts";
import { type Adapter, fingerprint, type Report } from "../report.ts";

const PREFIXES = /^(?:\[(?:P\d|TEST|(?:Re-)?(?:Triggered|Warn|No Data|Recovered|Renotify)\b[^\]]{0,500})\] ?){1,5}/i;
const TRANSITION = /\[((?:Re-)?(?:Triggered|Warn|No Data|Recovered|Renotify))(?: on ([^\]]*))?/i;

function statusOf(transition: string | undefined, alertType: string | undefined): Report["status"] {
  if (transition) return /^recovered/i.test(transition) ? "resolved" : "firing";
  if (alertType === "success") return "resolved";
  return alertType === "info" ? "ignored" : "firing";
}

/** Reads the template in docs/alert-sources.md, and the stock one, whose title is all that tells the status. */
export const datadog: Adapter = z
  .object({
    id: text,
    title: text,
    event_title: text,
    body: text,
    alert_transition: text,
    alert_type: word,
    alert_cycle_key: text,
    alert_priority: text,
    severity: text,
    priority: text,
    monitor_id: text,
    alert_id: text,
    scopes: texts,
    alert_scope: texts,
    tags: labels,
    date: instant,
    url: text,
    link: text,
  })
  .transform((body, context) => {
    const whole = body.title ?? body.event_title;
    if (!whole) return missing(context, "title", "$EVENT_TITLE");
    const prefixes = PREFIXES.exec(whole)?.[0] ?? "";
    const title = whole.slice(prefixes.length).trim() || whole;
    const [, transition, titleScope = ""] = TRANSITION.exec(prefixes) ?? [];
    const scopes = [...body.scopes, ...body.alert_scope].sort();
    const tags = { ...labels.parse(titleScope.replace(/[{}]/g, "")), ...body.tags, ...labels.parse(scopes) };
    const monitor = body.monitor_id ?? body.alert_id;
    const priority = /P\d/i.exec(prefixes)?.[0];
    return [
      {
        status: statusOf(body.alert_transition ?? transition, body.alert_type),
        key: monitor ? fingerprint([monitor, scopes]) : (body.alert_cycle_key ?? fingerprint([title, titleScope])),
        episode: body.alert_cycle_key ?? body.id,
        title,
        severity: readSeverity(body.alert_priority, body.severity, priority, body.alert_type, body.priority),
        service: tags.service || undefined,
        description: body.body?.replaceAll("%%%", "").trim(),
        url: body.url ?? body.link,
        startedAt: body.date,
        labels: tags,
      },
    ];
  });
