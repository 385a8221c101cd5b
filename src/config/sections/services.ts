import { z } from "zod";
import { serviceActionSettings } from "./actions.ts";
import { serviceFixSettings } from "./fix.ts";
import { serviceResponseSettings } from "./response.ts";

const Service = z.strictObject({
  dependsOn: z.array(z.string()).default([]).describe("The services that it calls."),
  repository: z.string().optional().describe("The path of a git checkout of its code."),
  ...serviceResponseSettings,
  ...serviceActionSettings,
  ...serviceFixSettings,
});
export type Service = z.infer<typeof Service>;

export const serviceSettings = {
  services: z.record(z.string(), Service).default({}).describe("By the name that alerts and telemetry use."),
};

/** Senders and people disagree about letter case. Every look-up by service relies on the config's spelling. */
export function speller(services: Record<string, Service>): (name: string) => string {
  const spellings = new Map(Object.keys(services).map((name) => [name.toLowerCase(), name]));
  return (name) => (Object.hasOwn(services, name) ? name : (spellings.get(name.toLowerCase()) ?? name));
}
