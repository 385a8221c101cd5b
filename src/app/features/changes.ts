import { changeRoutes } from "../../http/changes.ts";
import type { Feature, Services } from "../services.ts";

export const changes = ({ changes: history, env }: Services): Feature => ({
  routes: [changeRoutes(history, { token: env.SITREP_WEBHOOK_TOKEN, github: env.SITREP_GITHUB_SECRET })],
});
