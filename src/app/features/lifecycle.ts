import { apiRoutes } from "../../http/api.ts";
import { lifecycleControls } from "../../slack/controls/lifecycle.ts";
import { replyControls } from "../../slack/controls/replies.ts";
import type { Feature, Services } from "../services.ts";

export const lifecycle = ({ incidents, slack, people, config, env }: Services): Feature => ({
  controls: [
    lifecycleControls(incidents),
    replyControls({ incidents, slack, people, batchSeconds: config.diagnosis.replyBatchSeconds }),
  ],
  routes: [apiRoutes(incidents, env.SITREP_API_TOKEN)],
});
