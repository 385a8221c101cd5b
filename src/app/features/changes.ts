import type { Settings } from "../../config/load.ts";
import { changeRoutes } from "../../http/changes.ts";
import type { Core, Feature } from "../services.ts";

export const changes = ({ changes: history }: Core, { env }: Settings): Feature => ({
  routes: [changeRoutes(history, { token: env.SITREP_WEBHOOK_TOKEN, github: env.SITREP_GITHUB_SECRET })],
});
