// The ways in which blaming a service could be wrong, and what the data says to each.
import { formatDuration, pluralize } from "../lib/text.ts";
import { percent, rounded, SLOWNESS } from "./anomaly.ts";
import { type ChangeVerdict, STRONG_TIE, timingOf } from "./changes/judge.ts";
import { titleOf } from "./changes/releases.ts";
import { isNoLater, isPropagated, ownWeight } from "./clues.ts";
import { MIN_EVIDENCE_WEIGHT } from "./corroboration.ts";
import { isAddress } from "./errors/callee.ts";
import { isStore } from "./errors/wording.ts";
import type { Ranking, Suspect } from "./rank.ts";
import type { Survey } from "./survey.ts";
import type { Trouble } from "./trouble.ts";

export interface Check {
  survived: boolean;
  /** Completes a sentence that starts with the suspect's name. */
  finding: string;
}

export interface CandidateCause {
  suspect: Suspect;
  trouble: Trouble;
  changes: ChangeVerdict;
}

type Challenge = (accusation: CandidateCause, ranking: Ranking, survey: Survey) => Check | undefined;

/** How strong a dependency's trouble must be to cast doubt on errors that do not point to it. */
const TROUBLED = 0.4;
/** How far ahead of the next suspect the leader must be. */
const CLEAR = 1.5;

const failed = (finding: string): Check => ({ survived: false, finding });

const victim: Challenge = ({ suspect: { service, clues } }, _, { topology, observed }) => {
  const { causedBy } = clues[0];
  if (causedBy && isPropagated(clues[0]))
    return failed(`may be a victim of ${causedBy.clue.service}, which ${causedBy.clue.phrase}`);
  const seen = [...topology.below(service)].filter((other) => observed.has(other)).length;
  const finding =
    seen > 0
      ? `is not explained by the ${pluralize(seen, "service")} that it depends on`
      : "has no observed dependency to explain it";
  return { survived: true, finding };
};

/** Errors may come from a dependency that is slow, silent or failing, even when their words do not say so. */
const unwellDependency: Challenge = ({ suspect, trouble, changes: { blamed } }, { suspects }, { topology, period }) => {
  const { headline, instance, surge } = trouble;
  const isSettled = instance || surge || (blamed && (blamed.tie >= STRONG_TIE || blamed.reach === "new only"));
  if (headline.symptom !== "errors" || headline.condition || isPropagated(headline) || isSettled) return undefined;
  const troubled = suspects
    .flatMap((other) => (topology.callees(suspect.service).includes(other.service) ? other.clues : []))
    .filter(
      (clue) => !clue.disputed && isNoLater(clue, headline, period) && clue.strength * clue.timeliness >= TROUBLED,
    )
    .find(({ symptom, shift }) => [...SLOWNESS, "down", "errors"].includes(symptom) || (symptom === "quiet" && !shift));
  return troubled && failed(`calls ${troubled.service}, which ${troubled.phrase}`);
};

/** A call that fails has two ends. The caller is at fault only if something singles it out. */
const failedCall: Challenge = ({ suspect: { clues }, trouble, changes: { blamed } }, { suspects }) => {
  const { headline, instance, surge } = trouble;
  const failure = headline.wording?.failure;
  if (!failure || isPropagated(headline) || instance || surge) return undefined;
  const calleeClue = suspects.flatMap((other) => other.clues).find(({ source }) => source?.detail === headline.detail);
  const oldOnesWork = blamed?.reach === "new only" && headline.spread?.fromStart && trouble.spread?.well.length;
  if (blamed && (calleeClue?.disputed || blamed.tie >= STRONG_TIE || oldOnesWork)) return undefined;
  if (calleeClue) return failed(`has calls failing, and nothing shows that ${calleeClue.service} is not at fault`);
  const isStrained = clues.some(
    (clue) => ["backlog", "saturation"].includes(clue.symptom) && ownWeight(clue) >= MIN_EVIDENCE_WEIGHT,
  );
  return failure === "timeout" && isStrained
    ? undefined
    : failed("has calls failing, and its errors do not say to what");
};

