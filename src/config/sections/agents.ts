import { z } from "zod";

const AgentSettings = z.strictObject({
  model: z.string().default("claude-opus-5-6"),
  effort: z.enum(["low", "medium", "high", "xhigh", "max"]).default("medium"),
  maxSteps: z.int().min(2).default(20).describe("The most requests to the model in one run."),
});
export type AgentSettings = z.infer<typeof AgentSettings>;

export const agentSettings = {
  agents: z.strictObject({ diagnoser: AgentSettings.prefault({}), deployer: AgentSettings.prefault({}) }).prefault({}),
};
