import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { textOf, useWorld } from "../../support/world.ts";

const restart = {
  description: "Restart {{service}}",
  command: "touch {{service}}.restarted",
  inverse: { description: "Nothing to undo" },
  precondition: { command: "true" },
  postcondition: { command: "true" },
};
const hold = { ...restart, command: "touch holding; until test -e released; do sleep 0.05; done" };
const world = useWorld({
  withModel: false,
  config: {
    escalation: { afterMinutes: 0.001 },
    serviceDefaults: [{ services: ["*"], actions: { restart } }],
    services: { checkout: {}, payments: { approvers: ["U0PAY1", "U0PAY2"], approvalsNeeded: 2, actions: { hold } } },
  },
});
const has = (name) => existsSync(join(world.dir, name));
let owners;
beforeAll(() => {
  owners = ["U0PAY1", "U0PAY2"].map((id) => world.slack.addMember(id, id.toLowerCase()));
});

async function ask(service, words) {
  const incident = await world.open({ service });
  await incident.type(world.bystander, words);
  const card = await incident.sees(/Approval needed/);
  const approve = async (...members) => {
    const answers = [];
    for (const member of members) answers.push(await incident.click(member, card, "Approve"));
    return answers;
  };
  return { incident, card, approve };
}

it("escalates to the service's approvers when no steps are set, or else to the overall ones", async () => {
  const calledFor = async (service) => {
    const incident = await world.open({ service, severity: "sev1" });
    const { people } = await until(async () => (await incident.events("escalated"))[0]);
    // Later alerts for the service would join it.
    await incident.type(world.approver, "abort a drill");
    return people.map(({ id }) => id);
  };
  expect(await calledFor("payments")).toEqual(["U0PAY1", "U0PAY2"]);
  expect(await calledFor("mail")).toEqual([world.approver.id]);
});

it("holds a free-form command, and its undo, to the stricter service's approvers and lock", async () => {
  const holder = await ask("payments", "action hold");
  await holder.approve(...owners);
  await until(() => has("holding"));

  const { incident, card, approve } = await ask("checkout", "run touch sneaked --undo rm sneaked");
  expect(textOf(card)).toContain("payments: 2 approvals from <@U0PAY1>, <@U0PAY2>");
  expect(await approve(world.approver, owners[0])).toEqual(Array(2).fill(expect.stringContaining("approver too")));
  expect((await incident.state()).actions).toMatchObject([{ status: "proposed" }]);
  await approve(owners[1]);
  await until(() => textOf(card).includes("payments is locked"));
  expect(has("sneaked")).toBe(false);
  writeFileSync(join(world.dir, "released"), "");
  await until(() => textOf(card).includes("It succeeded"));

  await incident.type(world.approver, "rollback A1");
  expect(textOf(await incident.sees("Approval needed for a2"))).toContain("payments: 2 approvals");
});

it("takes the service that a command names, and asks only its approvers", async () => {
  const { card, approve } = await ask("search", "run --service Payments touch named --undo true");
  expect(textOf(card)).toContain("for a1 · payments");
  expect(await approve(world.approver)).toEqual([expect.stringContaining("Only an approver")]);
  await approve(...owners);
  await until(() => has("named"));
});

it("asks nobody else about a template, unless its service is the stricter one by another name", async () => {
  await (await ask("cart", "action restart")).approve(world.approver);
  await until(() => has("cart.restarted"));
  expect(textOf((await ask("a", "action PAYMENTS/restart")).card)).toContain("for a1 · payments");
  expect(textOf((await ask("b", "action payments.service/restart")).card)).toContain("payments: 2 approvals");
});

it("points to another service's action", async () => {
  expect(await (await world.open()).type(world.approver, "action hold")).toContain("It has payments/hold.");
});
