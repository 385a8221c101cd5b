import { CHANGE_WINDOW_MS } from "../../incident/postmortem/decide.ts";
import { capitalised, formatDuration } from "../../lib/text.ts";
import { type Leading, strongestEvidence } from "../cause.ts";
import { type Change, isEarlierRemedy } from "../changes.ts";
import { deny, say } from "../citations.ts";
import type { Episode } from "../episodes.ts";
import type { Labelled } from "../markdown.ts";
import { type IncidentRecord, momentsOf, type Source } from "../record/record.ts";
import type { Story } from "../story.ts";
import { timeOf } from "../timestamps.ts";
import { clause, quote } from "../wording.ts";
import { causeOf, priorChangeName, sourceName, whatWasSeen } from "./phrases.ts";

export const ENOUGH_LEVELS = 3;
const MOST_CANDIDATES = 2;

const level = (label: string, text: string, ...sources: Source[]): Labelled => ({ label, ...say(text, ...sources) });

const describeChange = (change: Change, { noticed }: Episode): string =>
  `${capitalised(priorChangeName(change))}, ${quote(change.description)}, came ${formatDuration(timeOf(noticed.at) - timeOf(change.executedAt))} before the trouble was noticed`;

/** Changes from the half hour before, the nearest first. One that Sitrep has since undone explains nothing. */
function candidates({ priorChanges }: Story, episode: Episode, service?: string): Labelled[] {
  const ahead = ({ executedAt }: Change): number => timeOf(episode.noticed.at) - timeOf(executedAt);
  const isUndone = (change: Change): boolean =>
    priorChanges.some(
      (later) => later.service === change.service && isEarlierRemedy(later) && ahead(later) < ahead(change),
    );
  return priorChanges
    .filter((change) => ahead(change) >= 0 && ahead(change) <= CHANGE_WINDOW_MS && !isUndone(change))
    .filter((change) => !service || change.service === service)
    .sort((a, b) => ahead(a) - ahead(b))
    .slice(0, MOST_CANDIDATES)
    .map((change) => level("Candidate change, with no evidence for a link", describeChange(change, episode), change));
}

/** A change that has its own level is not quoted here as well. */
function evidenceFor(cause: Leading, change: Change | undefined, { files }: IncidentRecord): Labelled[] {
  return strongestEvidence(cause)
    .filter(({ source }) => !change || !source.includes("changes"))
    .map(({ source, snippet, path }) =>
      level(
        "Evidence",
        capitalised(`${sourceName(source)} showed ${quote(snippet)}`),
        cause,
        path.endsWith(".json") && files.has(path) && path,
      ),
    );
}

/** Each level rests on the one before it, so the chain ends at the first that the record cannot fill. */
export function fiveWhys(story: Story, episode: Episode): Labelled[] {
  const { record, title } = story;
  const { cause, change, impact, noticed } = episode;
  const symptom = impact?.symptom
    ? level("Symptom", whatWasSeen(story, episode), impact, noticed.source)
    : level("Symptom", clause(title), noticed.source);
  const said = causeOf(episode);
  if (!said) return [symptom];
  return [
    symptom,
    level(`Cause, ${said.certainty}`, said.text, ...said.sources),
    ...(cause ? evidenceFor(cause, change, record) : []),
    ...(change ? [level("Change that the evidence ties in", describeChange(change, episode), change, cause)] : []),
  ];
}

/** What a reader should weigh too: evidence against the cause, and changes that nothing ties to it. */
export function openQuestions(story: Story, episode: Episode): Labelled[] {
  const { cause, stated, guess, noticed } = episode;
  if (stated) return [];
  if (!cause)
    return [deny(story.record, "The cause is not established", guess ?? noticed.source), ...candidates(story, episode)];
  const against = cause.contradictingEvidence
    .slice(0, 2)
    .map(({ source, snippet }) => say(`Against the hypothesis, ${sourceName(source)} showed ${quote(snippet)}`, cause));
  const blamesNoChange = cause.service && !cause.change && !episode.change;
  return [...against, ...(blamesNoChange ? candidates(story, episode, cause.service) : [])];
}

export const codeFixes = ({ record }: Story): Labelled[] =>
  momentsOf(record, "fix_reported", "fix_checked").flatMap((moment) => {
    if (!moment.fix) return say(clause(moment.summary), moment);
    const { id, proven, confidence, rootCause, files, change, risks } = moment.fix;
    return [
      say(`Fix ${id} is ${proven ? "" : "not "}proven by tests, at ${confidence}% confidence`, moment),
      level("Cause in the code", clause(rootCause, 800), moment),
      level(`Change to ${clause(files.join(", "))}`, clause(change, 800), moment),
      ...risks.map((risk) => level("Risk", clause(risk), moment)),
    ];
  });
