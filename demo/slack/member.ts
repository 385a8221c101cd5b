import { z } from "zod";
import type { AppLink } from "./app-link.ts";
import { type Block, buttonsIn, prefilled } from "./block-kit.ts";
import { APP, BOT, type Channel, type Message, TEAM, type Workspace } from "./workspace.ts";

const FormErrors = z.object({ response_action: z.literal("errors"), errors: z.record(z.string(), z.string()) });

/** Slack sends these three as entities. Mentions and links are written as its own tokens, and pass through. */
const encode = (text: string): string =>
  text.replace(
    /<(?:[@#!]|https?:|mailto:)[^<>]*>|[&<>]/g,
    (found) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[found] ?? found,
  );

const shownName = ({ name, is_private }: Channel): string => (is_private ? "privategroup" : name);

function stateOf(type: string, value: string | undefined): object {
  if (type === "static_select" || type === "radio_buttons") return { selected_option: value ? { value } : null };
  if (type === "checkboxes") return { selected_options: value ? value.split(",").map((one) => ({ value: one })) : [] };
  const key = { users_select: "selected_user", datepicker: "selected_date" }[type] ?? "value";
  return { [key]: value || null };
}

export interface Writing {
  thread?: Pick<Message, "ts">;
  alsoToChannel?: boolean;
  file?: { name: string; content: string };
}

/** What a person can do in the workspace. */
export class Member {
  readonly id: string;
  readonly name: string;
  readonly #workspace: Workspace;
  readonly #link: AppLink;

  constructor(workspace: Workspace, link: AppLink, id: string, name: string) {
    workspace.users.set(id, name);
    this.id = id;
    this.name = name;
    this.#workspace = workspace;
    this.#link = link;
  }

  write(channel: Channel, text: string, { thread, alsoToChannel, file }: Writing = {}): Message {
    const workspace = this.#workspace;
    const fileId = workspace.id("F");
    const content = Buffer.from(file?.content ?? "");
    if (file) workspace.uploads.set(fileId, { name: file.name, length: content.length, content });
    channel.members.add(this.id);
    return workspace.post(channel, {
      user: this.id,
      text: encode(text),
      thread_ts: thread?.ts,
      subtype: file ? "file_share" : alsoToChannel ? "thread_broadcast" : undefined,
      files: file && [workspace.file(fileId)],
    });
  }

  edit(channel: Channel, message: Message, text: string): void {
    const previous_message = { ...message };
    message.text = encode(text);
    this.#hidden(channel, { subtype: "message_changed", message, previous_message });
  }

  remove(channel: Channel, message: Message): void {
    channel.messages = channel.messages.filter(({ ts }) => ts !== message.ts);
    this.#hidden(channel, { subtype: "message_deleted", deleted_ts: message.ts, previous_message: message });
  }

  react(channel: Channel, message: Message, reaction: string): void {
    message.reactions = [...(message.reactions ?? []), { name: reaction, users: [this.id] }];
    const item = { type: "message", channel: channel.id, ts: message.ts };
    this.#workspace.announce(channel, {
      type: "reaction_added",
      user: this.id,
      reaction,
      item,
      item_user: message.user,
    });
  }

  openHome(): void {
    this.#workspace.emit("event", { type: "app_home_opened", user: this.id, tab: "home", channel: `D${this.id}` });
  }

  /** `text` is what follows `/incident`. */
  async command(channel: Channel, text: string): Promise<void> {
    await this.#link.send("slash_commands", {
      command: "/incident",
      text: encode(text),
      user_id: this.id,
      user_name: this.name,
      channel_id: channel.id,
      channel_name: shownName(channel),
      team_id: TEAM,
      api_app_id: APP,
      trigger_id: this.#trigger(),
      response_url: this.#responseUrl(channel),
    });
  }

  /** With no channel, the click is on the App Home. `nth` picks among buttons with the same label. */
  async click(
    channel: Channel | undefined,
    on: { ts?: string; blocks?: Block[] },
    label: string,
    nth = 0,
  ): Promise<void> {
    const button = buttonsIn(on.blocks).filter(({ text }) => text.text === label)[nth];
    if (!button) throw new Error(`There is no button labelled ${label}`);
    const { action_id, value, text } = button;
    await this.#interact("block_actions", channel, {
      container: channel ? { type: "message", channel_id: channel.id, message_ts: on.ts } : { type: "view" },
      ...(channel ? { message: on } : { view: on }),
      actions: [{ type: "button", block_id: "auto", action_id, value, text, action_ts: this.#workspace.ts() }],
    });
  }

  async shortcut(channel: Channel, message: Message, callback_id: string): Promise<void> {
    await this.#interact("message_action", channel, { callback_id, message, message_ts: message.ts });
  }

  /** Fills in the open form, by block id. Returns its errors, if it stays open. */
  async submit(entered: Record<string, string> = {}): Promise<Record<string, string> | undefined> {
    const view = this.#workspace.modals.get(this.id);
    if (!view) throw new Error("No form is open");
    const inputs = view.blocks.filter((block) => block.type === "input");
    const values: Record<string, object> = {};
    for (const { block_id = "", element, optional } of inputs) {
      const value = entered[block_id] ?? prefilled(element);
      if (!value && !optional) return { [block_id]: "Please complete this required field." };
      values[block_id] = { [element.action_id ?? ""]: { type: element.type, ...stateOf(element.type, value) } };
    }
    const answer = await this.#interact("view_submission", undefined, { view: { ...view, state: { values } } });
    const errors = FormErrors.safeParse(answer).data?.errors;
    if (!errors && this.#workspace.modals.get(this.id) === view) this.#workspace.modals.delete(this.id);
    this.#workspace.emit("change");
    return errors;
  }

  #hidden(channel: Channel, change: object): void {
    this.#workspace.announce(channel, { type: "message", hidden: true, ts: this.#workspace.ts(), ...change });
  }

  #interact(type: string, channel: Channel | undefined, rest: object): Promise<unknown> {
    return this.#link.send("interactive", {
      type,
      team: { id: TEAM },
      api_app_id: APP,
      user: { id: this.id, username: this.name, name: this.name, team_id: TEAM },
      trigger_id: this.#trigger(),
      ...(channel && {
        channel: { id: channel.id, name: shownName(channel) },
        response_url: this.#responseUrl(channel),
      }),
      ...rest,
    });
  }

  #trigger(): string {
    const id = this.#workspace.id(`${BOT.botId}.`);
    this.#workspace.triggers.set(id, { user: this.id, expires: Date.now() + 3000, used: false });
    return id;
  }

  #responseUrl(channel: Channel): string {
    const id = this.#workspace.id("R");
    this.#workspace.responseUrls.set(id, {
      channel: channel.id,
      user: this.id,
      expires: Date.now() + 1_800_000,
      uses: 0,
    });
    return `${this.#workspace.url}/respond/${id}`;
  }
}
