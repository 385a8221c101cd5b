import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { START_FORM, startForm } from "../../../blocks/lifecycle-forms.ts";
import { channel, md } from "../../../blocks/mrkdwn.ts";
import { type Person, Severity } from "../../incident/basics.ts";
import { type Decider, record } from "../../incident/decision.ts";
import type { Opening } from "../../incident/lifecycle/events.ts";
import { observe } from "../../incident/observations/decide.ts";
import type { IncidentLog, Redact } from "../../incident/ports.ts";
import { oneLine, truncate } from "../../lib/text.ts";
import type { Incidents } from "../../store/incidents.ts";
import type { People } from "../channel/people.ts";
import { readStart } from "../input/start-command.ts";
import { decodeMarkup } from "../input/typed-text.ts";
import { permalink, type Slack } from "../transport/client.ts";
import { type Answer, type Controls, defineForm, type Submission } from "./define.ts";

const START_FROM_MESSAGE = "start_from_message";

/** The message that an incident starts from, as it travels through the form. */
const Quote = z.object({ text: z.string(), url: z.string(), user: z.string().optional() });

// A form carries 3,000 characters, and quotes are escaped twice on the way.
const LONGEST_QUOTE = 500;

/** The channel is a job's work. It is nearly always there in a moment, and a link to it is the best answer. */
export async function openedAnswer(incidents: IncidentLog, id: string): Promise<Answer> {
  for (let look = 0; look < 20; look++) {
    await sleep(100);
    const opened = (await incidents.load(id)).channel;
    if (opened) return md`Opened ${channel(opened.id)}. You are the lead.`;
  }
  return `Opened ${id}. You will be invited to its channel shortly.`;
}

export interface StartDeps {
  incidents: Incidents;
  slack: Slack;
  people: People;
  redact: Redact;
  /** Gives a service the spelling that the config has. */
  spell(service: string): string;
}

/** A person's incident always gets its own channel: no storm or rule applies. */
export function startControls({ incidents, slack, people, redact, spell }: StartDeps): Controls {
  async function start(opening: Opening, user: Person, ...firstSteps: Decider[]): Promise<Answer> {
    const service = opening.service ? truncate(redact(spell(opening.service)), 100) : undefined;
    return openedAnswer(incidents, (await incidents.open({ ...opening, service }, user, ...firstSteps)).id);
  }

  async function quoting(subject: string): Promise<Decider> {
    const { text, url, user } = Quote.parse(JSON.parse(subject));
    // Sitrep's own words must never come back as a person's evidence.
    if (user === slack.botUserId) return record({ type: "notice", text: `Started from ${url}` });
    return observe({ text, url, files: [], writtenBy: user ? await people(user) : undefined }, 0);
  }

  async function startFromForm(opening: Opening, { user, subject, channelId }: Submission): Promise<Answer> {
    if (!subject) return start(opening, user);
    // What is said in a private incident is never quoted in public, whatever the form says.
    const isPrivate = opening.private || Boolean((await incidents.inChannel(channelId))?.private);
    return start({ ...opening, private: isPrivate }, user, await quoting(subject));
  }

  return {
    subcommands: [
      {
        name: "start",
        usage: "start [sev1..sev4] <title> [--service <name>] [--private]",
        purpose: "Open an incident and its channel",
        run(text, { user, openForm }) {
          const { title, ...draft } = readStart(text);
          return title ? start({ ...draft, title }, user) : openForm(startForm(draft));
        },
      },
    ],
    shortcuts: {
      [START_FROM_MESSAGE]({ message, channelId, inPrivate, openForm }) {
        const text = oneLine(redact(decodeMarkup(message.text)).replace(/[\p{Cc}\p{Cs}]/gu, " "));
        const url = permalink(slack, channelId, message.ts, message.thread_ts);
        const quote = { text: truncate(text, LONGEST_QUOTE), url, user: message.user };
        const draft = { title: truncate(text, 150), private: inPrivate, fromMessage: true };
        return openForm(startForm(draft), JSON.stringify(quote));
      },
    },
    forms: {
      [START_FORM]: defineForm({
        values: z.object({
          title: z.string("Say what is wrong.").trim().min(1, "Say what is wrong."),
          severity: Severity,
          service: z.string().trim().optional(),
          private: z
            .array(z.string())
            .default([])
            .transform((checked) => checked.length > 0),
        }),
        submit: startFromForm,
      }),
    },
  };
}
