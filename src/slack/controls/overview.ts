import { z } from "zod";
import { CATCH_ME_UP } from "../../../blocks/incident-card.ts";
import { type Errand, homeView, incidentList, statusView } from "../../../blocks/overview.ts";
import { openFollowUps } from "../../record/follow-ups.ts";
import type { Sql } from "../../store/database.ts";
import type { Listing } from "../../store/incident-rows.ts";
import type { Incidents } from "../../store/incidents.ts";
import type { IsApprover } from "../approvers.ts";
import type { Slack } from "../client.ts";
import type { Answer, Controls, Request } from "../controls.ts";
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

  async function approvalsFor(userId: string, open: Listing[]): Promise<Errand[]> {
    const errands: Errand[] = [];
    for (const { id: incidentId, channelId } of open) {
      const { actions, service } = await incidents.load(incidentId);
      for (const { id, status, approvals, target = service, description } of actions) {
        if (status !== "proposed" || approvals.some((person) => person.id === userId)) continue;
        // A group that cannot be read must not blank the whole Home.
        const mine = await isApprover(userId, target).catch(() => false);
        if (mine) errands.push({ incidentId, channelId, text: `${id}: ${description}` });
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

  return {
    subcommands: [
      {
        name: "status",
        usage: "status",
        purpose: "Catch up on this incident",
        async run(_text, request) {
          const incident = await incidents.inChannel(request.channelId);
          return incident ? statusView(incident, new Date()) : list(request);
        },
      },
      { name: "list", usage: "list", purpose: "See the open incidents", run: (_text, request) => list(request) },
    ],
    buttons: { [CATCH_ME_UP]: async ({ incidentId }) => statusView(await incidents.load(incidentId), new Date()) },
    events: {
      async app_home_opened(event) {
        const user = HomeOpened.safeParse(event).data?.user;
        if (!user) return;
        const open = await visibility.openFor(user);
        const [approvals, followUps] = await Promise.all([approvalsFor(user, open), visibleFollowUps(user)]);
        const { client } = slack;
        await client.views.publish({
          user_id: user,
          view: homeView({ approvals, incidents: open, followUps }, new Date()),
        });
      },
    },
  };
}
