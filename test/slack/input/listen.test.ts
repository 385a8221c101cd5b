import { describe, expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { useWorld } from "../../support/world.ts";

describe.each(["socket", "http"])("in %s mode", (mode) => {
  const world = useWorld({ mode, withModel: false });
  const interact = (payload) => {
    const { bystander, general, slack } = world;
    return slack.link.send("interactive", { user: { id: bystander.id }, channel: { id: general.id }, ...payload });
  };
  const click = (action_id, value) => ({ type: "block_actions", actions: [{ type: "button", action_id, value }] });

  it.each([
    ["an unknown button", click("retired", "x"), "does not know that control"],
    ["a button of an incident that is gone", click("take_lead", "inc-gone"), "There is no incident inc-gone"],
    [
      "an unknown shortcut",
      { type: "message_action", callback_id: "retired", message: { ts: "1.1" } },
      "does not know",
    ],
  ])("answers %s", async (_what, payload, answer) => {
    world.general.members.add(world.bystander.id).add("U0SITREP");
    expect(await world.answer(world.bystander, () => interact(payload))).toContain(answer);
  });

  it("keeps a private incident private when its form is sent untouched", async () => {
    await world.answer(world.bystander, () => world.bystander.command(world.general, "start --private"));
    await world.submit(world.bystander, { title: "Payroll leak" });
    expect((await world.get("/api/incidents")).incidents).toMatchObject([{ title: "Payroll leak", private: true }]);
  });

  it("answers a form that it did not make, by direct message", async () => {
    const view = { callback_id: "retired", private_metadata: "", state: { values: {} } };
    await interact({ type: "view_submission", view });
    const { args } = await until(() => world.slack.calls.find(({ args }) => args.channel === world.bystander.id));
    expect(args.text).toContain("does not know that control");
  });
});
