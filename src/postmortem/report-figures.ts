// What the report across incidents keeps of one.
import { causesIn } from "../incident/diagnosis/result.ts";
import type { Figures } from "../incident/postmortem/events.ts";
import { groupsOf, sortBy, uniq } from "../lib/collections.ts";
import type { Episode } from "./episodes.ts";
import { momentsOf } from "./record/record.ts";
import type { Story } from "./story.ts";
import { firstByPerson, timeToAcknowledge, timeToDetect, timeToMitigate } from "./times.ts";
import { clause } from "./wording.ts";

const MOST_ALERTS = 5;

const KINDS: Record<string, string> = {
  down: "was down",
  slow: "was slow",
  instance: "had one bad instance",
  traffic: "got too much traffic",
  leak: "leaked",
  saturation: "ran out of a resource",
  limit: "had a limit lowered",
  cluster: "could not run on the cluster",
};

function kindOfCause({ cause, stated, change }: Episode): string[] {
  if (!cause?.service) return [stated?.text ?? cause?.statement].flatMap((text) => (text ? clause(text, 120) : []));
  return [
    change || cause.change ? `A change to ${cause.service}` : `${cause.service} ${KINDS[cause.kind ?? ""] ?? "failed"}`,
  ];
}

export function figuresOf({ record, episodes, changes }: Story): Figures {
  const [first] = episodes;
  const alerts = groupsOf(momentsOf(record, "alert_fired"), ({ alert = "" }) => alert).map(
    ({ first: { alert = "" }, rows }) => ({
      title: alert,
      times: rows.length,
    }),
  );
  return {
    detect: timeToDetect(first)?.ms,
    // Nobody acknowledges what they opened themselves, and its zero would flatter the median.
    acknowledge: firstByPerson(first)?.eventKind === "incident_created" ? undefined : timeToAcknowledge(first)?.ms,
    mitigate: timeToMitigate(first)?.ms,
    causes: uniq(episodes.flatMap(kindOfCause)),
    alerts: sortBy(alerts, [({ times }) => -times]).slice(0, MOST_ALERTS),
    overruled: episodes.some(({ stated }) => stated) && record.diagnoses.some((one) => causesIn(one).length > 0),
    confirmed: episodes.some(({ cause }) => cause?.confirmation),
    neededNothing: changes.length === 0,
  };
}
