import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, it, onTestFinished, vi } from "vitest";
import { narrator } from "../../../agents/postmortemer/narrate.ts";
import { Environment } from "../../../src/config/environment.ts";
import { Config } from "../../../src/config/schema.ts";
import { createClaude } from "../../../src/model/claude.ts";
import { connectModel } from "../../../src/model/client.ts";
import { unmetered } from "../../../src/model/token-budget.ts";
import { call, startScriptedModel } from "../../support/model.ts";

const material = { lines: { "timeline.jsonl#L1": "Opened: Errors" }, draft: [], actionItems: [], principles: [] };
const sentence = (text) => ({ text, citations: ["timeline.jsonl#L1"] });

async function narrate(script, signal = new AbortController().signal) {
  const server = await startScriptedModel();
  onTestFinished(server.close);
  server.on("submit_postmortem", "Opened: Errors", script);
  const model = createClaude({
    client: connectModel(Environment.parse(server.env)),
    settings: Config.parse({}).agents.postmortemer,
    meter: unmetered,
    redact: String,
  });
  return narrator(model)("inc", material, signal);
}

it("shows Claude the record, with no tool to look further, and sends a rambling sentence back", async () => {
  const asked = [];
  const narration = await narrate(({ turn, brief, request }) => {
    asked.push({ brief: JSON.parse(brief), tools: request.tools.map(({ name }) => name) });
    return [call("submit_postmortem", { summary: [sentence("It broke.".repeat(turn === 0 ? 50 : 1))] })];
  });
  expect(asked).toEqual(Array(2).fill({ brief: material, tools: ["submit_postmortem"] }));
  expect(narration).toEqual({ ok: true, summary: [sentence("It broke.")], actionItems: [] });
});

it("lets the postmortem go without a model that has not answered in two minutes", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  let hasSettledTokens = false;
  const silent = {
    async perform({ signal }) {
      await nextTurn();
      vi.advanceTimersByTime(120_000);
      await nextTurn();
      hasSettledTokens = true;
      signal.throwIfAborted();
    },
  };
  expect(await narrator(silent)("inc", material, new AbortController().signal)).toEqual({
    ok: false,
    reason: "it took too long",
  });
  expect(hasSettledTokens).toBe(true);
});

it("throws when its job is stopped, so that Claude is not blamed for it", async () => {
  const job = new AbortController();
  await expect(narrate(() => job.abort(new Error("Shutting down")), job.signal)).rejects.toThrow("Shutting down");
});
