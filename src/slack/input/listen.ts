import { App, type Receiver } from "@slack/bolt";
import { help } from "../../../blocks/help.ts";
import type { Person } from "../../incident/basics.ts";
import type { Redact } from "../../incident/ports.ts";
import { truncate } from "../../lib/text.ts";
import type { Logger } from "../../observability/logger.ts";
import type { Controls, Request } from "../controls/define.ts";
import type { Slack } from "../transport/client.ts";
import { createAnswering } from "./answering.ts";
import { ClickPayload, CommandPayload, type Origin, SubmissionPayload } from "./payloads.ts";
import { readShortcut } from "./shortcuts.ts";
import { decodeMarkup, normalizePunctuation } from "./typed-text.ts";

export interface ListenerDeps {
  slack: Slack;
  receiver: Receiver;
  /** Asked at each request, since a reload replaces them. */
  controls(): Controls[];
  /** An event was acknowledged and then not handled, so Slack will not send it again. */
  onMissedEvent(): void;
  redact: Redact;
  log: Logger;
}

const UNKNOWN_CONTROL = "This version of Sitrep does not know that control. `/incident help` lists what it can do.";

function byId<Handler>(entries: [string, Handler][]): Map<string, Handler> {
  const twice = entries.find(([id], index) => entries.findIndex(([other]) => other === id) < index);
  if (twice) throw new Error(`Two Slack controls have the id ${twice[0]}`);
  return new Map(entries);
}

/** Every listener acknowledges before it touches the store. Returns a way to wait for those that are under way. */
export function listen({
  slack,
  receiver,
  controls,
  onMissedEvent,
  redact,
  log,
}: ListenerDeps): () => Promise<unknown> {
  const { client, botId, botUserId, options } = slack;
  const app = new App({
    receiver,
    authorize: async () => ({ botToken: client.token, botId, botUserId }),
    clientOptions: { ...options },
    logger: options.logger,
    convoStore: false,
  });
  const answering = createAnswering(slack, redact, log);
  const subcommands = () =>
    byId(
      controls()
        .flatMap((group) => group.subcommands ?? [])
        .map((one) => [one.name, one]),
    );
  const buttons = () => byId(controls().flatMap((group) => Object.entries(group.buttons ?? {})));
  const shortcuts = () => byId(controls().flatMap((group) => Object.entries(group.shortcuts ?? {})));
  const forms = () => byId(controls().flatMap((group) => Object.entries(group.forms ?? {})));
  // An id that is used twice stops the start.
  for (const table of [subcommands, buttons, shortcuts, forms]) table();

  const underWay = new Set<Promise<void>>();
  app.use(async ({ next }) => {
    const listener = next();
    underWay.add(listener);
    await listener.finally(() => underWay.delete(listener));
  });

  const requestOf = ({ user, origin, triggerId }: { user: Person; origin: Origin; triggerId: string }): Request => ({
    user,
    channelId: origin.channelId,
    async openForm(view, subject = "") {
      const private_metadata = JSON.stringify({ ...origin, subject });
      await client.views.open({ trigger_id: triggerId, view: { ...view, private_metadata } });
      return undefined;
    },
  });

  app.command(/./, async ({ ack, body }) => {
    await ack();
    const command = CommandPayload.parse(body);
    const [, word = "", rest = ""] =
      /^(\S*)\s*(.*)$/s.exec(normalizePunctuation(decodeMarkup(command.text)).trim()) ?? [];
    const name = word.toLowerCase();
    const subcommand = subcommands().get(name);
    await answering(command.user, command.origin, async () =>
      subcommand
        ? subcommand.run(rest, { ...requestOf(command), markup: command.text })
        : help([...subcommands().values()], name === "help" ? undefined : truncate(redact(word), 40)),
    );
  });

  app.action(/./, async ({ ack, body }) => {
    await ack();
    const click = ClickPayload.parse(body);
    const [incidentId = "", ...ref] = click.value.split(" ");
    const handler = buttons().get(click.actionId);
    await answering(click.user, click.origin, async () =>
      handler ? handler({ ...requestOf(click), incidentId, ref: ref.join(" ") }) : UNKNOWN_CONTROL,
    );
  });

  app.shortcut(/./, async ({ ack, body }) => {
    await ack();
    const shortcut = readShortcut(body);
    const handler = shortcuts().get(shortcut.actionId);
    await answering(shortcut.user, shortcut.origin, async () =>
      handler ? handler({ ...shortcut, ...requestOf(shortcut) }) : UNKNOWN_CONTROL,
    );
  });

  app.view(/./, async ({ ack, body }) => {
    const { user, formId, origin, values } = SubmissionPayload.parse(body);
    const form = forms().get(formId);
    const parsed = form?.values.safeParse(values);
    const problems = parsed?.error
      ? parsed.error.issues.map(({ path, message }) => [String(path[0]), message])
      : Object.entries(form?.problems?.(parsed?.data, origin.subject) ?? {}).filter(([, problem]) => problem);
    if (problems.length > 0) {
      const errors = Object.fromEntries(problems.map(([field, problem = ""]) => [field, redact(problem)]));
      return ack({ response_action: "errors", errors });
    }
    await ack();
    await answering(user, origin, async () =>
      form
        ? form.submit(parsed?.data, { user, channelId: origin.channelId, subject: origin.subject })
        : UNKNOWN_CONTROL,
    );
  });

  app.event(/./, async ({ event }) => {
    const results = await Promise.allSettled(controls().map(({ events }) => events?.[event.type]?.(event)));
    const failure = results.find((result) => result.status === "rejected");
    if (!failure) return;
    onMissedEvent();
    throw failure.reason;
  });
  app.error(async (err) => log.error({ err }, "A Slack listener failed"));
  return () => Promise.allSettled(underWay);
}
