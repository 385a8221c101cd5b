import type { ModalView } from "@slack/types";
import { form, textField } from "./form.ts";
import { section } from "./kit.ts";
import { md } from "./mrkdwn.ts";

export const OVERRIDE_FORM = "override_close";
export const ABORT_FORM = "abort_incident";

export const overrideForm = (objection: string): ModalView =>
  form(OVERRIDE_FORM, "Close without proof", "Close incident", [
    section(md`${objection} You can close anyway. Your reason is recorded, and appears in the postmortem.`),
    textField({ name: "reason", label: "Why is it safe to close?", multiline: true }),
  ]);

export const abortForm = (): ModalView =>
  form(ABORT_FORM, "Abort the incident", "Abort", [
    textField({ name: "reason", label: "Why is it a false alarm?", hint: "An aborted incident cannot be reopened." }),
  ]);
