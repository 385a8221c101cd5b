import type { Config } from "../config/schema.ts";
import type { OfferPolicy } from "../incident/fix/offer.ts";

export function fixPolicyOf({ fix, services }: Config): OfferPolicy {
  const names = Object.keys(services).filter((name) => services[name]?.repository);
  return { mode: fix.mode, services: names, withPullRequests: names.filter((name) => services[name]?.fix.pullRequest) };
}
