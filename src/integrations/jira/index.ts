import { z } from "zod";
import { oneLine, truncate } from "../../lib/text.ts";
import { ifMissing, jsonApi } from "../api.ts";
import { define, type NewTicket, type Ticket } from "../integration.ts";
import { name, pollSeconds, secret, url } from "../settings.ts";

const Issue = z.object({ id: z.string(), key: z.string() });
const Progress = z.object({
  fields: z.object({ status: z.object({ statusCategory: z.object({ key: z.string() }) }) }),
});
const Project = z.object({ name: z.string(), issueTypes: z.array(z.object({ name: z.string() })).optional() });

/** In Atlassian's document format a text node is never read as markup. */
function descriptionOf({ text, incidentTitle, channelUrl: href }: NewTicket): object {
  const link = { type: "text", text: incidentTitle, marks: href ? [{ type: "link", attrs: { href } }] : undefined };
  const paragraphs = [[{ type: "text", text }], [{ type: "text", text: "An action item from the incident " }, link]];
  return { type: "doc", version: 1, content: paragraphs.map((content) => ({ type: "paragraph", content })) };
}

export const jira = define({
  settings: z.strictObject({
    type: z.literal("jira"),
    name,
    url: url.describe("The Jira Cloud site."),
    email: z.string().describe("The address of the account that the token belongs to."),
    token: secret.describe("An API token."),
    project: z
      .string()
      .regex(/^[A-Z][A-Z\d_]+$/, "must be a project's key, like OPS")
      .describe("The project's key."),
    issueType: z.string().default("Task").describe("The type of each issue."),
    pollSeconds,
  }),

  connect(settings, signal) {
    const { project, issueType } = settings;
    const site = settings.url.replace(/\/+$/, "");
    const authorization = `Basic ${Buffer.from(`${settings.email}:${settings.token}`).toString("base64")}`;
    const api = jsonApi(`${site}/rest/api/3`, { authorization }, signal);
    const ticketOf = ({ id, key }: z.infer<typeof Issue>): Ticket => ({ id, label: key, url: `${site}/browse/${key}` });
    const readProject = (): Promise<z.infer<typeof Project>> => api("GET", `/project/${project}`, Project);

    return {
      async check() {
        const { name: title, issueTypes } = await readProject();
        const types = issueTypes?.map((type) => type.name);
        if (types?.includes(issueType) === false) {
          throw new Error(`${project} has no issue type “${issueType}”, only ${types.join(", ")}`);
        }
        return `the project ${title}`;
      },
      tracker: {
        title: "Jira",
        pollSeconds: settings.pollSeconds,
        // Jira's search runs behind its writes, by seconds or sometimes minutes.
        lagMs: 180_000,

        async find(key) {
          const query = { jql: `project = "${project}" AND labels = "${key}"`, fields: "key" };
          const [found] = (await api("GET", "/search/jql", z.object({ issues: z.array(Issue) }), { query })).issues;
          return found && ticketOf(found);
        },

        async create(ticket) {
          const fields = {
            project: { key: project },
            issuetype: { name: issueType },
            summary: truncate(oneLine(ticket.text), 250),
            description: descriptionOf(ticket),
            labels: [ticket.key],
          };
          return ticketOf(await api("POST", "/issue", Issue, { body: { fields } }));
        },

        async stateOf(id) {
          const query = { fields: "status" };
          const issue = await api("GET", `/issue/${encodeURIComponent(id)}`, Progress, { query }).catch(ifMissing);
          if (issue) return issue.fields.status.statusCategory.key === "done" ? "closed" : "open";
          // A token that has expired gets the same answer, and this then throws.
          await readProject();
          return "gone";
        },
      },
    };
  },
});
