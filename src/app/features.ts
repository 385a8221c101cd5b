import type { Settings } from "../config/load.ts";
import { membersOnly } from "../slack/controls/members-only.ts";
import { actions } from "./features/actions.ts";
import { alerts } from "./features/alerts.ts";
import { changes } from "./features/changes.ts";
import { delivery } from "./features/delivery.ts";
import { diagnosis } from "./features/diagnosis.ts";
import { fix } from "./features/fix.ts";
import { integrations } from "./features/integrations.ts";
import { lifecycle } from "./features/lifecycle.ts";
import { postmortem } from "./features/postmortem.ts";
import { recovery } from "./features/recovery.ts";
import { report } from "./features/report.ts";
import type { Core, Feature, Services } from "./services.ts";

/** In the order that `/incident help` lists their subcommands. */
const FEATURES = [alerts, changes, lifecycle, diagnosis, actions, recovery, fix, postmortem, report, integrations];

export function wireFeatures(core: Core, settings: Settings, services: Services): Feature[] {
  const features = FEATURES.map((wire) => wire(core, settings, services)).map((feature) => ({
    ...feature,
    controls: feature.controls?.map((controls) => membersOnly(controls, services.isGuest)),
  }));
  const controls = features.flatMap((feature) => feature.controls ?? []);
  return [...features, delivery(core, settings, services, controls)];
}
