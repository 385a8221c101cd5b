import type { Settings } from "../../config/load.ts";
import { reportRoutes } from "../../http/report.ts";
import { reportControls } from "../../slack/controls/report.ts";
import type { Core, Feature } from "../services.ts";

export const report = ({ db, visibility }: Core, { env }: Settings): Feature => ({
  controls: [reportControls(db, visibility)],
  routes: [reportRoutes(db, env.SITREP_API_TOKEN)],
});