/** When only callers speak against a service, the fault may be theirs. */
const reportedOnlyByCallers: Challenge = ({ suspect: { clues }, trouble: { onset } }, _, { releases, period }) => {
  const counted = clues.filter((clue) => ownWeight(clue) >= MIN_EVIDENCE_WEIGHT);
  const [caller, ...others] = new Set(counted.map(({ reporter }) => reporter));
  if (counted.length === 0 || counted.some(({ reporter }) => !reporter)) return undefined;
  if (counted.every(({ disputed }) => disputed))
    return failed(`looks well by its own signals, whatever ${caller} says`);
  // Had a change broken the calls, they would have failed from its first moments.
  const change = releases.find(
    ({ service: to, time, rollout }) =>
      to === caller && (time <= onset || rollout) && Math.abs(onset - time) <= period.slack,
  );
  return change && others.length === 0
    ? failed(`is accused only by ${caller}, which had ${titleOf(change)} as the calls began to fail`)
    : { survived: true, finding: `is not accused merely because ${caller} changed` };
};

/** A caller's new code can wear out a dependency that has nothing wrong with it. */
const strainedByChange: Challenge = ({ suspect: { service }, trouble, changes }, _, { releases, topology, period }) => {
  const { headline, onset } = trouble;
  if (changes.blamed || !["latency", "backlog", "saturation"].includes(headline.symptom) || !isStore(service))
    return undefined;
  const change = releases.find(
    ({ service: to = "", time }) =>
      topology.callers(service).includes(to) && time <= onset && onset - time <= 2 * period.slack,
  );
  return change && failed(`may only be strained by ${titleOf(change)} to its caller ${change.service}`);
};

/** Without traces, a service that is only slow may be waiting for something that nobody measures. */
const unseenWait: Challenge = ({ suspect: { service, clues }, trouble, changes }, _, { traced, measured }) => {
  if (changes.blamed || trouble.instance || trouble.surge) return undefined;
  if (traced.has(service) || !measured.has(service) || isStore(service)) return undefined;
  const [first, ...rest] = clues.filter((clue) => clue.signal !== "logs" && ownWeight(clue) >= MIN_EVIDENCE_WEIGHT);
  return first && [first, ...rest].every(({ symptom }) => symptom === "latency")
    ? failed("is slow, and nothing shows whether it works or waits")
    : undefined;
};

const idle: Challenge = ({ suspect: { clues } }) =>
  clues.some(({ symptom, shift }) => symptom === "quiet" && (!shift || clues[0].shift === shift)) &&
  (["quiet", "silence"].includes(clues[0].symptom) || clues[0].source?.wording?.addresses.every(isAddress))
    ? failed("may be quiet only because it is no longer called")
    : undefined;

/** With no known call path, errors in another corner of the system may be the alert's. */
const unrelatedToAlert: Challenge = (
  { suspect: { service, place, clues, score } },
  { suspects },
  { alert, topology },
) => {
  if (alert.service && place === "on the path") {
    return { survived: true, finding: "is on the alerting service's call path" };
  }
  if (place === "elsewhere") return failed("is not known to be called by the alerting service");
  const apart = suspects.find(
    (other) =>
      other.service !== service &&
      other.score >= score / 4 &&
      !topology.below(other.service).has(service) &&
      !topology.below(service).has(other.service) &&
      other.clues.some(
        (clue) =>
          clue.symptom === "errors" &&
          clue.weight >= MIN_EVIDENCE_WEIGHT &&
          !isPropagated(clue) &&
          clue.wording?.origin !== "status",
      ),
  );
  if (apart) return failed(`does not explain the errors in ${apart.service}`);
  const explainsAlert = suspects.some(
    (other) =>
      other.service === alert.service &&
      other.clues.some((clue) => isPropagated(clue) && clue.causedBy?.clue.service === service),
  );
  return !alert.service || explainsAlert || clues[0].condition
    ? undefined
    : failed("is not known to be called by the alerting service");
};

