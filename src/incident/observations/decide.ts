import { after } from "../../lib/time.ts";
import { accept, type Decider, refuse } from "../decision.ts";
import type { NewEvent } from "../events.ts";
import type { Incident } from "../state.ts";
import { DIAGNOSE } from "../work.ts";
import { type Remark, remarkText } from "./events.ts";
import type { Observation } from "./state.ts";

export const observationFrom = ({ observations }: Incident, ts: string): Observation | undefined =>
  observations.findLast(({ messageTs }) => messageTs === ts);

/** While the cause is open, remarks made within `batchSeconds` of each other start one diagnosis between them. */
const reconsider =
  (fact: NewEvent, batchSeconds: number): Decider =>
  ({ status }, { now }) =>
    accept([fact], status === "investigating" ? [{ ...DIAGNOSE, at: after(now, batchSeconds * 1000) }] : []);

export const observe =
  (remark: Remark, batchSeconds: number): Decider =>
  (incident, context) => {
    if (remark.messageTs && observationFrom(incident, remark.messageTs)) {
      return refuse("duplicate", "That message is already on the timeline.");
    }
    const observationId = `o${incident.observations.length + 1}`;
    return reconsider({ type: "observation_recorded", observationId, ...remark }, batchSeconds)(incident, context);
  };

/** `change` gives nothing when Slack's event brings no news, as a redelivered one does. */
const amend =
  (id: string, batchSeconds: number, change: (observation: Observation) => NewEvent | undefined): Decider =>
  (incident, context) => {
    const observation = incident.observations.find((known) => known.id === id);
    if (!observation || observation.deleted) return refuse("no_observation", `There is no observation ${id}.`);
    const fact = change(observation);
    return fact ? reconsider(fact, batchSeconds)(incident, context) : accept();
  };

const editedSince = ({ editTs }: Observation, ts: string | undefined): boolean => Number(editTs) >= Number(ts);

export const confirmObservation = (observationId: string, batchSeconds: number, reactionTs?: string): Decider =>
  amend(observationId, batchSeconds, (observation) =>
    observation.confirmedBy || editedSince(observation, reactionTs)
      ? undefined
      : { type: "observation_confirmed", observationId, text: remarkText(observation) },
  );

export const editObservation = (observationId: string, text: string, editTs: string, batchSeconds: number): Decider =>
  amend(observationId, batchSeconds, (observation) =>
    observation.text === text || editedSince(observation, editTs)
      ? undefined
      : { type: "observation_edited", observationId, text, editTs },
  );

export const deleteObservation = (observationId: string, batchSeconds: number): Decider =>
  amend(observationId, batchSeconds, () => ({ type: "observation_deleted", observationId }));
