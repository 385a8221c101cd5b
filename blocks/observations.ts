import { link } from "./mrkdwn.ts";
import { line, type Presenters, post } from "./post.ts";

/** A note has no message of its writer's, so Sitrep's takes the check mark, and is found again by this key. */
export const NOTE_KEY = "observation-";

export const observationPresenters: Presenters = {
  observation_recorded(event) {
    const shown = line(event, link(event.url, "view"));
    if (event.messageTs === undefined) return [post(NOTE_KEY + event.observationId, shown.message)];
    return [{ kind: "reaction", messageTs: event.messageTs, emoji: "eyes" }, shown];
  },
};
