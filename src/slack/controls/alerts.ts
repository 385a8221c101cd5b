import { splitChoices } from "../../../blocks/alerts.ts";
import { placeOf } from "../../../blocks/links.ts";
import { md } from "../../../blocks/mrkdwn.ts";
import { firingIn, merge, split } from "../../alerts/regroup.ts";
import type { Incident } from "../../incident/state.ts";
import type { IncidentStore } from "../../store/incidents.ts";
import type { IsApprover } from "../approvers.ts";
import { type Controls, incidentHere } from "../controls.ts";
import { mentionedChannel, unwrap } from "../typed-text.ts";
import type { Visibility } from "../visibility.ts";
import { openedAnswer } from "./start.ts";

export interface RegroupParts {
  incidents: IncidentStore;
  visibility: Visibility;
  isApprover: IsApprover;
}

export function regroupControls({ incidents, visibility, isApprover }: RegroupParts): Controls {
  async function findNamed(text: string, markup: string): Promise<Incident | undefined> {
    const channelId = mentionedChannel(markup);
    if (channelId) return incidents.inChannel(channelId);
    const id = /\binc-[a-z0-9-]+/.exec(text.toLowerCase())?.[0];
    return id ? incidents.find(id) : undefined;
  }

  return {
    subcommands: [
      {
        name: "merge",
        usage: "merge <#channel or incident id>",
        purpose: "End this incident and carry on, with its alerts, in the one named",
        async run(text, request) {
          const { user } = request;
          const source = await incidentHere(incidents, request);
          const target = await findNamed(text, request.markup);
          // The same answer for both, so that it does not tell whether a private incident exists.
          if (!target || !(await visibility.maySee(user.id, { ...target, channelId: target.channel?.id }))) {
            return "I know no such incident. Name the one to merge this into: `/incident merge #inc-…`.";
          }
          if (
            source.private &&
            target.private &&
            !(await visibility.haveSameMembers(source.channel?.id, target.channel?.id))
          ) {
            return "A merge shows each incident in the other's channel, so two private ones need the same members first.";
          }
          const byApprover = await isApprover(user.id, source.service);
          await merge(incidents, { sourceId: source.id, targetId: target.id, by: user, byApprover });
          return md`Merged into ${placeOf(target.id, target.channel?.id)}.`;
        },
      },
      {
        name: "split",
        usage: "split <service or words of a title>",
        purpose: "Move those alerts to an incident of their own",
        async run(text, request) {
          const { id } = await incidentHere(incidents, request);
          const words = unwrap(text);
          if (!words) return splitChoices(await firingIn(incidents, id));
          return openedAnswer(incidents, (await split(incidents, id, words, request.user)).id);
        },
      },
    ],
  };
}
