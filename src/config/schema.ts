import { z } from "zod";
import { actionSettings } from "./sections/actions.ts";
import { agentSettings } from "./sections/agents.ts";
import { diagnosisSettings } from "./sections/diagnosis.ts";
import { providerSettings } from "./sections/providers.ts";
import { serviceSettings } from "./sections/services.ts";

export const Config = z.strictObject({
  ...actionSettings,
  ...agentSettings,
  ...diagnosisSettings,
  ...providerSettings,
  ...serviceSettings,
});
export type Config = z.infer<typeof Config>;
