import { afterAll, expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { GITHUB_TOKEN, rateLimited, startGitHub } from "../../support/services/github.ts";
import { JIRA_LOGIN, RATE_LIMITED, startJira } from "../../support/services/jira.ts";
import { labelsOn, textOf, useWorld } from "../../support/world.ts";

const [github, jira] = await Promise.all([startGitHub(), startJira()]);
afterAll(() => [github, jira].map(({ close }) => close()));

const world = useWorld({
  withModel: false,
  config: {
    integrations: [
      { type: "github", url: github.url, token: GITHUB_TOKEN, repository: "acme/ops", pollSeconds: 0.2 },
      { type: "jira", url: jira.url, ...JIRA_LOGIN, project: "OPS", pollSeconds: 0.2 },
    ],
  },
});

async function closed(title) {
  const incident = await world.open({ title });
  await incident.type(world.approver, "close --override it passed");
  const item = await until(() => incident.channel.messages.find((one) => labelsOn(one).includes("Create Jira issue")));
  return { incident, item };
}

it("files a GitHub issue once, whatever is lost or clicked twice, and ticks the item off when it closes", async () => {
  const { incident, item } = await closed("Ask @acme/everyone about `x` and #1");
  const before = github.issues.length;
  github.fail("POST /repos/acme/ops/issues", "lose");
  // Others file a page of issues before Sitrep can look.
  const when = () => Array.from({ length: 120 }, () => github.addIssue({ title: "Other", body: null }));
  github.fail("GET /repos/acme/ops/issues", rateLimited(), { when });
  const stale = structuredClone(item);
  await incident.click(world.bystander, item, "Create GitHub issue");
  expect(await incident.click(world.approver, stale, "Create Jira issue")).toMatch(/already/);

  await until(() => textOf(item).includes(`issues/${before + 1}|#${before + 1}`));
  const [issue, ...twins] = github.issues.slice(before).filter(({ title }) => title !== "Other");
  expect(twins).toEqual([]);
  expect(issue.body).toContain("`` Ask @acme/everyone about `x` and #1 ``");
  expect(labelsOn(item).join()).not.toContain("Create");

  issue.state = "closed";
  await until(() => textOf(item).includes("Done:"));
  await incident.click(world.approver, item, "Not done");
  await until(() => !textOf(item).includes("Done:"));
});

it("files a Jira issue once, though its search runs behind", async () => {
  const { incident, item } = await closed("{color:red}[~admin] is slow");
  jira.fail("POST /rest/api/3/issue", RATE_LIMITED);
  jira.fail("POST /rest/api/3/issue", "lose");
  await incident.click(world.bystander, item, "Create Jira issue");
  await until(() => textOf(item).includes("/browse/OPS-1|OPS-1"));
  expect(jira.issues).toHaveLength(1);
  const { fields } = jira.issues[0];
  expect(fields.description.content[1].content[1]).toMatchObject({ type: "text", text: "{color:red}[~admin] is slow" });

  fields.status.statusCategory.key = "done";
  await until(() => textOf(item).includes("Done:"));
});

it("offers the buttons again after a refusal, and after the issue is deleted", async () => {
  const { incident, item } = await closed("Refused");
  jira.fail("POST /rest/api/3/issue", [400, { errors: { components: "Components is required." } }]);
  await incident.click(world.bystander, item, "Create Jira issue");
  await incident.sees("Components is required");
  await until(() => labelsOn(item).includes("Create GitHub issue"));
  await incident.click(world.bystander, item, "Create GitHub issue");
  await until(() => textOf(item).includes("Issue:"));
  github.issues.at(-1).deleted = true;
  await until(() => labelsOn(item).includes("Create GitHub issue"));
  expect(textOf(item)).not.toContain("Done:");
});

it("opens one pull request with the postmortem's files, and only after approval", async () => {
  const { incident } = await closed("Published");
  await incident.click(world.bystander, await incident.sees("Postmortem: Published"), "Propose a pull request");
  const card = await incident.sees("to acme/ops* as a pull request");
  expect(await incident.click(world.bystander, card, "Approve")).toMatch(/Only an approver/);
  expect(await incident.type(world.bystander, "publish")).toMatch(/already proposed/);
  expect([...github.branches.keys()]).toEqual(["trunk"]);

  const path = `postmortems/${incident.id}/postmortem.md`;
  github.fail(`PUT /repos/acme/ops/contents/${path}`, "lose");
  github.fail("POST /repos/acme/ops/pulls", "lose");
  await incident.click(world.approver, card, "Approve");
  await until(() => textOf(card).includes("pull/1000"));
  expect(github.pulls).toMatchObject([{ base: "trunk" }]);
  const files = github.branches.get(github.pulls[0].head);
  expect(String(files.get(path))).toBe(String(await incident.file(/postmortem\.md/)));
  expect(github.branches.get("trunk").size).toBe(0);
});

it("takes no approval for a version that a newer one has replaced", async () => {
  const { incident } = await closed("Replaced");
  await incident.type(world.bystander, "publish");
  const stale = structuredClone(await incident.sees("as a pull request"));
  await incident.type(world.bystander, "postmortem");
  await incident.sees("A newer postmortem has taken its place");
  expect(await incident.click(world.approver, stale, "Approve")).toMatch(/newer postmortem/);
});
