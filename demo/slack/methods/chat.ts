import { z } from "zod";
import { type Block, MESSAGE_TEXT_LIMIT, MessageBlocks, textsIn } from "../block-kit.ts";
import { BOT, type Channel, type Workspace } from "../workspace.ts";
import { flag, json, type Method, method, orRefuse, refuseIf, TIER } from "./method.ts";

const channel = z.string();
const content = { text: z.string().default(""), blocks: json };
const fromBot = { user: BOT.userId, bot_id: BOT.botId };
const Uploads = z.array(z.object({ id: z.string(), title: z.string().optional() })).min(1);

export function checkContent(args: { text: string; blocks?: unknown }): { text: string; blocks?: Block[] } {
  const blocks = orRefuse(MessageBlocks.optional(), args.blocks, "invalid_blocks");
  refuseIf(!args.text && !blocks?.length, "no_text");
  refuseIf(textsIn(blocks).join("").length >= MESSAGE_TEXT_LIMIT, "msg_blocks_too_long");
  return { text: args.text.slice(0, 40_000), blocks };
}

/** Posting to a user's id opens a direct message. */
function destination(workspace: Workspace, id: string): Channel {
  const name = workspace.users.get(id);
  if (name === undefined) return workspace.writable(id);
  const direct = workspace.channels.get(`D${id}`) ?? workspace.addChannel(`@${name}`, BOT.userId, true, `D${id}`);
  direct.members.add(id);
  return direct;
}

export const chatMethods: Record<string, Method> = {
  "chat.postMessage": method(
    TIER.special,
    { channel, ...content, thread_ts: z.string().optional(), reply_broadcast: flag, metadata: json },
    (args, { workspace, need }) => {
      need("chat:write");
      const target = destination(workspace, args.channel);
      const { thread_ts, metadata } = args;
      const subtype = args.reply_broadcast ? "thread_broadcast" : undefined;
      const message = workspace.post(target, { ...fromBot, ...checkContent(args), thread_ts, subtype, metadata });
      return { channel: target.id, ts: message.ts, message };
    },
  ),

  "chat.update": method(TIER[3], { channel, ts: z.string(), ...content }, (args, { workspace, need }) => {
    need("chat:write");
    refuseIf(workspace.visible(args.channel).is_archived, "is_inactive");
    const message = workspace.find(workspace.joined(args.channel), args.ts);
    refuseIf(message.user !== BOT.userId, "cant_update_message");
    refuseIf(args.text.length > 4000, "msg_too_long");
    Object.assign(message, checkContent(args));
    return { channel: args.channel, ts: args.ts };
  }),

  "chat.postEphemeral": method(TIER[4], { channel, user: z.string(), ...content }, (args, { workspace, need }) => {
    need("chat:write");
    refuseIf(!workspace.writable(args.channel).members.has(args.user), "user_not_in_channel");
    workspace.ephemerals.push({ channel: args.channel, user: args.user, ...checkContent(args) });
    return { message_ts: workspace.ts() };
  }),

  "chat.getPermalink": method(TIER.special, { channel, message_ts: z.string() }, (args, { workspace }) => {
    const { ts } = workspace.find(workspace.visible(args.channel), args.message_ts);
    return { permalink: `${workspace.url}/archives/${args.channel}/p${ts.replace(".", "")}` };
  }),

  "pins.add": method(TIER[2], { channel, timestamp: z.string() }, (args, { workspace, need }) => {
    need("pins:write");
    const target = workspace.writable(args.channel);
    refuseIf(target.pins.includes(args.timestamp), "already_pinned");
    target.pins.push(workspace.find(target, args.timestamp).ts);
    return {};
  }),

  "bookmarks.add": method(
    TIER[2],
    { channel_id: channel, title: z.string(), link: z.string() },
    (args, { workspace, need }) => {
      need("bookmarks:write");
      const { title, link } = args;
      refuseIf(!/^https?:\/\/\S+$/.test(link), "invalid_link");
      const bookmark = { id: workspace.id("Bk"), title, link };
      workspace.writable(args.channel_id).bookmarks.push(bookmark);
      return { bookmark };
    },
  ),

  "bookmarks.remove": method(TIER[2], { channel_id: channel, bookmark_id: z.string() }, (args, { workspace, need }) => {
    need("bookmarks:write");
    const { bookmarks } = workspace.writable(args.channel_id);
    const index = bookmarks.findIndex(({ id }) => id === args.bookmark_id);
    refuseIf(index < 0, "not_found");
    bookmarks.splice(index, 1);
    return {};
  }),

  "reactions.add": method(
    TIER[3],
    { channel, timestamp: z.string(), name: z.string() },
    (args, { workspace, need }) => {
      need("reactions:write");
      refuseIf(!/^[a-z0-9_+-]+$/.test(args.name), "invalid_name");
      const message = workspace.find(workspace.writable(args.channel), args.timestamp);
      refuseIf(
        message.reactions?.some(({ name, users }) => name === args.name && users.includes(BOT.userId)),
        "already_reacted",
      );
      message.reactions = [...(message.reactions ?? []), { name: args.name, users: [BOT.userId] }];
      return {};
    },
  ),

  "files.info": method(TIER[4], { file: z.string() }, ({ file }, { workspace, need }) => {
    need("files:read");
    refuseIf(!workspace.uploads.has(file), "file_not_found");
    return { file: { ...workspace.file(file), size: workspace.uploads.get(file)?.length } };
  }),

  "files.delete": method(TIER[3], { file: z.string() }, ({ file }, { workspace, need }) => {
    need("files:write");
    refuseIf(!workspace.uploads.delete(file), "file_not_found");
    for (const message of [...workspace.channels.values()].flatMap(({ messages }) => messages)) {
      message.files &&= message.files.filter(({ id }) => id !== file);
    }
    return {};
  }),

  "files.getUploadURLExternal": method(
    TIER[4],
    { filename: z.string().min(1), length: z.coerce.number().positive() },
    ({ filename, length }, { workspace, need }) => {
      need("files:write");
      const file_id = workspace.id("F");
      workspace.uploads.set(file_id, { name: filename, length });
      return { file_id, upload_url: `${workspace.url}/upload/${file_id}` };
    },
  ),

  "files.completeUploadExternal": method(
    TIER[4],
    {
      files: json,
      channel_id: channel.optional(),
      thread_ts: z.string().optional(),
      initial_comment: z.string().default(""),
    },
    ({ channel_id, thread_ts, initial_comment: text, ...args }, { workspace, need }) => {
      need("files:write");
      const files = orRefuse(Uploads, args.files, "invalid_arguments").map(({ id, title }) => {
        refuseIf(!workspace.uploads.get(id)?.content, "file_not_found");
        return workspace.file(id, title);
      });
      if (channel_id) workspace.post(workspace.writable(channel_id), { ...fromBot, text, files, thread_ts });
      return { files };
    },
  ),
};
