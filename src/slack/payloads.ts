import { z } from "zod";
import type { Person } from "../incident/basics.ts";

const person = (id: string, name?: string): Person => ({ kind: "person", id, name: name ?? id });

const User = z
  .object({ id: z.string(), username: z.string().optional(), name: z.string().optional() })
  .transform(({ id, username, name }) => person(id, username ?? name));

/** Where an answer goes. It travels through a form as its private metadata. */
export const Origin = z.object({ channelId: z.string(), responseUrl: z.string().optional() });
export type Origin = z.infer<typeof Origin>;

export const CommandPayload = z
  .object({
    text: z.string().default(""),
    user_id: z.string(),
    user_name: z.string().optional(),
    channel_id: z.string(),
    trigger_id: z.string().default(""),
    response_url: z.string().optional(),
  })
  .transform((body) => ({
    text: body.text,
    user: person(body.user_id, body.user_name),
    triggerId: body.trigger_id,
    origin: { channelId: body.channel_id, responseUrl: body.response_url },
  }));

export const ClickPayload = z
  .object({
    user: User,
    channel: z.object({ id: z.string() }).optional(),
    trigger_id: z.string().default(""),
    response_url: z.string().optional(),
    actions: z.tuple([z.object({ action_id: z.string(), value: z.string().default("") })], z.unknown()),
  })
  .transform(({ user, channel, trigger_id, response_url, actions: [action] }) => ({
    user,
    actionId: action.action_id,
    value: action.value,
    triggerId: trigger_id,
    // A click on the App Home has no channel, and is answered by direct message.
    origin: { channelId: channel?.id ?? user.id, responseUrl: response_url },
  }));

const FieldValue = z
  .object({
    value: z.string().nullish(),
    selected_option: z.object({ value: z.string() }).nullish(),
    selected_options: z.array(z.object({ value: z.string() })).nullish(),
    selected_user: z.string().nullish(),
    selected_date: z.string().nullish(),
  })
  .transform(
    (field) =>
      field.value ??
      field.selected_option?.value ??
      field.selected_options?.map(({ value }) => value) ??
      field.selected_user ??
      field.selected_date ??
      undefined,
  );

export const SubmissionPayload = z
  .object({
    user: User,
    view: z.object({
      callback_id: z.string(),
      private_metadata: z
        .string()
        .transform((text): unknown => JSON.parse(text))
        .pipe(Origin.extend({ subject: z.string() })),
      state: z.object({ values: z.record(z.string(), z.record(z.string(), FieldValue)) }),
    }),
  })
  .transform(({ user, view }) => ({
    user,
    formId: view.callback_id,
    origin: view.private_metadata,
    values: Object.fromEntries(Object.entries(view.state.values).map(([name, field]) => [name, field[name]])),
  }));
