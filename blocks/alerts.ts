import type { Alert } from "../src/incident/alerts/events.ts";
import type { IncidentEvent } from "../src/incident/events.ts";
import { pluralize } from "../src/lib/text.ts";
import { context, type Maybe, type Message, message, present, say, section } from "./kit.ts";
import { fit, join, link, md, type Text } from "./mrkdwn.ts";
import { detail, line, type Post, type Presenters } from "./post.ts";

const unlessQuiet = (event: IncidentEvent & { quiet?: boolean }): Post[] => (event.quiet ? [] : [line(event)]);

const asPairs = (labels: [string, string][]): string =>
  labels.map(([name, value]) => (value ? `${name}=${value}` : name)).join("  ");

/** What tells a later alert from the first, since a group's alerts often share their title. */
function difference({ service, title, labels }: Alert, first: Alert | undefined): Maybe<Text> {
  if (service !== first?.service) return service;
  const own = Object.entries(labels).filter(([name, value]) => first?.labels[name] !== value);
  return title === first?.title && fit(asPairs(own), 150);
}

export const alertPresenters: Presenters = {
  alert_fired(event, { alerts: [first] }) {
    if (event.quiet) return [];
    const { key, title, description, labels, url } = event.alert;
    // Only the first alert gets a thread, since each one costs a call to Slack.
    if (key !== first?.key) {
      const parts = [difference(event.alert, first), description && fit(description, 300), link(url, "open")];
      return [line(event, join(parts, " · "))];
    }
    const pairs = asPairs(Object.entries(labels));
    const blocks = present([description ? section(description) : undefined, pairs !== "" && context(pairs)]);
    return [line(event, link(url, "open")), blocks.length > 0 && detail(event, message(title, blocks))];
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
    hidden > 0 && context(`…and ${pluralize(hidden, "earlier alert")}`),
  ]);
}
