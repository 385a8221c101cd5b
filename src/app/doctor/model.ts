import { SUBMIT_DIAGNOSIS } from "../../../agents/diagnoser/model-investigation.ts";
import type { Settings } from "../../config/load.ts";
import { uniqBy } from "../../lib/collections.ts";
import { withDeadline } from "../../lib/deadline.ts";
import { connectModel } from "../../model/client.ts";
import { createSender } from "../../model/request.ts";
import { connectTelemetry } from "../../telemetry/connect.ts";
import { configuredProviders } from "../../telemetry/providers.ts";
import { check, type Finding, warning } from "./finding.ts";

const LIMIT_MS = 60_000;

const CREDENTIALS = {
  anthropic: "ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL",
  bedrock: "AWS_REGION, the AWS credentials and their right to bedrock:InvokeModelWithResponseStream",
  vertex: "CLOUD_ML_REGION, ANTHROPIC_VERTEX_PROJECT_ID and the Google credentials",
};

/** Sends what a run sends, tools and all: a key may have no credit, and one tool's schema can spoil a whole request. */
export async function checkModels(settings: Settings): Promise<Finding[]> {
  const { env, config } = settings;
  const client = connectModel(env);
  if (!client) {
    return [warning("Model", "no key, so triage diagnoses alone", "Set ANTHROPIC_API_KEY to let Claude investigate.")];
  }
  const telemetry = connectTelemetry(configuredProviders(settings), config);
  const tools = [...(await telemetry.allTools().finally(telemetry.close)), SUBMIT_DIAGNOSIS];
  const conversation = {
    prompt: "This is a check of the connection. Call no tool.",
    tools,
    messages: [{ role: "user" as const, content: "Say ok." }],
  };
  const { rootCauseModel } = config.fix;
  const agents = [
    ...Object.values(config.agents),
    ...(rootCauseModel ? [{ model: rootCauseModel, effort: "high" as const }] : []),
  ];
  const fix = `Check ${CREDENTIALS[env.SITREP_MODEL_PROVIDER]}, and the model names under agents in sitrep.yml.`;
  return Promise.all(
    uniqBy(agents, ({ model, effort }) => `${model} ${effort}`).map((agent) =>
      check(`Model ${agent.model}`, fix, async () => {
        const send = createSender(client, agent);
        await withDeadline(LIMIT_MS, (signal) => send(conversation, { signal, retries: 0 }));
        return `answers at ${agent.effort} effort`;
      }),
    ),
  );
}
