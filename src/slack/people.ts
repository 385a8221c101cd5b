import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Person } from "../incident/basics.ts";
import type { Slack } from "./client.ts";

const Profile = z.object({ user: z.object({ name: z.string() }) });

export type People = (userId: string) => Promise<Person>;

/** Message events carry no name. One that cannot be looked up falls back to the id. */
export function createPeople({ client }: Slack): People {
  const names = new LRUCache<string, string>({
    max: 1000,
    ttl: 3_600_000,
    fetchMethod: async (user) => Profile.parse(await client.users.info({ user })).user.name,
  });
  return async (id) => ({ kind: "person", id, name: (await names.fetch(id).catch(() => undefined)) ?? id });
}
