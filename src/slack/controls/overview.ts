import { z } from "zod";
import { CATCH_ME_UP } from "../../../blocks/incident-card.ts";
import { type HomeTask, homeView, incidentList, statusView } from "../../../blocks/overview.ts";
import type { Incident } from "../../incident/state.ts";
import { describeTokens, type TokenBudget } from "../../incident/tokens.ts";
import { EXPIRE } from "../../incident/work.ts";
import { utcDay } from "../../lib/time.ts";
import { type OpenFollowUp, openFollowUps } from "../../postmortem/follow-ups.ts";
import type { Sql } from "../../store/database.ts";
import type { Incidents } from "../../store/incidents.ts";
import { mergedChanges } from "../../store/merged-data.ts";
import { incidentsWithPendingJob } from "../../store/pending-work.ts";
import { tokensUsed } from "../../store/token-ledger.ts";
import type { IsApprover } from "../channel/approvers.ts";
import type { IsGuest } from "../channel/guests.ts";
import type { Visibility } from "../channel/visibility.ts";
import type { Slack } from "../transport/client.ts";
import { retryOnRateLimit } from "../transport/rate-limit.ts";
import type { Answer, Controls, Request } from "./define.ts";
import { NOT_FOR_GUESTS } from "./members-only.ts";

const HomeOpened = z.object({ user: z.string(), tab: z.literal("home").optional() });

export interface OverviewDeps {
  incidents: Incidents;
  slack: Slack;
  visibility: Visibility;
  isApprover: IsApprover;
  isGuest: IsGuest;
  sql: Sql;
  /** Left out when there is no model. */
  tokenBudget?: TokenBudget;
}

/** An aborted incident's undo waits too, so these are found by their timers and not among the open incidents. */
async function approvalsFor(
  { incidents, visibility, isApprover, sql }: OverviewDeps,
  userId: string,
): Promise<HomeTask[]> {
  const homeTasks: HomeTask[] = [];
  for (const incidentId of await incidentsWithPendingJob(sql, EXPIRE)) {
    const incident = await incidents.load(incidentId);
    const channelId = incident.channel?.id;
    for (const { id, status, approvals, lacking = [], description } of incident.actions) {
      if (status !== "proposed" || approvals.some((person) => person.id === userId)) continue;
      // A group that cannot be read must not blank the whole Home.
      const mine = await Promise.all(lacking.map(({ service }) => isApprover(userId, service).catch(() => false)));
      if (mine.includes(true) && (await visibility.maySee(userId, { ...incident, channelId }))) {
        homeTasks.push({ incidentId, channelId, text: `${id}: ${description}` });
      }
    }
  }
  return homeTasks;
}

export const followUpsFor = async ({ sql, visibility }: OverviewDeps, userId: string): Promise<OpenFollowUp[]> =>
  visibility.visibleTo(userId, await openFollowUps(sql));

export async function showHome(deps: OverviewDeps, user: string): Promise<void> {
  const [incidents, approvals, items] = await Promise.all([
    deps.visibility.openFor(user),
    approvalsFor(deps, user),
    followUpsFor(deps, user),
  ]);
  const ownedBy = (owner: string | null): OpenFollowUp[] => items.filter(({ ownerId }) => ownerId === owner);
  const view = homeView({ approvals, incidents, followUps: ownedBy(user), unowned: ownedBy(null) }, new Date());
  await deps.slack.client.views.publish({ user_id: user, view });
}

export function overviewControls(deps: OverviewDeps): Controls {
  const { incidents, visibility, sql, tokenBudget } = deps;
  async function status(incident: Incident): Promise<Answer> {
    const now = new Date();
    const tokens = tokenBudget && describeTokens(await tokensUsed(sql, incident.id, utcDay(now)), tokenBudget);
    return statusView(incident, now, tokens, await mergedChanges(incidents, incident.id));
  }
  const list = async ({ user }: Request): Promise<Answer> =>
    incidentList(await visibility.openFor(user.id), new Date());

  return {
    forGuests: ["status", CATCH_ME_UP],
    subcommands: [
      {
        name: "status",
        usage: "status [#channel]",
        purpose: "Catch up on this incident, or the one named",
        async run(text, request) {
          const { user, markup, channelId } = request;
          const incident = await (text ? visibility.named(user.id, markup) : incidents.inChannel(channelId));
          if ((text || !incident) && (await deps.isGuest(user.id))) return NOT_FOR_GUESTS;
          if (incident) return status(incident);
          return text ? "I know no such incident. `/incident list` shows the open ones." : list(request);
        },
      },
      { name: "list", usage: "list", purpose: "See the open incidents", run: (_text, request) => list(request) },
    ],
    buttons: { [CATCH_ME_UP]: async ({ incidentId }) => status(await incidents.load(incidentId)) },
    events: {
      async app_home_opened(event) {
        const user = HomeOpened.safeParse(event).data?.user;
        if (user) await retryOnRateLimit(() => showHome(deps, user));
      },
    },
  };
}
