import { link } from "./mrkdwn.ts";
import { line, type Presenters } from "./post.ts";

export const observationPresenters: Presenters = {
  observation_recorded: (event) => [
    event.messageTs !== undefined && { kind: "reaction", messageTs: event.messageTs, emoji: "eyes" },
    line(event, link(event.url, "view")),
  ],
};
