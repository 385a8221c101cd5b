import { expect, it, onTestFinished } from "vitest";
import { jira } from "../../../src/integrations/jira/index.ts";
import { JIRA_LOGIN, startJira } from "../../support/services/jira.ts";

const ITEM = { key: "sitrep-1", text: "Add an alert", incidentTitle: "Cart is down" };

async function connect() {
  const site = await startJira();
  onTestFinished(site.close);
  const { tracker } = jira.connect(jira.settings.parse({ type: "jira", url: site.url, ...JIRA_LOGIN, project: "OPS" }));
  return { site, tracker };
}

it("files an item too long for a summary, with all of its text in the description", async () => {
  const { site, tracker } = await connect();
  const text = `Add an alert\non ${"the pool and ".repeat(30)}the queue`;
  await tracker.create({ ...ITEM, text });
  const [{ fields }] = site.issues;
  expect(fields.summary).toMatch(/^Add an alert on the pool.*…$/);
  expect(fields.description.content[0].content).toEqual([{ type: "text", text }]);
});

it("calls a missing issue gone only while the project can still be read", async () => {
  const { site, tracker } = await connect();
  const { id } = await tracker.create(ITEM);
  expect(await tracker.stateOf(id)).toBe("open");
  site.issues.pop();
  expect(await tracker.stateOf(id)).toBe("gone");
  site.fail("GET /rest/api/3/project/OPS", [404, {}]);
  await expect(tracker.stateOf(id)).rejects.toThrow("it answered 404");
});
