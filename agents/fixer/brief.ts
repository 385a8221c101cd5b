import type { NewEvent } from "../../src/incident/events.ts";
import { groundBrief, WORK_ITEM } from "../../src/incident/fix/brief.ts";
import { Brief } from "../../src/incident/fix/findings.ts";
import type { TelemetryTool, Tool } from "../../src/incident/ports.ts";
import { truncate } from "../../src/lib/text.ts";
import { consult } from "./consult.ts";
import type { Step } from "./deps.ts";

const WORK_ITEM_CAP = 20_000;
const NO_TRACKER = "The tracker did not answer, or has no read-only tool, so no work item was read.";

export const writeBrief: Step = async (fix, session) => {
  const { draft, redact, artifacts, incidentId } = session;
  const sources = new Map(session.sources);
  const tracker = await session.tracker();
  let workItems = 0;

  /** What the tracker returns becomes a source that can be quoted. */
  const asTool = (telemetryTool: TelemetryTool): Tool => ({
    name: telemetryTool.name,
    description: telemetryTool.description,
    input: telemetryTool.input,
    async run(input, signal) {
      const text = truncate(redact((await telemetryTool.read(input, signal)).output), WORK_ITEM_CAP);
      const number = ++workItems;
      sources.set(`${WORK_ITEM} ${number}`, text);
      await artifacts.write(incidentId, `fix/${fix.id}/work-item-${number}.txt`, text);
      return `source: ${WORK_ITEM} ${number}\n${text}`;
    },
  });

  async function verify(claimed: Brief): Promise<NewEvent[]> {
    const files = await draft.clone.files(fix.baseId);
    const document = claimed.expected?.source ?? "";
    if (!sources.has(document) && files.includes(document)) {
      sources.set(document, redact((await draft.clone.read(fix.baseId, document).catch(() => "")) ?? ""));
    }
    const { commitId = "", note } = claimed.boundary ?? {};
    const boundary = note
      ? { note, commitId: (await draft.clone.hasCommit(commitId)) ? commitId : undefined }
      : undefined;
    const source = ["request", "alert 1"].find((name) => sources.has(name)) ?? "incident title";
    const missing = [...(tracker?.length === 0 ? [NO_TRACKER] : []), ...session.unread, ...claimed.missing];
    const reported = { source, quote: sources.get(source) ?? "" };

    const { brief, ask } = groundBrief(
      { ...claimed, boundary, missing },
      { sources, reported, files, testPaths: fix.testPaths },
    );
    const briefed: NewEvent = { type: "fix_briefed", fixId: fix.id, brief };
    return ask ? [briefed, { type: "fix_asked", fixId: fix.id, ...ask }] : [briefed];
  }

  return consult(fix, session, {
    submit: { name: "submit_brief", description: "Hands in the brief.", input: Brief },
    trackerTools: tracker?.map(asTool),
    verify,
  });
};
