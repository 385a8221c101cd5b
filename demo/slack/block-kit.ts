// Block Kit's limits as Slack enforces them. Kept apart from `blocks/`, so that each checks the other.
import { z } from "zod";

const words = (max: number): z.ZodString => z.string().min(1).max(max);
const plain = (max: number) =>
  z.strictObject({ type: z.literal("plain_text"), text: words(max), emoji: z.boolean().optional() });
const text = (max: number) =>
  z.union([
    plain(max),
    z.strictObject({ type: z.literal("mrkdwn"), text: words(max), verbatim: z.boolean().optional() }),
  ]);

const distinct = (ids: (string | undefined)[]): boolean => {
  const given = ids.filter((id) => id !== undefined);
  return new Set(given).size === given.length;
};

const action_id = words(255).optional();
const block_id = words(255).optional();
const Choice = z.looseObject({ text: text(75), value: words(75) });

const Button = z.strictObject({
  type: z.literal("button"),
  action_id,
  text: plain(75),
  value: words(2000).optional(),
  url: words(3000).optional(),
  style: z.enum(["primary", "danger"]).optional(),
  confirm: z
    .strictObject({
      title: plain(100),
      text: text(300),
      confirm: plain(30),
      deny: plain(30),
      style: z.string().optional(),
    })
    .optional(),
});

const Control = z.discriminatedUnion("type", [
  Button,
  z.looseObject({ type: z.literal("plain_text_input"), action_id, initial_value: words(3000).optional() }),
  z.looseObject({ type: z.literal("static_select"), action_id, options: z.array(Choice).min(1).max(100) }),
  z.looseObject({ type: z.enum(["checkboxes", "radio_buttons"]), action_id, options: z.array(Choice).min(1).max(10) }),
  z.looseObject({ type: z.literal("overflow"), action_id, options: z.array(Choice).min(1).max(5) }),
  z.looseObject({ type: z.enum(["users_select", "datepicker"]), action_id }),
]);

const Image = z.looseObject({
  type: z.literal("image"),
  block_id,
  alt_text: words(2000),
  title: plain(2000).optional(),
});
const RichPart = z.looseObject({ type: z.string(), text: z.string().min(1).optional() });

const Block = z.discriminatedUnion("type", [
  z
    .strictObject({
      type: z.literal("section"),
      block_id,
      text: text(3000).optional(),
      fields: z.array(text(2000)).min(1).max(10).optional(),
      accessory: z.union([Control, Image]).optional(),
    })
    .refine((section) => section.text ?? section.fields, "a section needs text or fields"),
  z.strictObject({ type: z.literal("header"), block_id, text: plain(150) }),
  z.strictObject({ type: z.literal("divider"), block_id }),
  z.strictObject({
    type: z.literal("context"),
    block_id,
    elements: z
      .array(z.union([text(3000), Image]))
      .min(1)
      .max(10),
  }),
  z.strictObject({
    type: z.literal("actions"),
    block_id,
    elements: z
      .array(Control)
      .min(1)
      .max(25)
      .refine((controls) => distinct(controls.map((control) => control.action_id)), "action ids must differ"),
  }),
  z.strictObject({
    type: z.literal("input"),
    block_id,
    label: plain(2000),
    hint: plain(2000).optional(),
    optional: z.boolean().optional(),
    element: Control,
  }),
  z.strictObject({
    type: z.literal("rich_text"),
    block_id,
    elements: z.array(z.looseObject({ type: z.string(), elements: z.array(RichPart).min(1) })).min(1),
  }),
  z.strictObject({ type: z.literal("markdown"), block_id, text: words(12_000) }),
  Image,
]);
export type Block = z.infer<typeof Block>;
export type Button = z.infer<typeof Button>;

const blocks = (max: number) =>
  z
    .array(Block)
    .max(max)
    .refine((all) => distinct(all.map((block) => block.block_id)), "block ids must differ");

export const MessageBlocks = blocks(50);

/** Slack documents no total, and has been seen to refuse this much. */
export const MESSAGE_TEXT_LIMIT = 11_341;

export const Modal = z
  .looseObject({
    type: z.literal("modal"),
    callback_id: words(255).optional(),
    private_metadata: z.string().max(3000).optional(),
    title: plain(24),
    submit: plain(24).optional(),
    close: plain(24).optional(),
    blocks: blocks(100),
  })
  .refine((view) => view.submit ?? view.blocks.every(({ type }) => type !== "input"), "inputs need a submit button");
export type Modal = z.infer<typeof Modal>;

export const Home = z.looseObject({ type: z.literal("home"), blocks: blocks(100) });
export type Home = z.infer<typeof Home>;

/** Every piece of text that a reader sees, in order. */
export function textsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (key === "confirm") return [];
    return key === "text" && typeof inner === "string" ? [inner] : textsIn(inner);
  });
}

export const buttonsIn = (all: readonly Block[] = []): Button[] =>
  all
    .flatMap((block): unknown[] =>
      block.type === "actions" ? block.elements : block.type === "section" ? [block.accessory] : [],
    )
    .flatMap((control) => Button.safeParse(control).data ?? []);

const Prefilled = z
  .object({
    initial_value: z.string(),
    initial_option: z.object({ value: z.string() }),
    initial_options: z.array(z.object({ value: z.string() })),
    initial_user: z.string(),
    initial_date: z.string(),
  })
  .partial();

/** What an input holds until it is touched. Ticked boxes are joined by commas. */
export function prefilled(element: object): string | undefined {
  const input = Prefilled.parse(element);
  const ticked = input.initial_options?.map(({ value }) => value).join();
  return input.initial_value ?? input.initial_option?.value ?? ticked ?? input.initial_user ?? input.initial_date;
}
