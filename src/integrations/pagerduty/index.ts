import { z } from "zod";
import { truncate } from "../../lib/text.ts";
import { ifMissing, jsonApi, Refused } from "../api.ts";
import { define, type Page, type Pager } from "../integration.ts";
import { name, secret, url } from "../settings.ts";
import { directoryOf, policyOf, type Service } from "./directory.ts";
import { incidentKeyOf } from "./page-key.ts";

const Incident = z.object({ id: z.string(), status: z.string(), html_url: z.string() });
type Incident = z.infer<typeof Incident>;
const Wrapped = z.object({ incident: Incident }).transform(({ incident }) => incident);

const Settings = z.strictObject({
  type: z.literal("pagerduty"),
  name,
  url: url.default("https://api.pagerduty.com"),
  token: secret.describe("A REST API key that may write."),
  from: z.string().describe("The email address of the PagerDuty user that Sitrep acts as. That user cannot be paged."),
  service: z.string().optional().describe("The PagerDuty service, by name or id, for incidents that match no other."),
  services: z
    .record(z.string(), z.string())
    .default({})
    .describe("By Sitrep's service, PagerDuty's name or id for it, where the two differ."),
  emails: z
    .record(z.string(), z.string())
    .default({})
    .describe("By Slack id, a person's email address in PagerDuty, where Slack has another."),
});

export const pagerduty = define({
  settings: Settings,

  connect(settings, signal) {
    const headers = {
      accept: "application/vnd.pagerduty+json;version=2",
      authorization: `Token token=${settings.token}`,
      from: settings.from,
    };
    const api = jsonApi(settings.url, headers, signal);
    const directory = directoryOf(api);
    const aliases = new Map(Object.entries(settings.services));
    const counterpartOf = (service: string): Promise<Service | undefined> =>
      directory.service(aliases.get(service) ?? service);

    async function serviceFor(service: string | undefined): Promise<Service> {
      const found =
        (service && (await counterpartOf(service))) ||
        (settings.service && (await directory.service(settings.service)));
      if (found) return found;
      const problem = service ? `PagerDuty has no service “${service}”` : "this incident names no service";
      throw new Refused(`${problem}, and the integration's \`service\` names none to use instead`);
    }

    async function pageWith(key: string): Promise<Incident | undefined> {
      const query = { incident_key: incidentKeyOf(key), date_range: "all" };
      return (await api("GET", "/incidents", z.object({ incidents: z.array(Incident) }), { query })).incidents[0];
    }

    async function create({ key, recipient, service, title, details }: Page): Promise<Incident> {
      const reference = { id: recipient.id, type: `${recipient.kind}_reference` };
      const incident = {
        type: "incident",
        title: truncate(title, 1024),
        service: { id: (await serviceFor(service)).id, type: "service_reference" },
        urgency: "high",
        incident_key: incidentKeyOf(key),
        body: { type: "incident_body", details },
        ...(recipient.kind === "user" ? { assignments: [{ assignee: reference }] } : { escalation_policy: reference }),
      };
      const created = await api("POST", "/incidents", Wrapped, { body: { incident } }).catch(async (error: unknown) => {
        // PagerDuty refuses a key that is in use, which is how it answers when an earlier try has only now arrived.
        return (error instanceof Refused && (await pageWith(key))) || Promise.reject(error);
      });
      if (created.status === "acknowledged" && recipient.email?.toLowerCase() === settings.from.toLowerCase()) {
        throw new Refused(`PagerDuty does not notify ${recipient.name}, the user that Sitrep acts as`);
      }
      return created;
    }

    const pager: Pager = {
      emails: settings.emails,
      onCallIn: directory.onCallIn,
      userWith: directory.userWith,

      async onCallFor(service) {
        const found = await counterpartOf(service);
        return found ? directory.onCallFor(found) : [];
      },

      async recipientsNamed(typed, service) {
        if (typed === undefined) return [policyOf(await serviceFor(service))];
        const named = await directory.named(typed);
        if (named) return named;
        const found = await counterpartOf(typed);
        if (!found) throw new Refused(`PagerDuty has no schedule, escalation policy, person or service “${typed}”`);
        return [policyOf(found)];
      },

      page: async (page) => ({ url: ((await pageWith(page.key)) ?? (await create(page))).html_url }),

      async setStatus(status, pageKeys, alerts) {
        const ids = alerts.flatMap(({ source, senderId }) => (source === "pagerduty" && senderId) || []);
        const lookups = [
          ...pageKeys.map((key) => () => pageWith(key)),
          ...ids.map((id) => () => api("GET", `/incidents/${encodeURIComponent(id)}`, Wrapped).catch(ifMissing)),
        ];
        let moved = 0;
        for (const lookUp of lookups) {
          const incident = await lookUp();
          if (!incident || incident.status === status || incident.status === "resolved") continue;
          const body = { incident: { type: "incident_reference", status } };
          await api("PUT", `/incidents/${encodeURIComponent(incident.id)}`, z.unknown(), { body }).catch(
            async (error: unknown) => {
              // Someone may have resolved it in between.
              if (!(error instanceof Refused) || (await lookUp())?.status !== "resolved") throw error;
            },
          );
          moved++;
        }
        return moved;
      },
    };

    return {
      pager,
      async check() {
        const user = await directory.userWith(settings.from);
        if (!user) throw new Error(`PagerDuty has no user ${settings.from}`);
        for (const service of [settings.service ?? [], ...aliases.values()].flat()) {
          if (!(await directory.service(service))) throw new Error(`PagerDuty has no service “${service}”`);
        }
        return `acts as ${user.name}`;
      },
    };
  },
});
