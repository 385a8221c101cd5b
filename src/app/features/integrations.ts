import type { Settings } from "../../config/load.ts";
import type { Incident } from "../../incident/state.ts";
import { integrationJobs, workFor } from "../../integration-jobs/jobs.ts";
import { createMayReach } from "../../integration-jobs/privacy.ts";
import { answerPages } from "../../integration-jobs/tasks/answer-pages.ts";
import { inviteOnCall } from "../../integration-jobs/tasks/invite-on-call.ts";
import { notify } from "../../integration-jobs/tasks/notify.ts";
import { page } from "../../integration-jobs/tasks/page.ts";
import { pullRequest } from "../../integration-jobs/tasks/pull-request.ts";
import { silence } from "../../integration-jobs/tasks/silence.ts";
import { fileTickets, watchTickets } from "../../integration-jobs/tasks/tickets.ts";
import { createDirectory } from "../../slack/channel/directory.ts";
import { inviteesOf } from "../../slack/channel/invitees.ts";
import { integrationControls } from "../../slack/controls/integrations.ts";
import type { Core, Feature, Services } from "../services.ts";

export function integrations(
  { incidents, artifacts, db: sql, slack, redact, log }: Core,
  { config }: Settings,
  { integrations, isApprover }: Services,
): Feature {
  const directory = createDirectory(slack);
  const mayReach = createMayReach(incidents, config.alerts.rules);
  const channelUrlOf = ({ channel }: Incident): string | undefined =>
    channel && new URL(`archives/${channel.id}`, slack.workspaceUrl).href;
  const tasks = [
    notify,
    silence,
    inviteOnCall({ slack: directory, inviteesOf: (incident) => inviteesOf(incident, config) }),
    page(directory),
    answerPages,
    fileTickets,
    watchTickets,
    pullRequest(artifacts),
  ];
  return {
    workFor: workFor(tasks, integrations),
    jobs: integrationJobs(tasks, { integrations, incidents, sql, mayReach, channelUrlOf, redact, log }),
    controls: [integrationControls({ integrations, incidents, mayReach, isApprover })],
  };
}
