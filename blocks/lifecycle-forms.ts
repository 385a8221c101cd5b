import type { ModalView } from "@slack/types";
import { checkboxField, choiceField, form, textField } from "./form.ts";
import { type Block, context } from "./kit.ts";

export const START_FORM = "start_incident";
export const SEVERITY_FORM = "change_severity";
export const UPDATE_FORM = "post_update";
export const REOPEN_FORM = "reopen_incident";

const severityField = (initial: string): Block =>
  choiceField(
    { name: "severity", label: "Severity", initial },
    { sev1: "SEV1: full outage", sev2: "SEV2: major degradation", sev3: "SEV3: partial", sev4: "SEV4: minor" },
  );

export interface StartDraft {
  title?: string;
  severity?: string;
  service?: string;
  private?: boolean;
  fromMessage?: boolean;
}

export const startForm = (draft: StartDraft = {}): ModalView =>
  form(START_FORM, "Start an incident", "Start", [
    textField({ name: "title", label: "What is wrong?", initial: draft.title }),
    severityField(draft.severity ?? "sev3"),
    textField({ name: "service", label: "Service", optional: true, initial: draft.service }),
    checkboxField(
      { name: "private", label: "Private", checked: draft.private ?? false },
      "Only those invited can see it",
    ),
    draft.fromMessage && context("The message will be quoted in the incident's channel."),
  ]);

export const severityForm = (current: string): ModalView =>
  form(SEVERITY_FORM, "Change the severity", "Change", [
    severityField(current),
    textField({ name: "reason", label: "Why?", optional: true }),
  ]);

export const updateForm = (): ModalView =>
  form(UPDATE_FORM, "Post an update", "Post", [
    textField({
      name: "text",
      label: "What should people know?",
      hint: "Unless the incident is private, this also goes to the announcements channel.",
      multiline: true,
    }),
  ]);

export const reopenForm = (): ModalView =>
  form(REOPEN_FORM, "Reopen the incident", "Reopen", [textField({ name: "reason", label: "What is wrong again?" })]);
