import { after, MINUTE } from "../../lib/time.ts";
import { isOpen } from "../basics.ts";
import { accept, type Decider, record, schedule, sequence } from "../decision.ts";
import { currentEpisode } from "../episodes/state.ts";
import type { NewEvent, NewEventOf } from "../events.ts";
import { SYNC_CHANNEL_SETUP } from "../lifecycle/jobs.ts";
import { isMoreSevere } from "../lifecycle/severity.ts";
import { moveTo } from "../lifecycle/transition.ts";
import { relapse, settleClose } from "../recovery/decide.ts";
import type { Incident } from "../state.ts";
import { DELIVER, VERIFY, WATCH, type Work } from "../work.ts";
import { type Alert, isQuiet } from "./events.ts";
import { burstAt, hasRow, total } from "./tally.ts";

export type AlertNews = NewEventOf<"alert_fired" | "alert_resolved" | "alert_worsened" | "alert_repeated">;

/** The rest of a burst is only counted. */
const MESSAGES_IN_A_BURST = 3;
/** A storm's count is what people watch. Elsewhere it is small print. */
const COUNT_DELAY_MS = { least: 1000, inStorm: 10_000, most: MINUTE };

function messagesLeft({ status, tally, snoozedUntil }: Incident, now: Date): number {
  if (!isOpen({ status }) || (snoozedUntil && new Date(snoozedUntil) > now)) return 0;
  return MESSAGES_IN_A_BURST - burstAt(tally, now.toISOString()).messages;
}

/** A count can wait, and the longer a burst lasts the longer it may, so that a storm costs few edits. */
function workPutOff({ tally, storm }: Incident, news: readonly AlertNews[], now: Date): Work[] {
  const { least, inStorm, most } = COUNT_DELAY_MS;
  const age = now.getTime() - Date.parse(burstAt(tally, now.toISOString()).beganAt);
  const at = after(now, Math.min(Math.max(age, least), storm ? inStorm : most));
  // Only a service's first alert can bring owners to invite, or links to bookmark.
  const hasNewcomer = news.some((item) => item.type === "alert_fired" && !hasRow(tally, item.alert.service));
  return (hasNewcomer ? [DELIVER, SYNC_CHANNEL_SETUP] : [DELIVER]).map(({ kind, lane }) => ({ kind, lane, at }));
}

/** Records what the senders said. An alert more severe than its incident raises it, which is never quiet. */
const note =
  (news: readonly AlertNews[]): Decider =>
  (incident, { now }) => {
    let { severity } = incident;
    let left = messagesLeft(incident, now);
    let hasWarned = isOpen(incident) || incident.archived || incident.warnedOfFiring;
    const facts = news.flatMap((item): NewEvent[] => {
      // Senders repeat an alert for as long as it fires. Once after each close is enough.
      if (item.type === "alert_repeated") {
        const said = hasWarned ? [] : [item];
        hasWarned = true;
        return said;
      }
      const firing = item.type === "alert_fired" ? item.alert : item.type === "alert_worsened" && item;
      const told = left-- > 0 ? item : Object.assign({}, item, { quiet: true });
      if (!firing || !isMoreSevere(firing.severity, severity)) return [told];
      const from = severity;
      severity = firing.severity;
      const where = firing.service && firing.service !== incident.service ? ` from ${firing.service}` : "";
      const reason = `a more severe alert${where}, ${firing.title}`;
      return [told, { type: "severity_changed", from, to: severity, reason }];
    });
    const allQuiet = facts.length > 0 && facts.every(isQuiet);
    return accept(facts, allQuiet ? workPutOff(incident, news, now) : []);
  };

/** When the last alert stops, the metric is asked whether it is true. */
const watchIfSilent: Decider = (incident) =>
  accept([], isOpen(incident) && total(incident.tally, "firing") === 0 ? [WATCH] : []);

export const invite =
  (ids: Iterable<string>): Decider =>
  ({ invited = [] }) => {
    const all = new Set([...invited, ...ids]);
    return accept(all.size > invited.length ? [{ type: "invited", people: [...all].map((id) => ({ id })) }] : []);
  };

/** With no proof to go by, alerts that return after this long are new trouble, and no longer a flap. */
const QUIET_ENDS_EPISODE = 15 * MINUTE;

/** What a new firing means to an open incident. */
const afterFiring =
  ({ title, startedAt }: Pick<Alert, "title" | "startedAt">): Decider =>
  (incident, context) => {
    const { proof, quietSince } = currentEpisode(incident);
    // It is late news of the trouble that has ended.
    if (proof && startedAt && Date.parse(startedAt) < Date.parse(proof.recoveredAt)) {
      const text = `The proof is void until it covers this alert too: ${title}`;
      return sequence(record({ type: "notice", text }), schedule(VERIFY), settleClose)(incident, context);
    }
    const isOver = proof || (quietSince && after(quietSince, QUIET_ENDS_EPISODE) < context.now);
    return isOver ? relapse({ reason: `an alert fired, ${title}` })(incident, context) : accept();
  };

/** A sender that never said that an alert stopped can only repeat it. After proof, that is a reason to look again. */
const afterRepeat =
  (news: readonly AlertNews[]): Decider =>
  (incident, context) => {
    const repeat = news.find((item) => item.type === "alert_repeated");
    const { proof } = currentEpisode(incident);
    if (!repeat || !proof || !isOpen(incident)) return accept();
    const isNewFiring = Date.parse(repeat.startedAt ?? "") > Date.parse(proof.recoveredAt);
    return (isNewFiring ? afterFiring(repeat) : schedule(VERIFY))(incident, context);
  };

/** An alert that never stopped, and gets worse after proof, is the trouble coming back. */
const afterWorsening =
  (news: readonly AlertNews[]): Decider =>
  (incident, context) => {
    const worse = news.find((item) => item.type === "alert_worsened");
    if (!worse || !currentEpisode(incident).proof || !isOpen(incident)) return accept();
    return relapse({ reason: `an alert got worse, ${worse.title}` })(incident, context);
  };

/** An alert that fires in a resolved incident reopens it. An aborted one refuses, and the alert must go elsewhere. */
export const receive =
  (news: readonly AlertNews[]): Decider =>
  (incident, context) => {
    const fired = news.find((item) => item.type === "alert_fired");
    if (!fired) {
      const hasStopped = news.some(({ type }) => type === "alert_resolved");
      return sequence(
        note(news),
        afterWorsening(news),
        afterRepeat(news),
        hasStopped ? watchIfSilent : schedule(),
      )(incident, context);
    }
    const reason = `an alert fired again, ${fired.alert.title}`;
    const first = isOpen(incident) ? afterFiring(fired.alert) : moveTo({ to: "investigating", reason });
    return sequence(first, note(news))(incident, context);
  };
