import type { LeadingSignal } from "../../incident/snapshot.ts";
import { titleOf } from "../changes/releases.ts";
import type { Analysis } from "./case.ts";

const MAX_CHANGES = 3;

/** The leading suspect's own series or, where it has none, the clearest of those that it accounts for. */
export function leadingSignal({ cases: [leading], suspects, survey }: Analysis): LeadingSignal | undefined {
  if (!leading) return undefined;
  const { suspect, trouble } = leading;
  const felt = suspects
    .flatMap(({ clues }) => clues)
    .filter(({ causedBy }) => causedBy?.clue.service === suspect.service);
  const clues = [trouble.surge ?? trouble.headline, ...suspect.clues, ...felt.sort((a, b) => b.weight - a.weight)];
  const series = clues.find(({ shift, weight }, place) => shift && (place === 0 || weight >= 0.2))?.shift?.series;
  if (!series) return undefined;

  const { onset } = trouble;
  const near = new Set([undefined, series.service, suspect.service, ...survey.topology.callers(suspect.service)]);
  const [start = onset, end = onset] = [series.times[0], series.times.at(-1)];
  const changes = survey.releases
    .filter(({ kind, service, time }) => kind !== "commit" && near.has(service) && time >= start && time <= end)
    .sort((a, b) => Math.abs(a.time - onset) - Math.abs(b.time - onset))
    .slice(0, MAX_CHANGES)
    .map((change) => {
      const isOwn = !change.service || change.service === series.service;
      return { time: change.time, label: isOwn ? titleOf(change) : `${change.service} ${change.kind}` };
    });
  const marks = [{ time: onset, label: "onset" }, ...changes];
  return { series, marks: marks.map(({ time, label }) => ({ at: new Date(time).toISOString(), label })) };
}
