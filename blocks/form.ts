import type { InputBlock, ModalView } from "@slack/types";
import { truncate } from "../src/lib/text.ts";
import { type Block, type Maybe, plain, present } from "./kit.ts";

/** A field's name is its block id and its action id, and the key of its value on submission. */
interface Field {
  name: string;
  label: string;
  hint?: string;
  optional?: boolean;
  initial?: string;
}

const input = ({ name, label, hint, optional }: Field, element: InputBlock["element"]): Block => ({
  type: "input",
  block_id: name,
  label: plain(label, 2000),
  hint: hint === undefined ? undefined : plain(hint, 2000),
  optional,
  element,
});

export const textField = (field: Field & { multiline?: boolean }): Block =>
  input(field, {
    type: "plain_text_input",
    action_id: field.name,
    multiline: field.multiline,
    initial_value: field.initial ? truncate(field.initial, 3000) : undefined,
  });

export function checkboxField(field: Field & { checked: boolean }, caption: string): Block {
  const options = [{ value: field.name, text: plain(caption, 75) }];
  const initial_options = field.checked ? options : undefined;
  return input({ ...field, optional: true }, { type: "checkboxes", action_id: field.name, options, initial_options });
}

/** `choices` maps each value to its label. */
export function choiceField(field: Field, choices: Record<string, string>): Block {
  const options = Object.entries(choices)
    .slice(0, 100)
    .map(([value, label]) => ({ value, text: plain(label, 75) }));
  const initial_option = options.find(({ value }) => value === field.initial);
  const offered = Object.keys(choices).length;
  const hint = offered > options.length ? `Only the first ${options.length} of ${offered} are listed.` : field.hint;
  return input({ ...field, hint }, { type: "static_select", action_id: field.name, options, initial_option });
}

export const form = (id: string, title: string, submit: string, blocks: Maybe<Block>[]): ModalView => ({
  type: "modal",
  callback_id: id,
  title: plain(title, 24),
  submit: plain(submit, 24),
  close: plain("Cancel", 24),
  blocks: present(blocks).slice(0, 100),
});
