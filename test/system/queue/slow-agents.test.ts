import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { approvalCard, worldFor } from "../../support/world.ts";

describe("slow agents", () => {
  it("hold up neither delivery nor an approved command, and their errors leak no key", async () => {
    const world = await worldFor({ withModel: true });
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    world.model.on("submit_diagnosis", "", () => held);
    const incident = await world.open();
    await until(() => world.model.requests.length > 0);
    // More than there are workers for agents.
    for (let n = 0; n < 9; n++) await world.open();

    await incident.type(world.approver, "run touch prompt --undo rm prompt");
    await incident.click(world.approver, await approvalCard(incident), "Approve");
    await until(() => existsSync(join(world.dir, "prompt")));

    release({ status: 400, message: "Bad request to https://llm.example/v1?key=DUMMY123" });
    await incident.sees("Bad request");
    expect(JSON.stringify([world.logs, world.slack.calls, await incident.state()])).not.toContain("DUMMY123");
  });
});
