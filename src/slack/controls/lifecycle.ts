import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { START_FORM, startForm } from "../../../blocks/lifecycle.ts";
import { channel, md } from "../../../blocks/mrkdwn.ts";
import { type Person, Severity } from "../../incident/basics.ts";
import { reopen } from "../../incident/lifecycle/decide.ts";
import type { Opening } from "../../incident/lifecycle/events.ts";
import type { Incidents } from "../../store/incidents.ts";
import { type Answer, answerFor, type Controls, defineForm, incidentHere } from "../controls.ts";
import { unwrap } from "../typed-text.ts";

export function lifecycleControls(incidents: Incidents): Controls {
  async function start(opening: Opening, user: Person): Promise<Answer> {
    const { id } = await incidents.open(opening, user);
    // The channel is a job's work. It is nearly always there in a moment, and a link to it is the best answer.
    for (let look = 0; look < 20; look++) {
      await sleep(100);
      const opened = (await incidents.load(id)).channel;
      if (opened) return md`Opened ${channel(opened.id)}. You are the lead.`;
    }
    return `Opened ${id}. You will be invited to its channel shortly.`;
  }

  return {
    subcommands: [
      {
        name: "start",
        usage: "start [sev1..sev4] <title>",
        purpose: "Open an incident and its channel",
        run(text, { user, openForm }) {
          const [, level = "sev3", rest = ""] = /^(?:(sev[1-4])(?:\s+|$))?(.*)$/is.exec(text) ?? [];
          const title = unwrap(rest);
          return title
            ? start({ title, severity: Severity.parse(level.toLowerCase()), private: false }, user)
            : openForm(startForm());
        },
      },
      {
        name: "reopen",
        usage: "reopen <reason>",
        purpose: "Reopen a resolved incident",
        async run(text, request) {
          const { id } = await incidentHere(incidents, request);
          return answerFor(await incidents.decide(id, request.user, reopen(unwrap(text))), "Reopened.");
        },
      },
    ],
    forms: {
      [START_FORM]: defineForm({
        values: z.object({
          title: z.string().trim().min(1, "Say what is wrong."),
          severity: Severity,
          service: z.string().trim().optional(),
        }),
        submit: (values, { user }) => start({ ...values, service: values.service || undefined, private: false }, user),
      }),
    },
  };
}
