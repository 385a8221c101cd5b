// Whether a change is behind a service's trouble.
import { isSameRef } from "../../incident/diagnosis/same-cause.ts";
import { formatDuration } from "../../lib/text.ts";
import { MINUTE } from "../../lib/time.ts";
import type { Period, Spread } from "../anomaly.ts";
import { isOfTheMachine } from "../errors/wording.ts";
import type { Suspect } from "../rank.ts";
import type { Survey } from "../survey.ts";
import type { Trouble } from "../trouble.ts";
import type { Release } from "./releases.ts";
import { type Tie, tiesTo } from "./words.ts";

/** Which instances have the trouble: only those that the change brought, older ones too, or just some of the new. */
export type Reach = "new only" | "old too" | "some new" | "unknown";

export interface Candidate extends Release, Tie {
  /** How long before the onset it was made, and whether that is too short to have shown it harmless. */
  age: number;
  fresh: boolean;
  /** The trouble came as soon as a rollout could have brought it. */
  prompt: boolean;
  /** It went to the suspect, or the errors give its ref. */
  direct: boolean;
  reach: Reach;
}

export interface ChangeVerdict {
  blamed?: Candidate;
  /** Other fresh changes that could be the cause, and that nothing rules out. */
  rivals: Candidate[];
}

/** The tie that two words give, if no other change has them. */
export const STRONG_TIE = 2;
/** How far ahead of the next a change must be. */
const CLEAR = 1.5;
const FRESH_MS = 15 * MINUTE;
const ROLLOUT_MS = 5 * MINUTE;

/** When the trouble began, to go before the change's name. */
export const timingOf = ({ age }: Candidate): string => (age > 0 ? `${formatDuration(age)} after` : "together with");

/** The last quarter of the healthy stretch, or the few minutes that a rollout takes. */
const isFresh = (age: number, onset: number, { start, slack }: Period): boolean =>
  age <= Math.max(Math.min((onset - start) / 4, FRESH_MS), 3 * slack);

function reachOf({ service, rollout, time }: Release, spread: Spread | undefined, survey: Survey): Reach {
  const isNew = (name: string): boolean | undefined => {
    const { version, startedAt } = survey.instances.find((one) => one.service === service && one.name === name) ?? {};
    if (rollout?.version && version) return version === rollout.version;
    return startedAt === undefined ? undefined : startedAt >= time - survey.period.slack;
  };
  const [ill = [], well = []] = [spread?.ill.map(isNew), spread?.well.map(isNew)];
  if (ill.includes(false)) return "old too";
  if (!ill.includes(true)) return "unknown";
  return well.includes(true) ? "some new" : "new only";
}

function candidatesFor({ service, clues }: Suspect, { onset, spread }: Trouble, survey: Survey): Candidate[] {
  const { period, observed, templates, topology, releases } = survey;
  const said = clues
    .flatMap(({ sample, symptom, ended }) => (symptom === "errors" && !ended && sample) || [])
    .join("\n");
  const routine = templates.flatMap(({ service: writer, level, lines: [first] }) =>
    writer === service && level === "routine" && first.time < onset ? first.message : [],
  );
  const tieOf = tiesTo(said, [...observed, ...routine].join(" "), releases);
  const tokens = new Set(said.match(/\w[\w.-]*\w/g));
  const isNear = (to: string): boolean => topology.above(service).has(to) || topology.callees(service).includes(to);

  return releases.flatMap((release): Candidate[] => {
    const { service: to, time, ref } = release;
    const reach =
      to === service && (release.kind === "deploy" || release.rollout) ? reachOf(release, spread, survey) : "unknown";
    // An instance cannot fail before it exists, so there the clocks are at fault.
    const precedes = time <= onset + (reach === "new only" ? period.slack : 0);
    if (!precedes || (to && to !== service && !isNear(to))) return [];
    const age = Math.max(0, onset - time);
    const fresh = isFresh(age, onset, period);
    // Where old instances are still at work and well, the comparison needs no clock.
    const prompt = (fresh && age <= ROLLOUT_MS) || (reach === "new only" && (fresh || spread?.well.length !== 0));
    const isNamed = fresh && tokens.has(ref);
    const { shared, tie } = tieOf(release);
    const words = isNamed ? { shared: [ref, ...shared], tie: tie + STRONG_TIE } : { shared, tie };
    return [{ ...release, ...words, age, fresh, prompt, reach, direct: isNamed || to === service }];
  });
}

export function judgeChanges(suspect: Suspect, trouble: Trouble, survey: Survey): ChangeVerdict {
  const candidates = candidatesFor(suspect, trouble, survey)
    .filter(({ reach }) => reach !== "old too" && reach !== "some new")
    .sort((a, b) => b.tie - a.tie || Number(b.direct) - Number(a.direct));
  const apartFrom = (one?: Candidate): Candidate[] => candidates.filter(({ ref }) => !one || !isSameRef(ref, one.ref));

  const [best] = candidates;
  const byWords =
    best && best.tie >= STRONG_TIE && best.tie >= CLEAR * (apartFrom(best)[0]?.tie ?? 0) ? best : undefined;
  const recent = candidates.filter(({ fresh, direct }) => fresh && direct).sort((a, b) => a.age - b.age);
  const [last] = recent;
  const isAlone = last?.reach === "new only" || recent.every(({ ref }) => last && isSameRef(ref, last.ref));
  const oldOnesWork = last?.reach === "new only" && Boolean(trouble.spread?.well.length);
  const mayBeCode = oldOnesWork || !isOfTheMachine(trouble.headline.sample ?? "");
  const byTiming = trouble.startsHere && mayBeCode && last?.prompt && isAlone ? last : undefined;
  const outweighsTiming =
    byWords && byTiming?.reach !== "new only" && (byWords.fresh || byWords.tie >= CLEAR * STRONG_TIE);
  const blamed = outweighsTiming ? byWords : (byTiming ?? byWords);

  const isRival = ({ fresh, direct, kind, service, age, tie }: Candidate): boolean => {
    if (!fresh || kind === "commit") return false;
    if (!blamed) return direct && !trouble.surge;
    if (direct) return blamed.reach !== "new only" || age < blamed.age || tie >= STRONG_TIE;
    // A flag that names no service, or a dependency's deploy, may be what this service tripped over.
    const mayReach = !service || survey.topology.callees(suspect.service).includes(service);
    return mayReach && blamed.reach !== "new only" && blamed.tie < STRONG_TIE && (age < blamed.age || tie > blamed.tie);
  };
  return { blamed, rivals: apartFrom(blamed).filter(isRival) };
}
