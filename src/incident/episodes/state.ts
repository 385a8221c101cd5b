// An incident is one or more episodes. Each is one period of trouble, with its own onset, diagnosis, remedy and proof.
import { type Action, findAction, isRemedy } from "../actions/state.ts";
import type { TrackedAlert } from "../alerts/state.ts";
import { type Tally, total } from "../alerts/tally.ts";
import { evolveInvestigation, hasDiagnosis, type Investigation } from "../diagnosis/state.ts";
import type { EventOf, IncidentEvent } from "../events.ts";
import type { FixedCriteria } from "../recovery/criteria.ts";
import type { Recovery } from "../recovery/state.ts";
import type { Attempt, MergedEpisode, Proof } from "./schema.ts";

export interface Episode {
  /** Its events run from this `seq` to the next episode's. */
  firstSeq: number;
  /** When Sitrep learnt that the trouble was back. The first episode has none. */
  relapsedAt?: string;
  /** When its first alert started or the metric failed again. Triage's measured onset is on the hypothesis. */
  onset: string;
  hasAlert?: boolean;
  /** When the episode before it ended. Nothing earlier is a baseline for this one. */
  healthySince?: string;
  attempts: readonly Attempt[];
  /** The time of the attempt that the metric is being watched after. */
  repairedAt?: string;
  /** When the last of its alerts stopped. */
  quietSince?: string;
  criteria?: FixedCriteria;
  /** Its first proof. A relapse leaves it here, and begins the next episode. */
  proof?: Proof;
  /** How each incident that was merged into it stood at the time. */
  merged: readonly MergedEpisode[];
  /** As it stood when the next episode began. That of the last episode is the incident's. */
  investigation?: Investigation;
}

export type Episodes = readonly [...Episode[], Episode];

/** What episodes read of an incident. */
interface Episodic {
  episodes: Episodes;
  investigation: Investigation;
  actions: readonly Action[];
  alerts: readonly TrackedAlert[];
  tally: Tally;
  recovery?: Recovery;
}

export const FIRST_EPISODE: Episodes = [{ firstSeq: 1, onset: "", attempts: [], merged: [] }];

export const currentEpisode = ({ episodes }: Pick<Episodic, "episodes">): Episode => episodes.at(-1) ?? episodes[0];

/** Those that fired in the current episode, or have not stopped since an earlier one. */
export function alertsInEpisode(incident: Episodic): TrackedAlert[] {
  const { firstSeq } = currentEpisode(incident);
  return incident.alerts.filter(({ firing, heardSeq }) => firing || heardSeq > firstSeq);
}

export const investigationIn = (incident: Episodic, episode: Episode): Investigation =>
  episode.investigation ?? incident.investigation;

/** The investigation that a diagnosis belongs to. */
export const investigationOf = ({ episodes, investigation }: Episodic, diagnosisId: string): Investigation =>
  episodes.find((episode) => episode.investigation && hasDiagnosis(episode.investigation, diagnosisId))
    ?.investigation ?? investigation;

const byTime = (a: string, b: string): number => Date.parse(a) - Date.parse(b);
export const earliest = (time: string, other = time): string => (byTime(other, time) < 0 ? other : time);
export const latest = (time: string, other = time): string => (byTime(other, time) > 0 ? other : time);

/** People tell of a change after they have made it, so one told of between the recovery and its proof counts too. */
function remediesAmong(attempts: readonly Attempt[], recoveredAt: string): Attempt[] {
  const open = attempts.filter(({ didNotHelp }) => !didNotHelp);
  const before = open.findLast(({ at }) => byTime(at, recoveredAt) <= 0);
  const toldLate = open.find(({ at, actionId }) => !actionId && byTime(at, recoveredAt) > 0);
  return [before, before && !before.actionId ? undefined : toldLate].filter((attempt) => attempt !== undefined);
}

function afterVerdict(episode: Episode, event: EventOf<"recovery_checked">, before: Episodic): Partial<Episode> {
  if (episode.proof) return {};
  if (event.verdict === "unverifiable") return { repairedAt: undefined };
  if (event.verdict === "failing") {
    const attempts = episode.attempts.map((attempt) => ({ ...attempt, didNotHelp: true }));
    return { attempts, repairedAt: undefined, quietSince: undefined };
  }
  const { seq, at, recoveredAt = before.recovery?.since ?? at } = event;
  const remedies = remediesAmong(episode.attempts, recoveredAt);
  const criteria = event.criteria ?? episode.criteria;
  return { criteria, proof: { seq, at, recoveredAt, remedies }, repairedAt: earliest(recoveredAt, remedies[0]?.at) };
}

