import { beforeAll, describe, expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld({ withModel: false, config: { approvers: ["U0APPROVER", "U0CONTRACTOR"] } });

function join(id, account) {
  world.slack.workspace.accounts.set(id, account);
  return world.slack.addMember(id, id.toLowerCase());
}

describe.each([
  ["U0GUEST", { is_restricted: true }],
  ["U0ONECHANNEL", { is_restricted: true, is_ultra_restricted: true }],
  ["U0PARTNER", { team_id: "T0ELSEWHERE" }],
])("%s", (id, account) => {
  let guest;
  let incident;
  beforeAll(async () => {
    guest = join(id, account);
    incident = await world.open();
  });

  it("cannot steer, propose, pause, close or look at other incidents", async () => {
    const commands = ["diagnose", "run touch x --undo true", "pause", "close --override ok", "abort no", "sev sev1"];
    for (const text of [...commands, "start Mine", "list", `status ${incident.id}`]) {
      expect(await incident.type(guest, text), text).toMatch(/^Guests/);
    }
    expect(await incident.click(guest, incident.card, "Take the lead")).toMatch(/^Guests/);
    expect((await incident.state()).events.filter(({ actor }) => actor.id === id)).toEqual([]);
  });

  it("can catch up and add observations, which only a member confirms", async () => {
    expect(await incident.type(guest, "status")).toContain("Problem");
    expect(await incident.type(guest, "note our calls fail too")).toMatch(/^Noted/);
    const reply = guest.write(incident.channel, "since 03:10", { thread: incident.card });
    await until(async () => (await incident.events("observation_recorded")).length === 2);

    guest.react(incident.channel, reply, "white_check_mark");
    const question = () => guest.write(incident.channel, "<@U0SITREP> show me the logs");
    expect(await world.answer(guest, question)).toMatch(/^Guests/);
    world.bystander.react(incident.channel, reply, "white_check_mark");
    const [confirmed] = await until(async () => {
      const events = await incident.events("observation_confirmed");
      return events.length > 0 && events;
    });
    expect(confirmed.actor.id).toBe(world.bystander.id);
    expect(await incident.events("question_asked")).toEqual([]);
  });
});

it("trusts a guest whom the config names as an approver", async () => {
  const contractor = join("U0CONTRACTOR", { is_restricted: true });
  expect(await (await world.open()).type(contractor, "diagnose")).toBe("Investigating again.");
});

it("does nothing for a person whom Slack will not describe", async () => {
  const stranger = join("U0UNKNOWN", {});
  world.slack.workspace.users.delete(stranger.id);
  expect(await (await world.open()).type(stranger, "pause")).toMatch(/^Guests/);
});
