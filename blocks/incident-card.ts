// Read on a phone in five seconds: what is broken, the likely cause, what is wanted. Nothing else goes above those.

import { total } from "../src/incident/alerts/tally.ts";
import { isOpen, nameOf } from "../src/incident/basics.ts";
import { leadingCauseOf } from "../src/incident/diagnosis/lead.ts";
import { isLooking } from "../src/incident/diagnosis/state.ts";
import { currentEpisode } from "../src/incident/episodes/state.ts";
import { statedCause } from "../src/incident/postmortem/corrections.ts";
import type { Incident } from "../src/incident/state.ts";
import { waitingFor } from "../src/incident/waiting.ts";
import { oneLine, pluralize } from "../src/lib/text.ts";
import { badges } from "./badges.ts";
import { type Block, buttons, context, header, type Maybe, type Message, message, section } from "./kit.ts";
import { placeOf } from "./links.ts";
import { clock, fit, join, type Mrkdwn, md, mention } from "./mrkdwn.ts";

export const TAKE_LEAD = "take_lead";
export const WRITE_UPDATE = "write_update";
export const CHANGE_SEVERITY = "change_severity";
export const CATCH_ME_UP = "catch_me_up";
export const DIAGNOSE_AGAIN = "card_diagnose";
export const REOPEN = "reopen";
const CLOSE = "close";

const SHOWN_SERVICES = 40;

/** What the episode's first alert says beyond the title, for as long as it is true. */
function symptom(incident: Incident): Maybe<Mrkdwn> {
  const { firstSeq } = currentEpisode(incident);
  const first = incident.alerts.find(({ heardSeq }) => heardSeq > firstSeq);
  const description = oneLine(first?.description ?? "");
  return (
    isOpen(incident) && first?.firing && description !== "" && description !== incident.title && fit(description, 200)
  );
}

function likelyCause(incident: Incident): Maybe<Mrkdwn> {
  const { investigation } = incident;
  const stated = !isOpen(incident) && statedCause(incident);
  if (stated) return md`*Cause* · stated by ${nameOf(stated.author)}\n${fit(stated.text, 300)}`;
  const found = leadingCauseOf(investigation);
  if (!found) {
    const looking = isLooking(investigation);
    return isOpen(incident) && md`*Likely cause*\n${looking ? "Looking now…" : "None found yet"}`;
  }
  const { confidence, statement } = found.hypothesis;
  const certainty = found.confirmed ? "confirmed by a person" : `${confidence} confidence`;
  const label = confidence === "low" && !found.confirmed ? "Possible cause" : "Likely cause";
  return md`*${label}* · ${certainty}\n${fit(statement, 300)}`;
}

function wanted(incident: Incident): Maybe<Mrkdwn> {
  const { mergedInto, lead, status, endReason } = incident;
  if (mergedInto) return md`*This incident goes on in* ${placeOf(mergedInto.incidentId, mergedInto.channelId)}`;
  if (status === "aborted") return endReason !== undefined && md`*Aborted:* ${fit(endReason, 300)}`;
  const waiting = waitingFor(incident);
  const leaderless = isOpen(incident) && !lead && "…and someone to take the lead";
  return waiting !== undefined && join([md`👉 *Waiting for*`, fit(waiting, 300), leaderless]);
}

function alertCount({ tally, storm, alerts, title }: Incident): Maybe<Block> {
  const [firing, resolved] = [total(tally, "firing"), total(tally, "resolved")];
  if (firing + resolved === 0) return undefined;
  if (firing === 0) return context(`${pluralize(resolved, "alert")} stopped firing`);
  const heading = `${pluralize(firing, "alert")} firing${resolved > 0 ? `, ${resolved} stopped` : ""}`;
  const rows = tally.services.filter((row) => row.firing > 0).sort((a, b) => b.firing - a.firing);
  if (!storm && rows.length < 2) {
    const newest = alerts.at(-1)?.title;
    return context(join([heading, newest !== undefined && newest !== title && md`newest: ${fit(newest, 150)}`], " · "));
  }
  const shown = rows.slice(0, SHOWN_SERVICES).map((row) => md`${fit(row.service ?? "other", 50)} ×${`${row.firing}`}`);
  const more = rows.length > SHOWN_SERVICES && `and ${pluralize(rows.length - SHOWN_SERVICES, "more service")}`;
  const hint = storm && "`/incident split <service>` gives one its own channel.";
  return section(join([md`*${heading}*`, join([...shown, more], " · "), hint]));
}

function controls({ id: incidentId, status, severity, lead, archived, recovery }: Incident): Maybe<Block> {
  if (status === "aborted" || archived) return undefined;
  const update = { incidentId, id: WRITE_UPDATE, label: "Post update" };
  if (status === "resolved") return buttons(update, { incidentId, id: REOPEN, label: "Reopen" });
  const proven = status === "monitoring" && recovery?.check?.verdict === "recovered";
  return buttons(
    { incidentId, id: TAKE_LEAD, label: "Take the lead", style: lead ? undefined : "primary" },
    { incidentId, id: CATCH_ME_UP, label: "Status" },
    update,
    { incidentId, id: CHANGE_SEVERITY, label: "Severity", ref: severity },
    { incidentId, id: DIAGNOSE_AGAIN, label: "Diagnose" },
    { incidentId, id: CLOSE, label: "Close", style: proven ? "primary" : undefined },
  );
}

export function essentials(incident: Incident): Maybe<Block>[] {
  const { title, lead } = incident;
  const relapses = incident.episodes.length - 1;
  const statusLine = join(
    [
      badges(incident),
      relapses > 0 && `came back ${relapses === 1 ? "once" : `${relapses} times`}`,
      lead && md`Lead: ${mention(lead)}`,
    ],
    " · ",
  );
  return [
    header(title),
    section(join([statusLine, symptom(incident)])),
    ...[likelyCause(incident), wanted(incident)].map((text) => text && section(text)),
    alertCount(incident),
  ];
}

export function incidentCard(incident: Incident): Message {
  const { id, title, severity, status, openedAt, endedAt } = incident;
  return message(`${severity.toUpperCase()} ${status}: ${title}`, [
    ...essentials(incident),
    controls(incident),
    context(join([id, md`opened ${clock(openedAt)}`, endedAt !== undefined && md`ended ${clock(endedAt)}`], " · ")),
  ]);
}
