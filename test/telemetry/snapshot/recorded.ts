import { readSnapshot } from "../../../src/telemetry/snapshot/read.ts";
import { deploy, filesOf, folderWith, iso, shop } from "../../triage/shop.ts";

export const RECORDED = shop({ seconds: 1, changes: [deploy(0, "web", "v1", "First")] });
export const FILES = filesOf(RECORDED);
export const HEADER = "timestamp,service,metric,value\n";
export const CLEAN = `${HEADER}${iso(5)},café,latency,1234.5\n`;

export const read = (files, options) =>
  readSnapshot(folderWith({ "alert.json": FILES["alert.json"], ...files }), options);
