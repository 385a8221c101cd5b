import { z } from "zod";
import { CATCH_ME_UP } from "../../../blocks/incident-card.ts";
import { type Errand, homeView, incidentList, statusView } from "../../../blocks/overview.ts";
import { EXPIRE } from "../../incident/actions/jobs.ts";
import { openFollowUps } from "../../record/follow-ups.ts";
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

export function overviewControls({ incidents, slack, visibility, isApprover, sql }: OverviewParts): Controls {
  const list = async ({ user }: Request): Promise<Answer> =>
    incidentList(await visibility.openFor(user.id), new Date());

  /** An aborted incident's undo waits too, so these are found by their timers and not among the open incidents. */
  async function approvalsFor(userId: string): Promise<Errand[]> {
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

  async function visibleFollowUps(userId: string): Promise<Errand[]> {
    const errands: Errand[] = [];
    for (const followUp of await openFollowUps(sql, userId)) {
      const text = followUp.due ? `Due ${followUp.due}: ${followUp.text}` : followUp.text;
      if (await visibility.maySee(userId, followUp)) errands.push({ ...followUp, text });
    }
    return errands;
  }

  async function showHome(user: string): Promise<void> {
    const [open, approvals, followUps] = await Promise.all([
      visibility.openFor(user),
      approvalsFor(user),
      visibleFollowUps(user),
    ]);
    const { client } = slack;
    await client.views.publish({
      user_id: user,
      view: homeView({ approvals, incidents: open, followUps }, new Date()),
    });
  }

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
        if (user) await patiently(() => showHome(user));
      },
    },
  };
}
