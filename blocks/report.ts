import { type Count, type Report, STAGES } from "../src/incident/report.ts";
import { formatDuration, pluralize } from "../src/lib/text.ts";
import { type Block, code, context, header, type Maybe, type Message, message, say, section } from "./kit.ts";
import { fit, join, md, type Text, user } from "./mrkdwn.ts";

const SHOWN = 5;
/** With its label and count, a bar fits a phone's line. */
const BAR = 16;

function listing(heading: string, items: Text[]): Maybe<Block> {
  const rest = items.length > SHOWN && `…and ${items.length - SHOWN} more`;
  return (
    items.length > 0 && section(join([md`*${heading}*`, ...items.slice(0, SHOWN).map((item) => md`• ${item}`), rest]))
  );
}

const counted = ({ name, incidents }: Count): Text => md`${fit(name, 120)}: ${String(incidents)}`;

/** Drawn in text, since only its reader may see this answer and an image would have to be shared. */
function chart(bars: Count[]): Block {
  const most = Math.max(1, ...bars.map(({ incidents }) => incidents));
  return code(
    bars
      .map(({ name, incidents }) => `${name} ${"█".repeat(Math.ceil((incidents / most) * BAR))} ${incidents}`)
      .join("\n"),
  );
}

export function reportView(report: Report): Message {
  const { from, incidents, bySeverity, times, diagnoses } = report;
  const title = `${pluralize(incidents, "incident")} since ${from.slice(0, 10)}`;
  const overdue = listing(
    "Overdue action items",
    report.overdueActionItems.map(
      ({ text, ownerId, due }) => md`${fit(text, 150)} (${ownerId ? user(ownerId) : "no owner"}, due ${due})`,
    ),
  );
  if (incidents === 0)
    return overdue
      ? message(title, [header(title), overdue])
      : say(`There has been no incident since ${from.slice(0, 10)}.`);
  const stages = STAGES.flatMap((stage) => {
    const { median, p90, incidents: known } = times[stage];
    return median === null || p90 === null
      ? []
      : `${stage}: median ${formatDuration(median * 1000)}, p90 ${formatDuration(p90 * 1000)} (of ${known})`;
  });
  return message(title, [
    header(title),
    context(bySeverity.map(({ name, incidents: some }) => `${name.toUpperCase()} ${some}`).join(" · ")),
    chart(report.overTime),
    listing("Time to", stages),
    listing("Services", report.byService.map(counted)),
    listing("Repeated causes", report.repeatedCauses.map(counted)),
    listing(
      "Noisy alerts",
      report.noisyAlerts.map(
        ({ name, firings, incidents: opened, neededNothing }) =>
          md`${fit(name, 120)}: fired ${pluralize(firings, "time")} in ${pluralize(opened, "incident")}, of which ${String(neededNothing)} needed no change`,
      ),
    ),
    overdue,
    section(
      md`*Diagnoses:* people confirmed ${String(diagnoses.confirmed)} and overruled ${String(diagnoses.overruled)}`,
    ),
  ]);
}
