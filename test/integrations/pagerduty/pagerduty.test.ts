import { afterAll, expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { PAGERDUTY_TOKEN, RATE_LIMITED, startPagerDuty } from "../../support/services/pagerduty.ts";
import { useWorld } from "../../support/world.ts";

const user = (id, name, email = `${name}@example.com`) => ({ id, name, email });
const service = (id, name) => ({ id, name, escalation_policy: { id: `${id}POLICY` } });

const pagerduty = await startPagerDuty({
  users: [
    user("PSITREP", "sitrep"),
    user("PPRIMARY", "primary"),
    user("PBACKUP", "backup", "backup@corp.example.com"),
    user("PBYSTAND", "bystander"),
  ],
  services: [
    service("PSVC001", "checkout-eu"),
    service("PSVC002", "checkout-us"),
    service("PSVC003", "Checkout"),
    service("PSVC004", "Major incidents"),
  ],
  schedules: [
    { id: "PSCHED1", name: "Payments primary" },
    { id: "PSCHED2", name: "Managers" },
    { id: "PSCHED3", name: "Empty" },
  ],
  escalation_policies: [{ id: "PDBA001", name: "Databases" }],
  oncalls: [
    { user: "PBACKUP", schedule: "PSCHED2", policy: "PSVC003POLICY", level: 2 },
    { user: "PPRIMARY", schedule: "PSCHED1", policy: "PSVC003POLICY", level: 1 },
  ],
});
afterAll(pagerduty.close);

const world = useWorld({
  withModel: false,
  config: ({ approver, slack }) => {
    for (const name of ["primary", "backup", "stranger"])
      people[name] = slack.addMember(`U0${name.toUpperCase()}`, name);
    const login = { url: pagerduty.url, token: PAGERDUTY_TOKEN, from: "sitrep@example.com" };
    return {
      integrations: [
        { type: "pagerduty", ...login, service: "Major incidents", emails: { U0BACKUP: "backup@corp.example.com" } },
      ],
      approvers: [approver.id],
      services: { ledger: { owners: [{ schedule: "Managers" }], approvers: ["schedule:PSCHED1"] } },
      escalation: { afterMinutes: 0.005, steps: [{ schedule: "Payments primary" }] },
      alerts: { storm: { threshold: 10_000 }, rules: [{ match: { service: "vault" }, private: true }] },
    };
  },
});
const people = {};

const pagesOf = ({ id }) => pagerduty.incidents.filter(({ incident_key: key }) => key?.includes(`/${id}/`));
const calm = (alert) => world.open({ severity: "sev3", ...alert });
const joins = ({ channel }, { id }) => until(() => channel.members.has(id));

it("invites whoever is first on call for the service", async () => {
  const incident = await calm({ service: "checkout" });
  await incident.sees("On call for checkout: <@U0PRIMARY>");
  await joins(incident, people.primary);
  expect(incident.channel.members.has(people.backup.id)).toBe(false);
  expect(pagesOf(incident)).toEqual([]);
  await incident.type(world.approver, "abort a drill");
});

it("lets owners and approvers be a schedule, read at each decision", async () => {
  const incident = await calm({ service: "ledger" });
  await Promise.all([joins(incident, people.backup), joins(incident, people.primary)]);
  const NOT_APPROVER = /approver/i;
  expect(await incident.type(people.primary, "check uptime")).toBe("Running it.");
  expect(await incident.type(people.backup, "check uptime")).toMatch(NOT_APPROVER);

  const shift = pagerduty.account.oncalls[1];
  shift.user = "PBACKUP";
  expect(await incident.type(people.primary, "check uptime")).toMatch(NOT_APPROVER);
  shift.user = "PPRIMARY";
  pagerduty.fail("GET /oncalls", [500, {}]);
  expect(await incident.type(people.primary, "check uptime")).toMatch(
    /could not read who is on call.*nothing was changed/,
  );
});

it("pages a person once, through a rate limit and a lost reply, and resolves the page at the end", async () => {
  const incident = await calm({ title: "Cart down, token=abcd1234efgh5678" });
  pagerduty.fail("POST /incidents", RATE_LIMITED);
  pagerduty.fail("POST /incidents", "lose");
  await incident.type(world.approver, "page <@U0BYSTANDER|bystander> <@U0STRANGER|stranger>");
  await incident.sees(/Paged .*bystander.*Not paged:\* stranger has no account/s);
  await joins(incident, world.bystander);
  expect(pagesOf(incident)).toMatchObject([
    {
      status: "triggered",
      urgency: "high",
      service: { id: "PSVC004" },
      assignments: [{ assignee: { id: "PBYSTAND" } }],
    },
  ]);
  expect(JSON.stringify(pagesOf(incident))).not.toContain("abcd1234");
  expect(pagesOf(incident)[0].body.details).toContain(incident.channel.id);

  await incident.type(world.approver, "close --override it passed");
  await until(() => pagesOf(incident)[0].status === "resolved");
});

it("pages by a schedule's, a policy's or a service's whole name, and says whom it could not", async () => {
  const incident = await calm();
  for (const who of ["managers", "Databases", "checkout", "", "Payments", "Empty", "sitrep"]) {
    await incident.type(world.bystander, `page ${who}`);
  }
  await incident.sees("no schedule, escalation policy, person or service “Payments”");
  await incident.sees("nobody is on call");
  await incident.sees("does not notify sitrep");
  const targets = pagesOf(incident).map((page) => (page.escalation_policy ?? page.assignments[0].assignee).id);
  expect(targets).toEqual(["PBACKUP", "PDBA001", "PSVC003POLICY", "PSVC004POLICY", "PSITREP"]);
});

it("pages on escalation, acknowledges when the lead is taken, and takes no echo for an alert", async () => {
  const incident = await world.open({ severity: "sev1" });
  await incident.sees(/Paged .*primary/);
  const [page] = pagesOf(incident);
  const echo = await world.post("/alerts/pagerduty", pagerduty.webhookFor(page, "triggered"));
  expect(echo.body.alerts).toMatchObject([{ status: "ignored", incidentId: null }]);

  await incident.type(people.primary, "lead");
  await until(() => page.status === "acknowledged");
  await incident.type(people.primary, "page Managers");
  await incident.sees(/Paged .*backup/);
  expect(pagesOf(incident).map(({ status }) => status)).toEqual(["acknowledged", "triggered"]);
});

async function openFromPagerDuty(name) {
  const alert = pagerduty.add({ title: `${name} is slow`, urgency: "low", service: { summary: name } });
  const { body } = await world.post("/alerts/pagerduty", pagerduty.webhookFor(alert, "triggered"));
  return { alert, incident: await world.incident(body.alerts[0].incidentId) };
}

it("acknowledges and resolves the PagerDuty incident that raised the alert", async () => {
  const { alert, incident } = await openFromPagerDuty("search");
  await incident.type(world.approver, "lead");
  await until(() => alert.status === "acknowledged");
  await incident.type(world.approver, "close --override it passed");
  await until(() => alert.status === "resolved");

  for (const type of ["acknowledged", "resolved"])
    await world.post("/alerts/pagerduty", pagerduty.webhookFor(alert, type));
  await incident.sees("Marked 1 page resolved");
  expect((await incident.state()).status).toBe("resolved");
  expect(pagerduty.calls.filter(({ line }) => line === `PUT /incidents/${alert.id}`)).toHaveLength(2);
});

it("leaves a merged incident's alert open until the other incident ends", async () => {
  const [{ alert, incident }, target] = await Promise.all([openFromPagerDuty("feed"), calm()]);
  await incident.type(world.approver, "page Managers");
  await incident.sees("Paged");
  await incident.type(world.approver, `merge ${target.id}`);
  await incident.sees("Marked 1 page resolved");
  expect(alert.status).toBe("triggered");
  await target.type(world.approver, "abort a drill");
  await until(() => alert.status === "resolved");
});

it("says at once that a page has not gone out, and drops it when the incident ends", async () => {
  const incident = await calm();
  const mend = pagerduty.fail("POST /incidents", [401], { times: Infinity });
  await incident.type(world.approver, "page Managers");
  await incident.sees(/pagerduty failed.*a page has not gone out.*401/s);
  await incident.type(world.approver, "abort a drill");
  await until(async () => (await incident.events("integration_recovered")).length > 0);
  mend();
  expect(pagesOf(incident)).toEqual([]);
});

it("says an outage once, whatever it stops, and warns whoever asks for more", async () => {
  const mend = pagerduty.fail("GET /services", [503, {}], { times: Infinity });
  const incident = await calm({ service: "checkout" });
  const notice = await incident.sees("has not been invited");
  expect(await incident.type(world.approver, "page")).toMatch(/pagerduty is failing.*503/);
  expect(await incident.sees("a page has not gone out")).toBe(notice);
  mend();
  expect(await incident.sees("failed earlier")).toBe(notice);
  expect(pagesOf(incident)).toHaveLength(1);
  await joins(incident, people.primary);
});

it("does not page from a private incident", async () => {
  const incident = await calm({ service: "vault" });
  expect(await incident.type(world.approver, "page Managers")).toMatch(
    /private, and no alert rule lets it reach pagerduty/,
  );
  expect(pagerduty.calls.filter(({ query }) => `${query}`.includes("vault"))).toEqual([]);
});
