import type { Alert } from "../src/incident/alerts/events.ts";
import type { IncidentEvent } from "../src/incident/events.ts";
import { count } from "../src/incident/text.ts";
import { context, type Message, message, say, section } from "./kit.ts";
import { fit, join, link, md } from "./mrkdwn.ts";
import { detail, line, type Post, type Presenters } from "./post.ts";

const unlessQuiet = (event: IncidentEvent & { quiet?: boolean }): Post[] => (event.quiet ? [] : [line(event)]);

export const alertPresenters: Presenters = {
  alert_fired(event, { alerts: [first] }) {
    if (event.quiet) return [];
    const { key, title, description, labels, url } = event.alert;
    // Only the first alert gets a thread, since each one costs a call to Slack.
    if (key !== first?.key)
      return [line(event, join([description && fit(description, 300), link(url, "open")], " · "))];
    const pairs = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
    const blocks = [Boolean(description) && section(description ?? ""), pairs.length > 0 && context(pairs.join("  "))];
    return [line(event, link(url, "open")), blocks.some(Boolean) && detail(event, message(title, blocks))];
  },
  alert_resolved: unlessQuiet,
  alert_worsened: unlessQuiet,
  alert_split: unlessQuiet,
};

const SHOWN_ALERTS = 30;

export function splitChoices(alerts: readonly Alert[]): Message {
  if (alerts.length === 0) return say("No alert is firing here.");
  const heading = "Name a service, or words of a title: `/incident split checkout`.";
  const hidden = alerts.length - SHOWN_ALERTS;
  return message(heading, [
    section(heading),
    ...alerts
      .slice(-SHOWN_ALERTS)
      .map(({ severity, service = "no service", title }) =>
        context(md`${severity} · ${fit(service, 60)} · ${fit(title, 150)}`),
      ),
    hidden > 0 && context(`…and ${count(hidden, "earlier alert")}`),
  ]);
}
