import { z } from "zod";
import type { Team } from "../../../blocks/post.ts";
import { onCallIds } from "../../integration-jobs/on-call.ts";
import type { Pager } from "../../integrations/integration.ts";
import { InputError, messageOf } from "../../lib/errors.ts";
import { truncate } from "../../lib/text.ts";
import { type Slack, slackErrorOf } from "../transport/client.ts";
import { createDirectory } from "./directory.ts";

const Members = z.object({ users: z.array(z.string()) });

export type IsApprover = (userId: string, service: string | undefined) => Promise<boolean>;

/** Groups and schedules are read at every decision, so that leaving one takes effect at once. */
export const createIsApprover =
  (slack: Slack, team: Team, pager: Pager | undefined): IsApprover =>
  async (userId, service) => {
    if (team.approversFor(service).includes(userId)) return true;
    let trouble: string | undefined;
    for (const usergroup of team.approverGroupsFor(service)) {
      try {
        if (Members.parse(await slack.client.usergroups.users.list({ usergroup })).users.includes(userId)) return true;
      } catch (error) {
        trouble = `I could not read the approver group ${usergroup} (${slackErrorOf(error) ?? messageOf(error)})`;
      }
    }
    for (const schedule of team.approverSchedulesFor(service)) {
      try {
        if (pager && (await onCallIds(createDirectory(slack), pager, schedule)).includes(userId)) return true;
      } catch (error) {
        trouble = `I could not read who is on call for ${schedule} (${truncate(messageOf(error), 200)})`;
      }
    }
    if (trouble) throw new InputError(`${trouble}, so nothing was changed.`);
    return false;
  };
