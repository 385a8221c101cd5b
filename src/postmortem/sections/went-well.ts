import type { Sentence } from "../../incident/postmortem/events.ts";
import { groupsOf } from "../../lib/collections.ts";
import { say } from "../citations.ts";
import { momentsOf } from "../record/record.ts";
import type { Story } from "../story.ts";
import { elapsed } from "../timestamps.ts";
import { clause, quote } from "../wording.ts";
import { actionName, stepName } from "./phrases.ts";

/** Of the verdicts on one hypothesis, the last stands. */
function disprovedInTimeline({ record }: Story): Sentence[] {
  const verdicts = momentsOf(record, "loop_ended", "hypothesis_ruled_out", "hypothesis_confirmed").filter(
    ({ outcome }) => outcome !== "unsettled",
  );
  return groupsOf(verdicts, ({ cause }) => cause?.statement ?? "").flatMap(({ last }) => {
    const hypothesis = `The hypothesis ${quote(last.cause?.statement ?? "")}`;
    if (last.kind === "hypothesis_ruled_out") return say(`${hypothesis} was ruled out`, last);
    return last.outcome === "disproved" ? say(`${hypothesis} was tested and disproved`, last) : [];
  });
}

const disprovedElsewhere = ({ record, episodes: [{ cause, guess }] }: Story): Sentence[] => [
  ...record.disproofs.map((note) => say(`A hypothesis was disproved: ${clause(note.statement)}`, note)),
  ...record.contradictions
    .filter(({ id }) => id !== (cause ?? guess)?.id)
    .map((one) =>
      say(`The hypothesis ${quote(one.statement)} was tested, and contradicted by ${quote(one.snippet)}`, one),
    ),
];

export function wentWell(story: Story): Sentence[] {
  const { record, changes, recovery, episodes } = story;
  const steps = record.steps.flatMap((step) => {
    if (step.status === "success") return say(`Step ${stepName(step)} succeeded`, step);
    return step.status === "recovered_via_rollback" ? say(`Step ${stepName(step)} was cleanly undone`, step) : [];
  });
  const actions = changes
    .filter(({ role, type }) => role !== "undo" && type !== "manual")
    .flatMap((change) => {
      const action = actionName(change);
      if (change.last.status === "rolled-back") return say(`${action} was cleanly undone`, change.last);
      return episodes.some(({ remedy }) => remedy === change)
        ? say(`${action} ran cleanly, and recovery followed`, change.done)
        : [];
    });
  const diagnosed = episodes.flatMap(({ timeline, cause, noticed }) => {
    const named = timeline.find(({ refPath }) => refPath && cause?.citation.startsWith(refPath));
    const took = elapsed(noticed.at, named?.timestamp);
    return took ? say(`The cause was named ${took} after the trouble was noticed`, noticed.source, named) : [];
  });
  return [
    ...diagnosed,
    ...disprovedInTimeline(story),
    ...disprovedElsewhere(story),
    ...steps,
    ...actions,
    ...(recovery?.verified && story.ending && !story.ending.override
      ? [say("Recovery was proven on the metrics before the incident was closed", ...recovery.sources)]
      : []),
  ];
}