export const isOf =
  (id: string | undefined) =>
  ({ actionId, incidentId }: Attempt): boolean =>
    actionId === id && incidentId === undefined;

/** The proof is void until it covers the other incident's trouble too. */
function afterMerge(episode: Episode, merged: readonly MergedEpisode[]): Partial<Episode> {
  const [source] = merged;
  if (!source) return {};
  return {
    onset: latest(earliest(episode.onset, source.onset), episode.healthySince),
    attempts: [...episode.attempts, ...source.attempts].sort((a, b) => byTime(a.at, b.at)),
    merged: [...episode.merged, ...merged],
    proof: undefined,
    repairedAt: undefined,
  };
}

function afterAction({ attempts }: Episode, actionId: string, { actions }: Episodic): Partial<Episode> {
  const action = findAction(actions, actionId);
  if (!action?.startedAt || action.followUp || attempts.some(isOf(actionId))) return {};
  const attempt = { actionId, description: action.description, at: action.startedAt };
  if (isRemedy(action)) return { attempts: [...attempts, attempt] };
  const others = attempts.map((known) => (isOf(action.undoesId)(known) ? { ...known, didNotHelp: true } : known));
  // Undoing a change that did harm can be the cure. An automatic revert only takes back one that never applied.
  return { attempts: action.approvedWithId ? others : [...others, attempt] };
}

function changeTo(episode: Episode, event: IncidentEvent, before: Episodic): Partial<Episode> | undefined {
  switch (event.type) {
    case "incident_opened":
      return { onset: event.at };
    case "alert_fired": {
      // A sender's clock may be ahead of Sitrep's, or behind it.
      const started = latest(earliest(episode.onset, event.alert.startedAt), episode.healthySince);
      const onset = episode.hasAlert ? episode.onset : started;
      return { onset, hasAlert: true, proof: undefined, repairedAt: undefined, quietSince: undefined };
    }
    case "alert_resolved":
      return total(before.tally, "firing") === 1 ? { quietSince: event.at } : undefined;
    case "manual_change_recorded":
      return { attempts: [...episode.attempts, { description: event.description, at: event.at }] };
    case "action_finished":
      return event.result.exitCode === 0 ? afterAction(episode, event.actionId, before) : undefined;
    case "action_cleared":
      return event.tookEffect ? afterAction(episode, event.actionId, before) : undefined;
    case "merged_from":
      return afterMerge(episode, event.episodes ?? []);
    case "status_changed":
      return event.from === "resolved" ? { repairedAt: undefined } : undefined;
    case "action_escalated":
      return episode.proof ? undefined : { repairedAt: undefined };
    case "recovery_watched": {
      const last = episode.attempts.findLast(({ didNotHelp }) => !didNotHelp);
      return { criteria: event.criteria, repairedAt: episode.proof ? episode.repairedAt : last?.at };
    }
    case "recovery_checked":
      return afterVerdict(episode, event, before);
    default:
      return undefined;
  }
}

/** A person who reopens an incident that was never seen to end says that the same trouble goes on. */
export function beginsEpisode(incident: Episodic, event: IncidentEvent): boolean {
  if (event.type === "relapsed") return true;
  if (event.type !== "status_changed" || event.from !== "resolved") return false;
  const { proof, quietSince } = currentEpisode(incident);
  return proof !== undefined || quietSince !== undefined;
}

export function evolveEpisodes(before: Episodic, event: IncidentEvent): Episodes {
  const { episodes, investigation } = before;
  const episode = currentEpisode(before);
  if (beginsEpisode(before, event)) {
    const healthySince = episode.proof?.recoveredAt ?? episode.quietSince;
    const onset = latest((event.type === "relapsed" && event.onset) || event.at, healthySince);
    const next = { firstSeq: event.seq, relapsedAt: event.at, onset, healthySince, attempts: [], merged: [] };
    return [...episodes.slice(0, -1), { ...episode, investigation }, next];
  }
  if (event.type === "hypothesis_confirmed" || event.type === "hypothesis_ruled_out") {
    const ruled = (past: Episode): Episode =>
      past.investigation && hasDiagnosis(past.investigation, event.diagnosisId)
        ? { ...past, investigation: evolveInvestigation(past.investigation, event) }
        : past;
    return [...episodes.slice(0, -1).map(ruled), episode];
  }
  const change = changeTo(episode, event, before);
  return change ? [...episodes.slice(0, -1), Object.assign({}, episode, change)] : episodes;
}
