import { hash } from "node:crypto";
import { z } from "zod";
import { closeTicket } from "../../incident/integrations/decide.ts";
import type { FiledTicket } from "../../incident/integrations/state.ts";
import { Refused, Unavailable } from "../../integrations/api.ts";
import type { Ticket, Tracker } from "../../integrations/integration.ts";
import { messageOf } from "../../lib/errors.ts";
import { after, HOUR, MINUTE } from "../../lib/time.ts";
import type { Run, Task } from "../task.ts";

const CLOCK_SKEW_MS = 10 * MINUTE;
const LOOK_AGAIN_MS = 2000;

const ticketsOf = ({ incident, integrationId }: Run): FiledTicket[] =>
  incident.integrations.tickets.filter((ticket) => ticket.integrationId === integrationId);

/** For how long after this failure the ticket may yet turn up. A gateway's time-out says nothing of what lies behind it. */
function unconfirmedFor(error: unknown, { lagMs }: Tracker): number {
  if (error instanceof Refused || (error instanceof Unavailable && error.neverConnected)) return 0;
  const status = error instanceof Unavailable ? error.status : undefined;
  if (status === undefined || status === 502 || status === 504) return lagMs;
  return status >= 500 ? lagMs / 15 : 0;
}

/**
 * Trackers take no idempotency key. So each try is noted first, and the next one looks for what it may have made.
 * Undefined while that may yet turn up.
 */
async function createOnce(
  run: Run,
  tracker: Tracker,
  { followUpId, seq, requestedAt }: FiledTicket,
): Promise<Ticket | undefined> {
  const { incident, channelUrl, notes, redacted } = run;
  const key = `sitrep-${hash("sha256", JSON.stringify([incident.id, seq, requestedAt])).slice(0, 16)}`;
  const unconfirmedUntil = await notes.read(key, z.number());
  if (unconfirmedUntil !== undefined) {
    const found = await tracker.find(key, after(requestedAt, -CLOCK_SKEW_MS)).catch((error: unknown) => {
      // A search that is refused settles nothing, and must not free the item to be filed again.
      throw error instanceof Refused ? new Unavailable(messageOf(error)) : error;
    });
    if (found || Date.now() < unconfirmedUntil) return found;
  }
  const item = incident.postmortem?.followUps.find(({ id }) => id === followUpId);
  if (!item) throw new Refused("it is no longer in the postmortem");
  await notes.write(key, Date.now() + tracker.lagMs);
  const words = redacted({ text: item.text, incidentTitle: incident.title });
  return tracker.create({ key, channelUrl, ...words }).catch(async (error: unknown) => {
    await notes.write(key, Date.now() + unconfirmedFor(error, tracker));
    throw error;
  });
}

export const fileTickets: Task = {
  id: "file-tickets",
  consequence: "an action item is not yet filed",
  isWokenBy: ({ type }, _incident, { tracker }) => tracker !== undefined && type === "ticket_requested",

  async send(run) {
    const { tracker } = run.integration;
    if (!tracker) return undefined;
    let inDoubt = false;
    for (const ticket of ticketsOf(run).filter(({ opened }) => !opened)) {
      const { followUpId } = ticket;
      try {
        const made = await createOnce(run, tracker, ticket);
        if (made)
          await run.record({ type: "ticket_opened", followUpId, ticketId: made.id, label: made.label, url: made.url });
        else inDoubt = true;
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        const reason = `${run.integrationId} did not take it, as ${run.reasonOf(error)}`;
        await run.record({ type: "ticket_dropped", followUpId, reason });
      }
    }
    return inDoubt ? after(new Date(), LOOK_AGAIN_MS) : undefined;
  },
};

/** A ticket that has been open for long is asked about less often, so that hundreds stay within a rate limit. */
const pauseFor = (openedAt: string, { pollSeconds }: Tracker): number =>
  Math.max(pollSeconds * 1000, Math.min((Date.now() - Date.parse(openedAt)) / 100, HOUR));

/** By asking, which needs no way in from the tracker. */
export const watchTickets: Task = {
  id: "watch-tickets",
  consequence: "action items are not ticked off when their issues close",
  isWokenBy: ({ type }, { integrations }, { tracker }) =>
    tracker !== undefined &&
    integrations.tickets.length > 0 &&
    (type === "ticket_opened" || type === "follow_up_changed"),

  async send(run) {
    const { tracker } = run.integration;
    const isUndone = (id: string): boolean =>
      !!run.incident.postmortem?.followUps.some((item) => item.id === id && !item.done);
    const waits: number[] = [];
    for (const { followUpId, opened, closed } of ticketsOf(run)) {
      if (!tracker || !opened || closed || !isUndone(followUpId)) continue;
      const state = await tracker.stateOf(opened.ticketId);
      if (state === "closed") await run.decide(closeTicket(followUpId));
      if (state === "gone") await run.record({ type: "ticket_dropped", followUpId, reason: `${opened.label} is gone` });
      if (state === "open") waits.push(pauseFor(opened.at, tracker));
    }
    return waits.length > 0 ? after(new Date(), Math.min(...waits)) : undefined;
  },
};
