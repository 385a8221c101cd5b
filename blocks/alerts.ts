import { context, message, section } from "./kit.ts";
import { link } from "./mrkdwn.ts";
import { detail, line, type Presenters } from "./post.ts";

export const alertPresenters: Presenters = {
  alert_fired(event) {
    const { title, description, labels, url } = event.alert;
    const pairs = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
    const blocks = [Boolean(description) && section(description ?? ""), pairs.length > 0 && context(pairs.join("  "))];
    return [line(event, link(url, "open")), blocks.some(Boolean) && detail(event, message(title, blocks))];
  },
};
