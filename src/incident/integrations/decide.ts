import { after, DAY, MINUTE } from "../../lib/time.ts";
import { isOpen } from "../basics.ts";
import { accept, type Decider, refuse } from "../decision.ts";
import type { NewEvent, NewEventOf } from "../events.ts";
import { ended } from "../lifecycle/transition.ts";
import { ticketFor } from "./state.ts";

const LONGEST_SILENCE_MS = 7 * DAY;

/** With no time, the silence is lifted. */
export const requestSilence =
  (minutes: number, byApprover: boolean): Decider =>
  (incident, { now }) => {
    if (!byApprover) return refuse("not_approver", "Only an approver can silence alerts, or lift a silence.");
    if (!isOpen(incident)) return ended(incident);
    if (minutes * MINUTE > LONGEST_SILENCE_MS) return refuse("too_long", "A silence lasts 7 days at most.");
    if (minutes > 0) return accept([{ type: "silence_requested", endsAt: after(now, minutes * MINUTE).toISOString() }]);
    const isSilenced = new Date(incident.integrations.silence?.endsAt ?? 0) > now;
    return isSilenced ? accept([{ type: "silence_requested" }]) : refuse("not_silenced", "Nothing is silenced here.");
  };

export const requestPage =
  (whom: Omit<NewEventOf<"page_requested">, "type">): Decider =>
  (incident) =>
    isOpen(incident) ? accept([{ type: "page_requested", ...whom }]) : ended(incident);

export const requestTicket =
  (followUpId: string, integrationId: string): Decider =>
  ({ postmortem, integrations }) => {
    const item = postmortem?.followUps.find(({ id }) => id === followUpId);
    if (!item) return refuse("unknown_item", "That action item is not in the latest postmortem.");
    if (item.done) return refuse("wrong_status", "That action item is already done.");
    const ticket = ticketFor(integrations, followUpId);
    if (ticket)
      return refuse("filed", `That is already ${ticket.opened ? `filed as ${ticket.opened.label}` : "being filed"}.`);
    return accept([{ type: "ticket_requested", followUpId, integrationId }]);
  };

export const closeTicket =
  (followUpId: string): Decider =>
  ({ postmortem, integrations }) => {
    const ticket = ticketFor(integrations, followUpId);
    if (!ticket?.opened || ticket.closed) return accept();
    const facts: NewEvent[] = [{ type: "ticket_closed", followUpId, label: ticket.opened.label }];
    const item = postmortem?.followUps.find(({ id }) => id === followUpId);
    if (item && !item.done) facts.push({ type: "follow_up_changed", ...item, done: true, change: "done" });
    return accept(facts);
  };

export const proposePullRequest =
  (proposal: NewEventOf<"pull_request_proposed">): Decider =>
  ({ postmortem, integrations }) => {
    if (postmortem?.revision !== proposal.revision || postmortem.requested) {
      return refuse("superseded", "A newer postmortem is on its way. Try again once it is posted.");
    }
    const twin = integrations.pullRequests.find(
      ({ revision, repository, stage }) =>
        revision === proposal.revision && repository === proposal.repository && !["rejected", "failed"].includes(stage),
    );
    if (!twin) return accept([proposal]);
    return refuse(
      "proposed",
      twin.url ? `This version is already at ${twin.url}` : "This version is already proposed.",
    );
  };

/** An approval is for one version's files. A newer version ends the request. */
export const decidePullRequest =
  (requestSeq: number, approved: boolean, byApprover: boolean): Decider =>
  ({ integrations }) => {
    if (!byApprover) return refuse("not_approver", "Only an approver can decide that.");
    const stage = integrations.pullRequests.find(({ seq }) => seq === requestSeq)?.stage;
    if (stage === "superseded")
      return refuse("superseded", "There is a newer postmortem. `/incident publish` proposes it.");
    if (stage !== "waiting") return refuse("wrong_status", "That has been decided already.");
    return accept([{ type: "pull_request_decided", requestSeq, approved }]);
  };
