import { LRUCache } from "lru-cache";
import { z } from "zod";
import { InputError } from "../../lib/errors.ts";
import { MINUTE } from "../../lib/time.ts";
import { type Slack, slackErrorOf } from "../transport/client.ts";
import { retryOnRateLimit } from "../transport/rate-limit.ts";

const Account = z.object({
  user: z.object({
    team_id: z.string().nullish(),
    is_restricted: z.boolean().nullish(),
    is_ultra_restricted: z.boolean().nullish(),
    is_stranger: z.boolean().nullish(),
    enterprise_user: z.object({ enterprise_id: z.string().nullish() }).nullish(),
  }),
});

/** True for a guest account and for a person from another organisation. Throws an InputError if Slack cannot say. */
export type IsGuest = (userId: string) => Promise<boolean>;

/** `trusted` are the people whom the config names as approvers, whatever their account. */
export function createIsGuest({ client, teamId, enterpriseId }: Slack, trusted: readonly string[]): IsGuest {
  async function ask(id: string): Promise<boolean> {
    try {
      const { user } = Account.parse(await retryOnRateLimit(() => client.users.info({ user: id })));
      const isOurs =
        (user.team_id ?? teamId) === (teamId ?? user.team_id) ||
        (enterpriseId !== undefined && user.enterprise_user?.enterprise_id === enterpriseId);
      return !isOurs || Boolean(user.is_restricted || user.is_ultra_restricted || user.is_stranger);
    } catch (error) {
      // Slack refuses to describe some people from other organisations.
      if (slackErrorOf(error)?.startsWith("user_not_")) return true;
      throw error;
    }
  }
  const known = new LRUCache<string, boolean>({
    max: 5000,
    ttl: 5 * MINUTE,
    fetchMethod: ask,
    allowStaleOnFetchRejection: true,
  });
  return async (id) => {
    if (trusted.includes(id)) return false;
    const answer = await known.fetch(id).catch(() => undefined);
    if (answer !== undefined) return answer;
    throw new InputError(
      "Slack did not say whether you are a member of this workspace, so nothing was done. Try again.",
    );
  };
}
