// Writes a version of the postmortem, from the same files that `sitrep export` would write.
import { type Actor, after } from "../incident/basics.ts";
import { accept, refuse, stamp } from "../incident/decision.ts";
import type { EventOf, FactOf, IncidentEvent } from "../incident/events.ts";
import type { Artifacts, ChangeHistory, IncidentLog, Redact } from "../incident/ports.ts";
import { CHANGE_WINDOW_MS, isPostmortemDue, noteChanges, requestPostmortem } from "../incident/postmortem/decide.ts";
import type { Edition, Sentence } from "../incident/postmortem/events.ts";
import type { Narrate } from "../incident/postmortem/narrator.ts";
import { changesTheStory } from "../incident/postmortem/state.ts";
import type { Incident } from "../incident/state.ts";
import { count } from "../incident/text.ts";
import type { JobHandler } from "../incident/work.ts";
import { objectionTo, resolverFor } from "../postmortem/citations.ts";
import { writePostmortem } from "../postmortem/document.ts";
import { citableLines } from "../postmortem/excerpt.ts";
import type { Files } from "../postmortem/format.ts";
import { harmless } from "../postmortem/wording.ts";
import { redactProse, storable } from "../redaction/prose.ts";
import { MARK } from "../redaction/spans.ts";
import { exportFiles, readArtifacts } from "./export.ts";
import { rebuildPostmortem, recordIn } from "./rebuild.ts";

const POSTMORTEMER: Actor = { kind: "postmortemer" };

export interface PublisherParts {
  incidents: IncidentLog;
  artifacts: Artifacts;
  changes: ChangeHistory;
  redact: Redact;
  /** Undefined when no key is set. */
  narrate: Narrate | undefined;
  principles(): Promise<string[]>;
}

type Contribution = Pick<Edition, "narrative" | "proposals"> & { notes: string[] };

const lastVersion = (events: IncidentEvent[]): EventOf<"postmortem_written"> | undefined =>
  events.findLast((event) => event.type === "postmortem_written");

export function postmortemJob({
  incidents,
  artifacts,
  changes,
  redact,
  narrate,
  ...parts
}: PublisherParts): JobHandler {
  async function askClaude(
    id: string,
    events: IncidentEvent[],
    principles: string[],
    signal: AbortSignal,
  ): Promise<Contribution> {
    const earlier = lastVersion(events);
    // People may have taken the items that Claude proposed, so those are proposed once.
    const proposals = earlier?.proposals ?? [];
    if (
      earlier?.narrative.length &&
      events.slice(earlier.seq).every(({ type }) => /^(?:follow_up_changed|postmortem_requested)$/.test(type))
    ) {
      return { narrative: earlier.narrative, proposals, notes: ["Claude wrote the summary."] };
    }
    if (!narrate)
      return {
        narrative: [],
        proposals,
        notes: ["No ANTHROPIC_API_KEY is set, so the summary is assembled from the record."],
      };

    const record = recordIn(exportFiles(id, events, await readArtifacts(artifacts, id)), "now");
    const draft = writePostmortem(record);
    const reply = await narrate(
      { lines: citableLines(record), draft: draft.summary, actionItems: draft.actionItems, principles },
      signal,
    );
    if (!reply.ok) {
      return {
        narrative: [],
        proposals,
        notes: [`Claude did not answer (${reply.reason}), so the summary is assembled from the record.`],
      };
    }
    const resolve = resolverFor(record);
    const backed = (sentences: Sentence[]): Sentence[] =>
      sentences
        .map(({ text, citations }) => ({ text: harmless(storable(redact(text))), citations }))
        .filter((sentence) => !objectionTo(sentence, resolve));
    const [narrative, proposed] = [backed(reply.summary), backed(reply.actionItems)];
    const dropped = reply.summary.length + reply.actionItems.length - narrative.length - proposed.length;
    const notes = [
      narrative.length > 0 ? "Claude wrote the summary." : "The summary is assembled from the record.",
      ...(dropped > 0 ? [`Dropped ${count(dropped, "sentence")} of Claude's that the record does not back.`] : []),
    ];
    return { narrative, proposals: proposals.length > 0 ? proposals : proposed, notes };
  }

  /** False when the log grew meanwhile: a version covers every event before its own. */
  async function append(
    incident: Incident,
    events: IncidentEvent[],
    { notes, ...given }: Contribution & Pick<Edition, "principles">,
  ): Promise<boolean> {
    const { id, postmortem } = incident;
    const stored: Files = await readArtifacts(artifacts, id);
    const revision = (postmortem?.revision ?? 0) + 1;
    const path = `postmortems/${revision}.md`;
    const redactedFiles = [...stored]
      .filter(([name, text]) => !/^(?:postmortems|fix)\//.test(name) && text.includes(MARK))
      .map(([name]) => ({ path: name }));
    // Redacted as the store will redact it, so that the document is built from what is stored.
    const edition = redactProse(
      { type: "postmortem_written", revision, path, ...given, redactedFiles, summary: [], notes, followUps: [] },
      redact,
    ) as FactOf<"postmortem_written">;
    const pending = stamp([edition], incident, { now: new Date(), actor: POSTMORTEMER });
    const { markdown, summary, actionItems, warnings } = rebuildPostmortem(
      exportFiles(id, [...events, ...pending], stored),
    );

    await artifacts.write(id, path, markdown);
    const written = {
      ...edition,
      summary: summary.map(({ topic, text }) => ({ topic, text: harmless(text).replace(/\.?$/, ".") })),
      notes: [...warnings.map((warning) => `${warning}.`), ...notes],
      followUps: actionItems.map((item) => ({ id: item.id, text: harmless(item.title) })),
    };
    const outcome = await incidents.decide(id, POSTMORTEMER, ({ version }) =>
      version === incident.version ? accept([written]) : refuse("moved_on", "The log has grown."),
    );
    return outcome.ok;
  }

  return async ({ incidentId, signal }) => {
    let said: (Contribution & { upTo: number }) | undefined;
    for (;;) {
      signal.throwIfAborted();
      const before = await incidents.load(incidentId);
      if (!isPostmortemDue(before)) return;
      const recent = await changes.between(after(before.openedAt, -CHANGE_WINDOW_MS).toISOString(), before.openedAt);
      const noted = await incidents.decide(incidentId, POSTMORTEMER, noteChanges(recent));
      if (!noted.ok || !isPostmortemDue(noted.incident)) return;

      const { incident } = noted;
      const events = (await incidents.events(incidentId)).slice(0, incident.version);
      const principles = await parts.principles();
      if (!said || events.slice(said.upTo).some(changesTheStory)) {
        said = { ...(await askClaude(incidentId, events, principles, signal)), upTo: incident.version };
      }
      const { narrative, proposals, notes } = said;
      if (await append(incident, events, { narrative, proposals, notes, principles })) return;
    }
  };
}

/** Asks for a version if an action item has changed since the last one. */
export const refreshJob =
  (incidents: IncidentLog): JobHandler =>
  async ({ incidentId }) => {
    const events = await incidents.events(incidentId);
    const isBehind = events.slice(lastVersion(events)?.seq).some(({ type }) => type === "follow_up_changed");
    if (isBehind) await incidents.decide(incidentId, POSTMORTEMER, requestPostmortem);
  };
