import type { Severity, Status } from "../src/incident/basics.ts";
import { leadingHypothesis } from "../src/incident/diagnosis/state.ts";
import type { Incident } from "../src/incident/state.ts";
import { waitingFor } from "../src/incident/waiting.ts";
import { context, fields, header, type Message, message, section } from "./kit.ts";
import { clock, fit, join, md, mention } from "./mrkdwn.ts";

const SEVERITIES: Record<Severity, string> = { sev1: "🔴 SEV1", sev2: "🟠 SEV2", sev3: "🟡 SEV3", sev4: "⚪ SEV4" };

const STATUSES: Record<Status, string> = {
  investigating: "🔍 Investigating",
  remediating: "🔧 Remediating",
  monitoring: "📈 Monitoring",
  resolved: "✅ Resolved",
  aborted: "🚫 Aborted",
};

export function incidentCard(incident: Incident): Message {
  const { id, title, severity, status, service, lead, openedAt } = incident;
  const hypothesis = leadingHypothesis(incident.investigation);
  const waiting = waitingFor(incident);
  return message(`${severity.toUpperCase()} ${status}: ${title}`, [
    header(title),
    fields(
      md`*Severity*\n${SEVERITIES[severity]}`,
      md`*Status*\n${STATUSES[status]}`,
      md`*Lead*\n${lead ? mention(lead) : "Nobody yet"}`,
      service !== undefined && md`*Service*\n${service}`,
    ),
    section(
      hypothesis
        ? md`*Leading hypothesis* · ${hypothesis.confidence} confidence\n${fit(hypothesis.statement, 600)}`
        : md`*Leading hypothesis*\nNone yet`,
    ),
    waiting !== undefined && section(md`*Waiting for*\n${fit(waiting, 400)}`),
    context(join([id, md`opened ${clock(openedAt)}`], " · ")),
  ]);
}
