import {
  LogLevel,
  type Logger as SlackLogger,
  WebAPIPlatformError,
  WebClient,
  type WebClientOptions,
} from "@slack/web-api";
import { z } from "zod";
import { messageOf, SetupError } from "../../lib/errors.ts";
import type { Logger } from "../../observability/logger.ts";
import { retryOnRateLimit } from "./rate-limit.ts";

/** The Web API client, and who the bot is in its workspace. */
export interface Slack {
  client: WebClient;
  options: WebClientOptions;
  botUserId: string;
  botId?: string;
  workspaceUrl: string;
  teamId?: string;
  /** The Enterprise organisation that the workspace belongs to. */
  enterpriseId?: string;
}

export const CALL_TIMEOUT_MS = 10_000;
// Alerts are not taken until the start is over.
const START_TIMEOUT_MS = 5000;

export const Identity = z.object({
  user_id: z.string(),
  bot_id: z.string().optional(),
  team_id: z.string().optional(),
  enterprise_id: z.string().optional(),
  url: z.string().default("https://slack.com/"),
});
export type Identity = z.infer<typeof Identity>;

export class SlackUnreachable extends SetupError {}

function slackLogger(log: Logger): SlackLogger {
  const at =
    (level: "debug" | "warn" | "error") =>
    (...parts: unknown[]): void =>
      log[level](parts.map(messageOf).join(" "));
  return {
    debug: () => {},
    info: at("debug"),
    warn: at("warn"),
    error: at("error"),
    getLevel: () => LogLevel.INFO,
    setLevel: () => {},
    setName: () => {},
  };
}

/** Asks Slack who the bot is, unless that is `known`. */
export async function connectSlack(
  token: string | undefined,
  apiUrl: string,
  log: Logger,
  known?: Identity,
): Promise<Slack> {
  // The SDK must not retry: after a lost reply it would post the message twice. Delivery retries, and looks first.
  const options: WebClientOptions = {
    slackApiUrl: apiUrl.replace(/\/?$/, "/"),
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: CALL_TIMEOUT_MS,
    logger: slackLogger(log),
  };
  const client = new WebClient(token, options);
  try {
    const { user_id, bot_id, url, team_id, enterprise_id } =
      known ?? Identity.parse(await retryOnRateLimit(() => client.auth.test(), START_TIMEOUT_MS));
    return {
      client,
      options,
      botUserId: user_id,
      botId: bot_id,
      workspaceUrl: url,
      teamId: team_id,
      enterpriseId: enterprise_id,
    };
  } catch (error) {
    const refusal = slackErrorOf(error);
    if (refusal) throw new SetupError(`Slack refused SLACK_BOT_TOKEN: ${refusal}`);
    throw new SlackUnreachable(`Cannot reach Slack at ${apiUrl}: ${messageOf(error)}`);
  }
}

const TRANSIENT_ERRORS = new Set([
  "ratelimited",
  "rate_limited",
  "internal_error",
  "fatal_error",
  "service_unavailable",
  "request_timeout",
  // The workspace is being moved into an organisation.
  "team_added_to_org",
  "org_login_required",
]);

/** Slack's error code, when asking again would get the same answer. */
export const slackErrorOf = (error: unknown): string | undefined =>
  error instanceof WebAPIPlatformError && !TRANSIENT_ERRORS.has(error.data.error) ? error.data.error : undefined;

export function permalink({ workspaceUrl }: Slack, channelId: string, ts: string, threadTs?: string): string {
  const url = new URL(`archives/${channelId}/p${ts.replace(".", "")}`, workspaceUrl);
  if (threadTs) url.search = new URLSearchParams({ thread_ts: threadTs, cid: channelId }).toString();
  return url.href;
}
