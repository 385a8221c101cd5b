import { expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { closedIn, documentSays } from "../../support/postmortem.ts";
import { labelsOn, useWorld } from "../../support/world.ts";

const world = useWorld({ withModel: false });

it("takes a cause from under the file to the card, the document and the next incident, and leaves thanks out", async () => {
  const incident = await closedIn(world, { title: "Invoices are late", service: "billing" });
  const file = incident.channel.messages.find(({ files }) => files?.[0].name.endsWith("postmortem.md"));
  world.bystander.write(incident.channel, "thanks, looks good", { thread: await incident.sees(/^Postmortem/) });
  world.bystander.write(incident.channel, "Cause: a certificate expired\nAction: Renew it\nAction: Watch it", {
    thread: file,
  });

  const text = await documentSays(incident, /Why:.. a certificate expired \(stated by bystander\)/);
  expect(text).not.toContain("thanks");
  expect(text).toMatch(/Renew it \(added by bystander.*Watch it \(added by bystander/s);
  expect(await incident.events("observation_recorded")).toEqual([]);
  await incident.sees(/Postmortem, version 2.*a certificate expired/s);
  await incident.cardShows("a certificate expired");
  await incident.sees(/No longer an action item: ~Find the cause/);
  await (await world.open({ title: "Invoices are late again", service: "billing" })).sees("a certificate expired");
});

it("lets people set the summary, and add, reword and drop action items, each under their name", async () => {
  const { approver, bystander } = world;
  const incident = await closedIn(world);
  await incident.click(approver, await incident.sees(/^Postmortem/), "Correct");
  await world.submit(approver, { summary: "Nobody noticed.", action: "Buy a canary" });
  await incident.click(bystander, await incident.sees("Action item:* Buy a canary"), "Reword");
  await world.submit(bystander, { text: "Buy two canaries" });
  await incident.click(bystander, await incident.sees("Action item:* Confirm on a metric"), "Drop");

  const text = await documentSays(incident, /bystander dropped an action item/);
  expect(text).toMatch(/## Summary\n\n..By approver:.. Nobody noticed/);
  const items = text.split("## Action items")[1].split("##")[0];
  expect(items).toContain("| Buy two canaries (reworded by bystander) |");
  expect(items).not.toMatch(/a canary|Confirm on a metric/);
});

it("marks a draft, an abort and a reopening on the card, and refuses a date that has passed", async () => {
  const { approver } = world;
  const alarm = await world.open();
  await alarm.type(approver, "postmortem");
  const item = await alarm.sees("Action item:* Find the cause");
  await alarm.sees(/^Draft postmortem/);
  await alarm.click(approver, item, "Set date");
  expect(await world.submit(approver, { due: "2020-01-31" })).toEqual({ due: "That date has passed." });
  await alarm.type(approver, "abort false alarm");
  await alarm.sees(/^Postmortem, aborted.*false alarm/s);
  await until(() => labelsOn(item).length === 0);

  const incident = await closedIn(world);
  await incident.type(approver, "reopen it is back");
  await incident.sees("has been reopened since");
  await incident.type(approver, "close --override again");
  expect((await documentSays(incident, /version 2/)).match(/\| Confirm on a metric/g)).toHaveLength(1);
});
