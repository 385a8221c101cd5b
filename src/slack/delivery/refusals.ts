import { refusalOf } from "../client.ts";

const OF_THE_CHANNEL = new Set([
  "channel_not_found",
  "is_archived",
  "is_inactive",
  "not_in_channel",
  "restricted_action",
  "restricted_action_read_only_channel",
  "ekm_access_denied",
]);

const OF_THE_TOKEN = new Set(["account_inactive", "invalid_auth", "not_authed", "token_expired", "token_revoked"]);

/** Slack takes nothing in this channel. */
export function channelRefusal(error: unknown): string | undefined {
  const refusal = refusalOf(error);
  return refusal && OF_THE_CHANNEL.has(refusal) ? refusal : undefined;
}

/** Slack will never take this call. A refused token is not counted: a new one lets everything through. */
export function lastingRefusal(error: unknown): string | undefined {
  const refusal = refusalOf(error);
  return refusal && !OF_THE_TOKEN.has(refusal) ? refusal : undefined;
}

/** Resolves with the refusal, if it is a lasting one. */
export const unlessRefused = (call: Promise<unknown>): Promise<string | undefined> =>
  call.then(
    () => undefined,
    (error: unknown) => lastingRefusal(error) ?? Promise.reject(error),
  );