const late: Challenge = ({ suspect: { clues } }, { trigger }, { period }) => {
  if (!trigger || clues[0].condition) return undefined;
  const delay = Math.min(...clues.slice(0, 5).map(({ onset, blur }) => onset - blur)) - trigger.onset;
  return delay <= trigger.blur + period.slack
    ? { survived: true, finding: "went wrong no later than the alert's metric" }
    : failed(`went wrong ${formatDuration(delay)} after the alert's metric`);
};

/** Failures thin out on their way up to the callers, so their source shows at least as many as the alert does. */
const tooSmall: Challenge = ({ suspect: { clues } }, { trigger }) => {
  const { shift: alerted, symptom } = trigger ?? {};
  const own = clues.find(({ shift }) => shift?.series.metric === alerted?.series.metric)?.shift;
  if (symptom !== "errors" || !alerted || !own || clues[0].symptom !== "errors" || clues[0].condition) return undefined;
  const share = (own.to - own.from) / (alerted.to - alerted.from);
  const finding = `moved ${percent(share)} as far in ${own.series.metric} as the alerting service did`;
  return { survived: share >= 0.5, finding };
};

const tooFew: Challenge = ({ suspect: { clues } }) =>
  clues[0].handful && clues.every((clue) => clue.handful || ownWeight(clue) < MIN_EVIDENCE_WEIGHT)
    ? failed("has failed only a handful of requests, as any service may")
    : undefined;

/** A suspect whose trouble this one accounts for is no rival. */
const rival: Challenge = ({ suspect }, { suspects }) => {
  const isVictim = ({ clues: [best], score }: Suspect): boolean =>
    score < suspect.score && (best.causedBy?.share ?? 0) >= 0.9 && best.causedBy?.clue.service === suspect.service;
  const other = suspects.find((candidate) => candidate !== suspect && !isVictim(candidate));
  if (!other) return undefined;
  const survived = suspect.score >= CLEAR * other.score;
  const scores = `${rounded(suspect.score)} against ${rounded(other.score)}`;
  return {
    survived,
    finding: `is ${survived ? "a" : "not a"} clearly stronger suspect than ${other.service} (${scores})`,
  };
};

const rivalChange: Challenge = ({ changes: { blamed, rivals } }) => {
  const [change] = rivals;
  if (!change) return blamed && { survived: true, finding: "had no other change just before" };
  return failed(`had ${titleOf(change)} just before, which is neither tied in nor ruled out`);
};

/** Shared words are not enough: callers share a service's vocabulary, and old code reports new faults. */
const changeFits: Challenge = ({ changes: { blamed } }) => {
  if (!blamed) return undefined;
  if (!blamed.direct) {
    return failed(`only shares words with ${titleOf(blamed)}, which went to ${blamed.service ?? "no named service"}`);
  }
  return { survived: blamed.prompt, finding: `went wrong ${timingOf(blamed)} ${titleOf(blamed)}` };
};

const newInstances: Challenge = ({ changes: { blamed } }) =>
  blamed?.reach === "new only"
    ? { survived: true, finding: `has the trouble only on instances that ${titleOf(blamed)} brought` }
    : undefined;

const CHALLENGES = [
  victim,
  unwellDependency,
  failedCall,
  reportedOnlyByCallers,
  strainedByChange,
  unseenWait,
  idle,
  unrelatedToAlert,
  late,
  tooSmall,
  tooFew,
  rival,
  rivalChange,
  changeFits,
  newInstances,
];

/** Tries to show that a suspect is not the cause. */
export const challenge = (accusation: CandidateCause, ranking: Ranking, survey: Survey): Check[] =>
  CHALLENGES.flatMap((check) => check(accusation, ranking, survey) ?? []);
