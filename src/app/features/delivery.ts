import { DELIVER } from "../../incident/work.ts";
import { deliveryJob } from "../../slack/delivery/deliver.ts";
import type { Feature, Services } from "../services.ts";

export const delivery = ({ slack, db, incidents, artifacts, team, log }: Services): Feature => ({
  jobs: { [DELIVER.kind]: deliveryJob({ slack, sql: db, incidents, artifacts, team, log }) },
});
