import type { Actor } from "../basics.ts";
import type { IncidentEvent } from "../events.ts";
import { type CommandResult, succeeded } from "./events.ts";
import type { Proposal } from "./proposal.ts";

export interface Action extends Proposal {
  id: string;
  status: "proposed" | "approved" | "rejected" | "lapsed" | "running" | "executed" | "failed" | "unknown";
  proposedBy: Actor;
  decidedBy?: Actor;
  lapseReason?: string;
  result?: CommandResult;
}

export const isPending = ({ status }: Action): boolean => status === "proposed" || status === "approved";

export const runningAction = (actions: readonly Action[]): Action | undefined =>
  actions.find(({ status }) => status === "running");

export const findAction = (actions: readonly Action[], actionId: string): Action | undefined =>
  actions.find(({ id }) => id === actionId);

export function evolveActions(actions: readonly Action[], event: IncidentEvent): readonly Action[] {
  const update = (id: string, change: Partial<Action>): Action[] =>
    actions.map((action) => (action.id === id ? { ...action, ...change } : action));

  switch (event.type) {
    case "action_proposed":
      return [...actions, { ...event.proposal, id: event.actionId, status: "proposed", proposedBy: event.actor }];
    case "action_approved":
      return update(event.actionId, { status: "approved", decidedBy: event.actor });
    case "action_rejected":
      return update(event.actionId, { status: "rejected", decidedBy: event.actor });
    case "action_lapsed":
      return update(event.actionId, { status: "lapsed", lapseReason: event.reason });
    case "action_started":
      return update(event.actionId, { status: "running" });
    case "action_finished":
      return update(event.actionId, { status: succeeded(event.result) ? "executed" : "failed", result: event.result });
    case "action_outcome_unknown":
      return update(event.actionId, { status: "unknown" });
    default:
      return actions;
  }
}
