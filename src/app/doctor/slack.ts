import { z } from "zod";
import type { Settings } from "../../config/load.ts";
import { shippedManifest } from "../../config/manifest.ts";
import { isSchedule } from "../../incident/integrations/schedules.ts";
import { messageOf } from "../../lib/errors.ts";
import { request } from "../../lib/http.ts";
import { pluralize } from "../../lib/text.ts";
import type { Logger } from "../../observability/logger.ts";
import { EMAIL_SCOPE } from "../../slack/channel/directory.ts";
import { CALL_TIMEOUT_MS, connectSlack, type Slack } from "../../slack/transport/client.ts";
import { check, ensure, type Finding, warning } from "./finding.ts";

const Account = z.object({
  user: z.object({ name: z.string(), deleted: z.boolean().optional(), is_bot: z.boolean().optional() }),
});

const checkApprover = ({ client }: Slack, id: string): Promise<Finding> =>
  check(
    `Approver ${id}`,
    "In sitrep.yml, use the id from the person's profile (More, Copy member ID) or the group's.",
    async () => {
      if (id.startsWith("S")) {
        const { users = [] } = await client.usergroups.users.list({ usergroup: id });
        ensure(users.length > 0, "the group is empty");
        return `a group of ${users.length}`;
      }
      const { user } = Account.parse(await client.users.info({ user: id }));
      ensure(!user.deleted && !user.is_bot, `${user.name} is deactivated, or a bot`);
      return user.name;
    },
  );

const checkScopes = ({ client }: Slack, pages: boolean): Promise<Finding> =>
  check("Slack scopes", "Paste manifest.yml into the app's App Manifest page, then reinstall the app.", async () => {
    const granted = (await client.auth.test()).response_metadata?.scopes ?? [];
    const needed = shippedManifest().oauth_config.scopes.bot.filter((scope) => pages || scope !== EMAIL_SCOPE);
    const missing = needed.filter((scope) => !granted.includes(scope));
    ensure(missing.length === 0, `not granted: ${missing.join(", ")}`);
    return `${pluralize(needed.length, "scope")} granted`;
  });

const checkAnnouncements = ({ client }: Slack, channel: string): Promise<Finding> =>
  check("Announcements", "Check announcements.channel, and type /invite @Sitrep in that channel.", async () => {
    const found = (await client.conversations.info({ channel })).channel;
    ensure(found?.is_member && !found.is_archived, "the bot cannot post there");
    return `#${found.name}`;
  });

export async function checkSlack({ env, config }: Settings, log: Logger): Promise<Finding[]> {
  let slack: Slack | undefined;
  const token = await check(
    "SLACK_BOT_TOKEN",
    "Put the Bot User OAuth Token, from the app's Install App page, in .env.",
    async () => {
      ensure(env.SLACK_BOT_TOKEN, "not set");
      slack = await connectSlack(env.SLACK_BOT_TOKEN, env.SLACK_API_URL, log);
      return `installed in ${slack.workspaceUrl}`;
    },
  );

  const howToConnect =
    "From the app's Basic Information page, set SLACK_APP_TOKEN (an app-level token with connections:write) or SLACK_SIGNING_SECRET.";
  const connection = await check("Slack connection", howToConnect, async () => {
    ensure(env.SLACK_APP_TOKEN ?? env.SLACK_SIGNING_SECRET, "neither SLACK_APP_TOKEN nor SLACK_SIGNING_SECRET is set");
    if (!env.SLACK_APP_TOKEN) return "HTTP mode; only a request from Slack can prove the signing secret";
    ensure(slack, "cannot be tried until SLACK_BOT_TOKEN works");
    const { url = "" } = await slack.client.apps.connections.open({ token: env.SLACK_APP_TOKEN });
    // A firewall or a proxy may let only the Web API through. An open socket would take events from a running bot.
    const { origin, host } = new URL(url.replace(/^ws/, "http"));
    await request(origin, { method: "HEAD", redirect: "manual", timeoutMs: CALL_TIMEOUT_MS }).catch(
      (error: unknown) => {
        throw new Error(`the token works, but ${host} cannot be reached: ${messageOf(error)}`);
      },
    );
    return "Socket Mode";
  });

  const approvers = new Set([config, ...Object.values(config.services)].flatMap((scope) => scope.approvers ?? []));
  const findings = [token, connection];
  if (approvers.size === 0) {
    findings.push(
      warning("Approvers", "none, so nobody can approve a change", "Add `approvers: [U012AB3CD]` to sitrep.yml."),
    );
  }
  if (!slack) return findings;

  findings.push(
    await checkScopes(
      slack,
      config.integrations.some(({ type }) => type === "pagerduty"),
    ),
  );
  for (const id of approvers) if (!isSchedule(id)) findings.push(await checkApprover(slack, id));
  if (config.announcements.channel) findings.push(await checkAnnouncements(slack, config.announcements.channel));
  return findings;
}
