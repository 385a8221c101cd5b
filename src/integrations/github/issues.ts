import { z } from "zod";
import { oneLine, truncate } from "../../lib/text.ts";
import { ifMissing, Refused } from "../api.ts";
import type { Ticket, Tracker } from "../integration.ts";
import type { GitHub } from "./client.ts";

const Issue = z.object({ number: z.int(), html_url: z.string(), state: z.string(), body: z.string().nullish() });

const ticketOf = ({ number, html_url: url }: z.infer<typeof Issue>): Ticket => ({
  id: String(number),
  label: `#${number}`,
  url,
});

const markOf = (key: string): string => `<!-- ${key} -->`;

/** Only inside code does GitHub leave mentions, references and markup alone. */
function literally(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence} ${oneLine(text)} ${fence}`;
}

export const issuesOf = (github: GitHub, labels: string[], pollSeconds: number): Tracker => ({
  title: "GitHub",
  pollSeconds,
  lagMs: 15_000,

  // The list is up to date, where the search is not.
  async find(key, since) {
    for (let page = 1; ; page++) {
      const query = { state: "all", since: since.toISOString(), per_page: 100, page };
      const issues = await github("GET /repos/{owner}/{repo}/issues", z.array(Issue), query);
      const found = issues.find(({ body }) => body?.includes(markOf(key)));
      if (found || issues.length < query.per_page) return found && ticketOf(found);
    }
  },

  async create({ key, text, incidentTitle, channelUrl }) {
    const origin = `An action item from ${channelUrl ? `[the incident](${channelUrl})` : "the incident"}`;
    const body = [literally(text), `${origin} ${literally(incidentTitle)}`, markOf(key)].join("\n\n");
    const title = truncate(oneLine(text), 250);
    return ticketOf(await github("POST /repos/{owner}/{repo}/issues", Issue, { title, body, labels }));
  },

  async stateOf(id) {
    const issue = await github("GET /repos/{owner}/{repo}/issues/{id}", Issue, { id }).catch((error: unknown) =>
      error instanceof Refused ? undefined : ifMissing(error),
    );
    if (issue) return issue.state === "closed" ? "closed" : "open";
    // A token that has lost the repository gets the same answer, and this then throws.
    await github("GET /repos/{owner}/{repo}", z.unknown());
    return "gone";
  },
});
