import { uniq } from "../../lib/collections.ts";
import { type Episode, investigationIn, isOf } from "../episodes/state.ts";
import { statedCause } from "../postmortem/corrections.ts";
import type { Incident } from "../state.ts";
import { leadingCauseOf } from "./lead.ts";
import type { Precedent } from "./precedent.ts";
import type { Cause } from "./result.ts";
import { isSameCause } from "./same-cause.ts";

/** What the metric recovered after, in the episode that ended the incident. One that relapsed did not work for long. */
export function whatWorked({ episodes, override }: Incident): string[] {
  const remedies = override ? [] : (episodes.at(-1)?.proof?.remedies ?? []);
  return remedies.map(({ description }) => description);
}

/** Whether an approver or the metric spoke against the cause, and no remedy for it has worked. */
export function isDisputed(incident: Incident, episode: Episode, hypothesis: Cause): boolean {
  const investigation = investigationIn(incident, episode);
  const isForIt = (diagnosisId: string | undefined): boolean =>
    investigation.diagnoses.some(
      ({ hypotheses: [basis], ...known }) =>
        known.diagnosisId === diagnosisId && basis && isSameCause(basis, hypothesis),
    );
  const remedies = incident.actions.filter(({ diagnosisId }) => isForIt(diagnosisId));
  const worked = remedies.some(({ id }) => episode.proof?.remedies.some(isOf(id)));
  const doubted = remedies.some(
    ({ id, rejectionReason }) =>
      rejectionReason !== undefined || episode.attempts.some((attempt) => isOf(id)(attempt) && attempt.didNotHelp),
  );
  const cameDoubted = episode.merged.some(({ cause }) => cause?.disputed && isForIt(cause.diagnosis.diagnosisId));
  return (doubted || cameDoubted) && !worked;
}

/** A guess is not passed on, and nor is a disputed cause, unless a person confirmed it. */
function undisputedCause(incident: Incident, episode: Episode): string | undefined {
  const lead = leadingCauseOf(investigationIn(incident, episode));
  if (!lead) return undefined;
  const { hypothesis, confirmed } = lead;
  const stands = confirmed || (hypothesis.confidence !== "low" && !isDisputed(incident, episode, hypothesis));
  return stands ? hypothesis.statement : undefined;
}

/** A correction to the postmortem may be about the cause, and then only its own words can be trusted. */
export function recalledCause(incident: Incident): string | undefined {
  const { episodes, postmortem } = incident;
  const stated = episodes.map((_, index) => statedCause(incident, index)?.text);
  const corrections = postmortem?.corrections.flatMap(({ text }) => text || []) ?? [];
  if (corrections.length > 0 && !stated.some(Boolean))
    return `People corrected the postmortem: ${corrections.join(" · ")}`;
  const causes = episodes.flatMap((episode, index) => stated[index] ?? undisputedCause(incident, episode) ?? []);
  return uniq(causes).join(" Then: ") || undefined;
}

export interface Memory {
  /** The closest first. A private incident is never among them. */
  search(like: Pick<Incident, "id" | "title" | "service">): Promise<Precedent[]>;
  /** Adds a lesson to what is recalled of an incident. Adding it twice keeps one. */
  add(incidentId: string, lesson: string): Promise<void>;
}
