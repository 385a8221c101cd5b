import { SocketModeReceiver } from "@slack/bolt";
import type { Slack } from "./client.ts";

export const createSocketReceiver = (
  appToken: string,
  { options: { slackApiUrl, logger } }: Slack,
): SocketModeReceiver =>
  new SocketModeReceiver({ appToken, logger, installerOptions: { clientOptions: { slackApiUrl, timeout: 10_000 } } });
