import { FALLBACK_THREAD } from "../../../blocks/fallback-thread.ts";
import type { Post, Team } from "../../../blocks/post.ts";
import { liveCards, pinnedCard } from "../../../blocks/timeline.ts";
import { isOpen, SYSTEM } from "../../incident/basics.ts";
import { schedule } from "../../incident/decision.ts";
import type { Artifacts, IncidentLog } from "../../incident/ports.ts";
import { DELIVER, type Job, type JobHandler } from "../../incident/work.ts";
import { after } from "../../lib/time.ts";
import type { Logger } from "../../observability/logger.ts";
import { backoffMs, RetryLater } from "../../queue/retry-later.ts";
import type { Sql } from "../../store/database.ts";
import { readLoudEvents } from "../../store/incident-rows.ts";
import { slackLedger } from "../../store/slack-ledger.ts";
import { ensureChannel } from "../channel/create.ts";
import type { PacedSlack } from "../transport/pacing.ts";
import { backlogOf } from "./backlog.ts";
import { keyOf, nextBundle } from "./batch.ts";
import { unlessRefused } from "./errors.ts";
import { openPoster } from "./poster.ts";
import { alone, createRoute, fallbackCard } from "./route.ts";

// Then the log is read again, so that a backlog holds up neither an approval card nor an edit.
const CALLS_IN_A_PASS = 5;
// While a channel is at its limit, batchable posts gather for this long between passes.
const GATHER_MS = 1000;
// A channel's own limit never asks for a longer wait.
const LONGEST_GATHERING_MS = 6000;
const PIN = "pin";

export interface DeliveryDeps {
  slack: PacedSlack;
  sql: Sql;
  incidents: IncidentLog;
  artifacts: Artifacts;
  team: Team;
  /** The announcements channel, if there is one. */
  announcements: string | undefined;
  log: Logger;
}

const keysAround = (post: Post): string[] =>
  post.kind !== "reaction" && post.threadOf ? [post.key, post.threadOf] : [keyOf(post)];

/** Resolves with how long the step must wait for one of Slack's limits, if it must. */
const waitOf = (step: Promise<unknown>): Promise<number | undefined> =>
  step.then(
    () => undefined,
    (error: unknown) => (error instanceof RetryLater ? error.delayMs : Promise.reject(error)),
  );

/** New events end a wait that is returned, and not one that is thrown. */
function nextPass(postWait: number | undefined, otherWaits: (number | undefined)[]): Date | undefined {
  if (postWait !== undefined && postWait < LONGEST_GATHERING_MS) throw new RetryLater(Math.min(postWait, GATHER_MS));
  const waits = [postWait, ...otherWaits].filter((wait) => wait !== undefined);
  return waits.length > 0 ? after(new Date(), Math.min(...waits)) : undefined;
}

/** Brings an incident's channel level with its log: the channel, its card, approvals, each event in order, the edits. */
export function deliveryJob(deps: DeliveryDeps): JobHandler {
  const { slack, sql, incidents, artifacts, team, announcements, log } = deps;

  return async ({ incidentId, signal }: Job): Promise<Date | undefined> => {
    const ledger = slackLedger(sql, incidentId);
    const [incident, cursor] = await Promise.all([incidents.load(incidentId), ledger.cursor()]);
    if (incident.archived && !isOpen(incident)) return undefined;
    const [home, events] = await Promise.all([
      ensureChannel({ slack, ledger, incidents }, incident),
      readLoudEvents(sql, incidentId, cursor),
    ]);
    const { posts, through, urgent } = backlogOf(incident, events, team);
    const card = pinnedCard(incident);
    const cards = [...liveCards(incident, team), fallbackCard(incident)];
    const liveKeys = new Set(cards.map(({ key }) => key));
    const inHand = [...urgent, ...posts.map(({ post }) => post)];

    const readArtifact = (path: string): Promise<string | undefined> => artifacts.read(incidentId, path);
    const poster = await openPoster({ slack, ledger, incidentId, readArtifact, log }, [
      FALLBACK_THREAD,
      PIN,
      ...liveKeys,
      ...inHand.flatMap(keysAround),
    ]);
    const { known } = poster;
    const send = createRoute({ incident, home, announcements, poster, log });
    const isUnsent = (post: Post): boolean => !known.has(keyOf(post));

    async function pinCard(channel: string): Promise<void> {
      const timestamp = known.get(card.key)?.ts;
      if (!timestamp || known.has(PIN)) return;
      const refusal = await unlessRefused(slack.client.pins.add({ channel, timestamp }));
      if (refusal && refusal !== "already_pinned") log.warn({ incidentId, refusal }, "Slack refused to pin the card");
      await ledger.setDigest(PIN, null);
    }

    async function sendCard(channel: string): Promise<void> {
      if (!isUnsent(card)) return;
      // A fallback thread has a card of its own.
      await unlessRefused(poster.send(alone(card), { channel }));
    }

    /** With nowhere to post, the backlog stays, and the next event tries again. */
    async function sendBacklog(): Promise<void> {
      const surroundings = { isLive: (key: string) => liveKeys.has(key), tsOf: (key: string) => known.get(key)?.ts };
      for (let calls = 0; ; calls++) {
        signal.throwIfAborted();
        const [first, ...rest] = inHand.filter(isUnsent);
        if (!first && through === incident.version) return;
        if (!first || calls === CALLS_IN_A_PASS) throw new RetryLater(0);
        if (!(await send(nextBundle([first, ...rest], surroundings)))) return;
      }
    }

    /** For a pin or an edit, which no post may wait for, even while it fails. Resolves with when to try again. */
    const aside = (key: string, step: Promise<void>): Promise<number | undefined> =>
      waitOf(step).catch(async (err: unknown) => {
        log.warn({ err, incidentId, key }, "A pin or an edit failed and will be retried");
        return backoffMs("delivery", await ledger.count(`failed ${key}`));
      });

    const { channel } = home;
    const postWait = (channel ? await waitOf(sendCard(channel)) : undefined) ?? (await waitOf(sendBacklog()));
    const delivered = (posts.find(({ post }) => isUnsent(post))?.seq ?? through + 1) - 1;
    if (delivered > cursor) await ledger.advance(delivered);
    const otherWaits = [];
    for (const live of cards) {
      signal.throwIfAborted();
      otherWaits.push(await aside(live.key, poster.refresh(live)));
      // A worker that has lost the job may just have put old content over its successor's.
      if (signal.aborted) await incidents.decide(incidentId, SYSTEM, schedule(DELIVER));
    }
    if (channel) otherWaits.push(await aside(PIN, pinCard(channel)));
    return nextPass(postWait, otherWaits);
  };
}
