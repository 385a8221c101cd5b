import type { ModalView } from "@slack/types";
import { choiceField, form, textField } from "./form.ts";
import { type Message, message, section } from "./kit.ts";
import { join, md } from "./mrkdwn.ts";
import type { Presenters } from "./post.ts";

export const lifecyclePresenters: Presenters = {
  // The channel and its pinned card say these already.
  incident_opened: () => [],
  channel_opened: () => [],
};

export const START_FORM = "start_incident";

export const startForm = (): ModalView =>
  form(START_FORM, "Start an incident", "Start", [
    textField({ name: "title", label: "What is wrong?" }),
    choiceField(
      { name: "severity", label: "Severity", initial: "sev3" },
      { sev1: "SEV1: full outage", sev2: "SEV2: major degradation", sev3: "SEV3: partial", sev4: "SEV4: minor" },
    ),
    textField({ name: "service", label: "Service", optional: true }),
  ]);

export function help(subcommands: readonly { usage: string; purpose: string }[], unknown?: string): Message {
  const lines = subcommands.map(({ usage, purpose }) => md`\`/incident ${usage}\`  ${purpose}`);
  const heading = unknown
    ? md`There is no subcommand “${unknown}”. Here is what I can do:`
    : md`Here is what I can do:`;
  return message(heading, [section(heading), section(join(lines))]);
}
