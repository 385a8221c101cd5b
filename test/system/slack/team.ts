import { beforeAll } from "vitest";
import { until } from "../../support/basics.ts";
import { textOf, useWorld } from "../../support/world.ts";

const SECOND = 1 / 60;

/** A world with owners, responders, an announcements channel and short timers, for the enclosing file. */
export function useTeam() {
  const world = useWorld({
    withModel: false,
    config: ({ general }) => ({
      announcements: { channel: general.id },
      responders: ["U0GONE", "S0ONCALL"],
      services: {
        ledger: { owners: ["U0BOSS"] },
        billing: { owners: ["U0OWNER"], dashboard: "https://example.com/dashboard" },
      },
      escalation: { afterMinutes: SECOND, steps: ["U0OWNER", ["U0BOSS", "S0ONCALL"]] },
      updates: { everyMinutes: { sev1: 2 * SECOND } },
      channels: { archiveAfterHours: SECOND / 60 },
    }),
  });

  beforeAll(() => {
    world.general.members.add("U0SITREP");
    for (const id of ["U0OWNER", "U0BOSS", "U0ONCALL"]) world.slack.addMember(id, id.slice(2).toLowerCase());
    world.slack.workspace.userGroups.set("S0ONCALL", ["U0ONCALL"]);
  });

  const typeInGeneral = (member, text) => world.answer(member, () => member.command(world.general, text));
  const latest = async () => world.incident((await world.get("/api/incidents")).incidents[0].id);

  async function homeOf(member) {
    const { homes } = world.slack.workspace;
    homes.delete(member.id);
    member.openHome();
    return textOf(await until(() => homes.get(member.id)));
  }

  return { world, typeInGeneral, latest, homeOf };
}
