import { z } from "zod";
import { actionSettings } from "./sections/actions.ts";
import { agentSettings } from "./sections/agents.ts";
import { diagnosisSettings } from "./sections/diagnosis.ts";

export const Config = z.strictObject({
  ...actionSettings,
  ...agentSettings,
  ...diagnosisSettings,
});
export type Config = z.infer<typeof Config>;
