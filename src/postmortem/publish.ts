// Writes a version of the postmortem, from the same files that `sitrep export` would write.
import type { Actor } from "../incident/basics.ts";
import { record, sequence, stamp } from "../incident/decision.ts";
import type { IncidentEvent, NewEventOf } from "../incident/events.ts";
import type { Artifacts, ChangeHistory, IncidentLog, Redact } from "../incident/ports.ts";
import { CHANGE_WINDOW_MS, isPostmortemDue, noteChanges, requestPostmortem } from "../incident/postmortem/decide.ts";
import type { Edition } from "../incident/postmortem/events.ts";
import type { Narrate } from "../incident/postmortem/narrator.ts";
import { changesTheStory } from "../incident/postmortem/state.ts";
import type { Incident } from "../incident/state.ts";
import type { Job, JobHandler } from "../incident/work.ts";
import { messageOf } from "../lib/errors.ts";
import { after } from "../lib/time.ts";
import type { Logger } from "../observability/logger.ts";
import { redactEventFields } from "../redaction/event-fields.ts";
import { MARK } from "../redaction/spans.ts";
import { createArtifacts } from "../store/artifacts.ts";
import type { Sql } from "../store/database.ts";
import type { IncidentStore } from "../store/incidents.ts";
import { mergeUpdates } from "../store/merged-data.ts";
import { WORDING } from "./document.ts";
import { earlierRemedies } from "./earlier-remedies.ts";
import { type MeasureDeps, measureImpact } from "./impact/measure.ts";
import { askClaude, lastVersion, type NarrationResult, withoutClaude } from "./narration.ts";
import { readArtifacts } from "./record/export.ts";
import type { Files } from "./record/format.ts";
import { sanitize } from "./sanitize.ts";
import { buildVersion, offThread } from "./tasks.ts";

const POSTMORTEMER: Actor = { kind: "postmortemer" };
// A job that keeps failing is retried without end, and must not keep paying for a summary.
const TRIES_WITH_CLAUDE = 3;

/** Alerts may go on resolving for as long as a long record takes to write, so they never void a version. */
const isAlertNews = ({ type }: IncidentEvent): boolean => type.startsWith("alert_");

export interface PublisherDeps {
  incidents: IncidentStore;
  artifacts: Artifacts;
  changes: ChangeHistory;
  sql: Sql;
  measuring: MeasureDeps;
  redact: Redact;
  log: Logger;
  /** Undefined when no key is set. */
  narrate: Narrate | undefined;
  principles(): Promise<string[]>;
}

export function postmortemJob(deps: PublisherDeps): JobHandler {
  const { incidents, artifacts, changes, sql, measuring, redact, log, narrate } = deps;

  async function narrated(
    { incidentId, failures, signal }: Job,
    events: IncidentEvent[],
    principles: string[],
  ): Promise<NarrationResult> {
    if (!narrate) return { narrative: [], proposals: lastVersion(events)?.proposals ?? [], notes: [] };
    if (failures >= TRIES_WITH_CLAUDE) return withoutClaude(events, "Earlier tries with Claude failed");
    const stored = await readArtifacts(artifacts, incidentId);
    return askClaude(narrate, redact, { id: incidentId, events, artifacts: stored, principles, signal });
  }

  /** False when an event came meanwhile that the version must cover. */
  async function append(
    incident: Incident,
    events: IncidentEvent[],
    { notes, ...given }: NarrationResult & Pick<Edition, "principles">,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { id, postmortem } = incident;
    const stored: Files = await readArtifacts(artifacts, id);
    const revision = (postmortem?.revision ?? 0) + 1;
    const path = `postmortems/${revision}.md`;
    const redactedFiles = [...stored]
      .filter(([name, text]) => !/^(?:postmortems|fix)\//.test(name) && text.includes(MARK))
      .map(([name]) => ({ path: name }));
    // Redacted as the store will redact it, so that the document is built from what is stored.
    const edition = redactEventFields<NewEventOf<"postmortem_written">>(
      {
        type: "postmortem_written",
        revision,
        wording: WORDING,
        path,
        ...given,
        attachments: [],
        redactedFiles,
        summary: [],
        notes,
        followUps: [],
      },
      redact,
    );
    const pending = stamp([edition], incident, { now: new Date(), actor: POSTMORTEMER });
    const { markdown, card, attachments, figures, actionItems, warnings, problems } = await offThread(
      buildVersion,
      { id, events: [...events, ...pending], artifacts: stored },
      signal,
    );
    if (problems.length > 0) log.warn({ incidentId: id, problems }, "The postmortem leaves out part of the record");

    const written = {
      ...edition,
      summary: card,
      status: incident.status === "resolved" ? undefined : incident.status,
      attachments,
      figures,
      notes: [...warnings.map((warning) => `${warning}.`), ...notes],
      followUps: actionItems.map((item) => ({ id: item.id, text: sanitize(item.title) })),
    };
    // Together, so that a worker that loses the race leaves no document behind.
    return incidents.transaction(async (locked, transaction) => {
      await transaction.query("SELECT FROM incidents WHERE id = $1 FOR NO KEY UPDATE", [id]);
      const news = await locked.events(id, incident.version);
      if (!news.every(isAlertNews)) return false;
      const covers = news.length > 0 ? incident.version : undefined;
      const { ok } = await locked.decide(id, POSTMORTEMER, record({ ...written, covers }));
      if (ok) await createArtifacts(transaction).write(id, path, markdown);
      return ok;
    });
  }

  return async (job) => {
    const { incidentId, signal } = job;
    const caveats: string[] = [];
    const principles = await deps.principles().catch((error: unknown) => {
      caveats.push(`The team's principles could not be read: ${messageOf(error)}.`);
      return [];
    });
    let said: (NarrationResult & { upTo: number }) | undefined;
    for (;;) {
      signal.throwIfAborted();
      const before = await incidents.load(incidentId);
      if (!isPostmortemDue(before)) return;
      const since = after(before.openedAt, -CHANGE_WINDOW_MS).toISOString();
      const recent = [
        ...(await changes.between(since, before.openedAt)),
        ...(await earlierRemedies(sql, incidents, since, before.openedAt)),
      ];
      const impact = said ? [] : await measureImpact(measuring, before, await incidents.events(incidentId), signal);
      const news = record(...(await mergeUpdates(incidents, incidentId)), ...impact);
      const noted = await incidents.decide(incidentId, POSTMORTEMER, sequence(noteChanges(recent), news));
      if (!noted.ok || !isPostmortemDue(noted.incident)) return;

      const { incident } = noted;
      const events = (await incidents.events(incidentId)).slice(0, incident.version);
      if (!said || events.slice(said.upTo).some(changesTheStory)) {
        said = { ...(await narrated(job, events, principles)), upTo: incident.version };
      }
      const { narrative, proposals, notes } = said;
      if (await append(incident, events, { narrative, proposals, notes: [...notes, ...caveats], principles }, signal))
        return;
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
