// What a feature takes from another's settings, where its own say nothing or would not work.
import { expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld({
  withModel: false,
  config: {
    services: { payments: { approvers: ["U0BYSTANDER"] } },
    escalation: { afterMinutes: 0.001 },
    channels: { archiveAfterHours: 0.00001 },
  },
});

it("escalates to the service's approvers when no steps are set, or else to the overall ones", async () => {
  const calledFor = async (service) => {
    const incident = await world.open({ service, severity: "sev1" });
    return (await until(async () => (await incident.events("escalated"))[0])).people;
  };
  expect(await Promise.all(["payments", "search"].map(calledFor))).toEqual([
    [{ id: world.bystander.id }],
    [{ id: world.approver.id }],
  ]);
});

it("opens a new incident for an alert that returns within the reopening window, once the channel is archived", async () => {
  const alert = { title: "Mail bounces", service: "mail" };
  const first = await world.open(alert);
  await world.post("/alerts", { ...alert, status: "resolved" });
  await first.type(world.approver, "close --override drained");
  await until(() => first.channel.is_archived);
  expect((await world.open(alert)).id).not.toBe(first.id);
  expect((await first.state()).status).toBe("resolved");
});
