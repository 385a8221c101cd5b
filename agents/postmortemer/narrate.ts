import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { Model } from "../../src/incident/ports.ts";
import type { Narrate } from "../../src/incident/postmortem/narrator.ts";
import { ignoreTimeout, withDeadline } from "../../src/lib/deadline.ts";
import { MINUTE } from "../../src/lib/time.ts";

/** The postmortem is whole without Claude, so it does not wait long. */
const TIMEOUT_MS = 2 * MINUTE;

const Cited = z.object({
  text: z.string().max(400).describe("One sentence, without its citations"),
  citations: z.array(z.string()).max(8).describe("Keys of `lines`, such as timeline.jsonl#L7"),
});

const submit = {
  name: "submit_postmortem",
  description: "Hand in the summary and any further action items.",
  input: z.object({ summary: z.array(Cited).max(10), actionItems: z.array(Cited).max(5).default([]) }),
};

/** It has no tools: the record is all that it sees. */
export const narrator =
  (model: Model): Narrate =>
  async (incidentId, material, signal) => {
    const prompt = await readFile(new URL("./prompt.md", import.meta.url), "utf8");
    const task = { incidentId, prompt, brief: JSON.stringify(material, null, 1), tools: [], submit };
    const outcome = await withDeadline(TIMEOUT_MS, (limited) => model.perform({ ...task, signal: limited }), {
      signal,
      graceful: true,
    }).catch(ignoreTimeout);
    if (!outcome) return { ok: false, reason: "it took too long" };
    return outcome.ok ? { ok: true, ...outcome.result } : outcome;
  };
