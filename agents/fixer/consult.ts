import { readFile } from "node:fs/promises";
import { leadingHypothesis } from "../../src/incident/diagnosis/lead.ts";
import type { NewEvent } from "../../src/incident/events.ts";
import { ATTEMPTS, type Fix } from "../../src/incident/fix/state.ts";
import type { Model, Task, Tool } from "../../src/incident/ports.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { truncate } from "../../src/lib/text.ts";
import { urlsIn, withoutAddress } from "../shared/data-leaks.ts";
import { type EvidenceStore, openEvidenceStore } from "../shared/evidence-store.ts";
import { recordQueries } from "../shared/query-log.ts";
import type { Session } from "./deps.ts";
import { FIXER } from "./draft.ts";
import { endOf, toolsFor } from "./tools.ts";

const readPrompt = (name: string): Promise<string> =>
  readFile(new URL(`./prompts/${name}.md`, import.meta.url), "utf8");

async function briefFor(fix: Fix, { incidents, incidentId, sources, lessons, draft }: Session): Promise<string> {
  const { title, investigation } = await incidents.load(incidentId);
  const { service, ref, test, folder, testPaths, brief, answers, reproduction, rootCause, pins, plan, setbacks } = fix;
  const said = [...sources.values()].join("\n");
  const mentioned = (await draft.clone.files(fix.baseId)).filter((file) => said.includes(file));
  const facts = {
    incident: { title, service, ref, diagnosis: leadingHypothesis(investigation)?.statement },
    sources: Object.fromEntries(sources),
    remembered: lessons.filter((lesson, index) => index < 3 || mentioned.some((file) => lesson.includes(file))),
    testCommand: test,
    commandsRunIn: folder,
    testsAlsoIn: testPaths.length > 0 ? testPaths : undefined,
    filesEdited: [...new Set(fix.edits.map(({ file }) => file))],
    brief,
    answers: answers.map(({ question, text }) => ({ question, text })),
    reproduction,
    rootCause,
    pins,
    plan,
    setbacks,
  };
  return JSON.stringify(facts, null, 1);
}

/** The same tool, with each call and its answer on the incident's record. */
const recorded = (tool: Tool, provider: string, evidenceStore: EvidenceStore): Tool => ({
  ...tool,
  async run(input, signal) {
    const query = `${tool.name} ${JSON.stringify(input)}`;
    const output = await tool.run(input, signal).catch(async (error: unknown) => {
      await evidenceStore.keepFailure(provider, query, messageOf(error));
      throw error;
    });
    await evidenceStore.keepQuery({ signal: "record", provider, query, output });
    return output;
  },
});

/** The model has read the code, so it may follow a link that people gave, and hardly write one of its own. */
const guarded = (tool: Tool, brief: string, evidenceStore: EvidenceStore): Tool => ({
  ...tool,
  async run(input, signal) {
    const refusal = evidenceStore.objectToSending(
      urlsIn(input)
        .filter((url) => !brief.includes(url))
        .map(withoutAddress),
    );
    if (refusal) throw new Error(`Refused: ${refusal}`);
    return tool.run(input, signal);
  },
});

interface Consultation<Result> {
  submit: Task<Result>["submit"];
  model?: Model;
  trackerTools?: Tool[];
  /** Turns what the model handed in into facts, once code has checked it. */
  verify(result: Result): Promise<NewEvent[]>;
}

/** Gives the model the fix's current phase. When the model cannot finish it, the fix waits for a person. */
export async function consult<Result>(fix: Fix, session: Session, task: Consultation<Result>): Promise<NewEvent[]> {
  const { incidents, artifacts, redact, incidentId } = session;
  const evidenceStore = openEvidenceStore(artifacts, redact, incidentId, `${fix.id}-${Date.now().toString(36)}`);
  const brief = await briefFor(fix, session);
  evidenceStore.briefed(brief, [fix.service]);
  const consulting = (task.model ?? session.model)?.perform({
    incidentId,
    prompt: (await Promise.all(["common", fix.phase].map(readPrompt))).join("\n"),
    brief,
    tools: [
      ...toolsFor(fix, session).map((tool) =>
        tool.name === "run_tests" ? recorded(tool, "sandbox", evidenceStore) : tool,
      ),
      ...(task.trackerTools ?? []).map((tool) =>
        recorded(guarded(tool, brief, evidenceStore), "tracker", evidenceStore),
      ),
    ],
    submit: task.submit,
    signal: session.signal,
  });
  const outcome = await consulting?.finally(() =>
    recordQueries(incidents, incidentId, FIXER, evidenceStore, { duringFixId: fix.id }),
  );
  if (outcome?.ok) return task.verify(outcome.result);
  const reason = outcome?.reason ?? "Claude is not set up";
  return [{ type: "fix_asked", fixId: fix.id, question: `I could not finish this phase: ${reason}.`, retry: true }];
}

/** The model is told why and tries again, until it is time to ask a person. */
export function refusal(fix: Fix, { redact }: Session, reason: string, output = ""): NewEvent[] {
  const fixId = fix.id;
  const refused: NewEvent = {
    type: "fix_step_refused",
    fixId,
    reason,
    output: endOf(output, redact, 1500) || undefined,
  };
  if (fix.setbacks.length + 1 < ATTEMPTS) return [refused];
  const question =
    fix.phase === "reproduce"
      ? `I could not reproduce the bug in ${ATTEMPTS} attempts. Which input or steps bring it about?`
      : `I am stuck: ${truncate(reason, 400)} What am I missing?`;
  const guess = fix.phase === "reproduce" ? fix.brief?.hypotheses[0] : undefined;
  return [refused, { type: "fix_asked", fixId, question, guess, retry: true }];
}
