import { accept, type Decider, ifAllowed, record, sequence } from "../../src/incident/decision.ts";
import type { Precedent } from "../../src/incident/diagnosis/precedent.ts";
import type { PlaybookMatch, Playbooks } from "../../src/incident/playbook.ts";

export interface PlaybookDeps {
  playbooks: Playbooks;
  followPlaybook(name: string): Decider;
}

const HINT_SCORE = 0.5;

/** A description mentions much in passing, so it takes a strong match there even to suggest a playbook. */
function hintedAt(playbooks: Playbooks, description = ""): PlaybookMatch | undefined {
  const found = playbooks.match(description);
  return found?.advice === "follow" ? { ...found, score: HINT_SCORE, advice: "suggest" } : undefined;
}

/** Once for each incident: follows a playbook, suggests one, or says that none matches. */
export const matchPlaybookOnce =
  ({ playbooks, followPlaybook }: PlaybookDeps): Decider =>
  (incident, context) => {
    if (incident.investigation.searchedPlaybooks) return accept();
    const found = playbooks.match(incident.title) ?? hintedAt(playbooks, incident.alerts[0]?.description);
    const match = found && { name: found.playbook.name, score: found.score, advice: found.advice };
    const following = match?.advice === "follow" ? [ifAllowed(followPlaybook(match.name))] : [];
    return sequence(record({ type: "playbook_searched", match }), ...following)(incident, context);
  };

/** Shows the precedents, unless the channel has seen them all. */
export const showPrecedents =
  (precedents: Precedent[]): Decider =>
  ({ investigation }) => {
    const seen = new Set(investigation.precedents.map(({ incidentId }) => incidentId));
    return accept(
      precedents.every(({ incidentId }) => seen.has(incidentId)) ? [] : [{ type: "precedents_found", precedents }],
    );
  };
