import { createEmulator } from "emulate";
import { expect, it, onTestFinished } from "vitest";
import { freePort, until } from "../../../support/basics.ts";
import { runBuilt } from "../../../support/bot.ts";
import { labelsOn, startWorld, textOf } from "../../../support/world.ts";

// The stand-in and the integration share authors. This checks the calls against someone else's reading of GitHub.
it("files an issue, sees it close, and opens a pull request on a third party's emulator", async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const token = "token-for-the-emulator";
  const seed = { tokens: { [token]: { login: "admin" } } };
  const emulator = await createEmulator({ service: "github", port, baseUrl: url, seed });
  onTestFinished(() => emulator.close());
  async function github(method, path, body) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    return (await fetch(url + path, { method, headers, body: body && JSON.stringify(body) })).json();
  }
  await github("POST", "/user/repos", { name: "ops", auto_init: true });
  const integrations = [{ type: "github", url, token, repository: "admin/ops", pollSeconds: 0.2 }];
  const world = await startWorld({ run: runBuilt, withModel: false, config: { integrations } });
  onTestFinished(world.stop);

  const incident = await world.open();
  await incident.type(world.approver, "close --override it was a drill");
  const item = await until(() =>
    incident.channel.messages.find((one) => labelsOn(one).includes("Create GitHub issue")),
  );
  await incident.type(world.approver, "publish");
  const card = await incident.sees("as a pull request");
  await incident.click(world.approver, card, "Approve");
  await until(() => textOf(card).includes("is open"));
  const [{ head }] = await github("GET", "/repos/admin/ops/pulls");
  const file = await github(
    "GET",
    `/repos/admin/ops/contents/postmortems/${incident.id}/postmortem.md?ref=${head.ref}`,
  );
  expect(String(Buffer.from(file.content, "base64"))).toContain("it was a drill");

  await incident.click(world.approver, item, "Create GitHub issue");
  const [{ ticketId }] = await until(
    async () => (await incident.events("ticket_opened"))[0] && incident.events("ticket_opened"),
  );
  await github("PATCH", `/repos/admin/ops/issues/${ticketId}`, { state: "closed" });
  await until(() => textOf(item).includes("Done:"));
  expect(await incident.events("integration_failed")).toEqual([]);
});
