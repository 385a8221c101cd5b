import { z } from "zod";
import { CATCH_ME_UP } from "../../../blocks/incident-card.ts";
import { type Errand, homeView, incidentList, statusView } from "../../../blocks/overview.ts";
import { EXPIRE } from "../../incident/actions/jobs.ts";
import { groupedBy } from "../../incident/groups.ts";
import { type OpenFollowUp, openFollowUps } from "../../record/follow-ups.ts";
import type { Sql } from "../../store/database.ts";
import type { Incidents } from "../../store/incidents.ts";
import { incidentsOwed } from "../../store/pending-work.ts";
import type { IsApprover } from "../approvers.ts";
import type { Slack } from "../client.ts";
import type { Answer, Controls, Request } from "../controls.ts";
import { patiently } from "../patience.ts";
import type { Visibility } from "../visibility.ts";

const HomeOpened = z.object({ user: z.string(), tab: z.literal("home").optional() });

export interface OverviewParts {
  incidents: Incidents;
  slack: Slack;
  visibility: Visibility;
  isApprover: IsApprover;
  sql: Sql;
}

/** An aborted incident's undo waits too, so these are found by their timers and not among the open incidents. */
async function approvalsFor(
  { incidents, visibility, isApprover, sql }: OverviewParts,
  userId: string,
): Promise<Errand[]> {
  const errands: Errand[] = [];
  for (const incidentId of await incidentsOwed(sql, EXPIRE)) {
    const incident = await incidents.load(incidentId);
    const channelId = incident.channel?.id;
    for (const { id, status, approvals, target = incident.service, description } of incident.actions) {
      if (status !== "proposed" || approvals.some((person) => person.id === userId)) continue;
      // A group that cannot be read must not blank the whole Home.
      const mine = await isApprover(userId, target).catch(() => false);
      if (mine && (await visibility.maySee(userId, { ...incident, channelId }))) {
        errands.push({ incidentId, channelId, text: `${id}: ${description}` });
      }
    }
  }
  return errands;
}

export async function followUpsFor({ sql, visibility }: OverviewParts, userId: string): Promise<OpenFollowUp[]> {
  const items = await openFollowUps(sql);
  const hidden = new Set<string>();
  for (const { first } of groupedBy(items, ({ incidentId }) => incidentId)) {
    if (!(await visibility.maySee(userId, first))) hidden.add(first.incidentId);
  }
  return items.filter(({ incidentId }) => !hidden.has(incidentId));
}

export async function showHome(parts: OverviewParts, user: string): Promise<void> {
  const [incidents, approvals, items] = await Promise.all([
    parts.visibility.openFor(user),
    approvalsFor(parts, user),
    followUpsFor(parts, user),
  ]);
  const ownedBy = (owner: string | null): OpenFollowUp[] => items.filter(({ ownerId }) => ownerId === owner);
  const view = homeView({ approvals, incidents, followUps: ownedBy(user), unowned: ownedBy(null) }, new Date());
  await parts.slack.client.views.publish({ user_id: user, view });
}

export function overviewControls(parts: OverviewParts): Controls {
  const { incidents, visibility } = parts;
  const list = async ({ user }: Request): Promise<Answer> =>
    incidentList(await visibility.openFor(user.id), new Date());

  return {
    subcommands: [
      {
        name: "status",
        usage: "status [#channel]",
        purpose: "Catch up on this incident, or the one named",
        async run(text, request) {
          const { user, markup, channelId } = request;
          const incident = await (text ? visibility.named(user.id, markup) : incidents.inChannel(channelId));
          if (incident) return statusView(incident, new Date());
          return text ? "I know no such incident. `/incident list` shows the open ones." : list(request);
        },
      },
      { name: "list", usage: "list", purpose: "See the open incidents", run: (_text, request) => list(request) },
    ],
    buttons: { [CATCH_ME_UP]: async ({ incidentId }) => statusView(await incidents.load(incidentId), new Date()) },
    events: {
      async app_home_opened(event) {
        const user = HomeOpened.safeParse(event).data?.user;
        if (user) await patiently(() => showHome(parts, user));
      },
    },
  };
}
