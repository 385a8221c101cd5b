// Builds all that depends on sitrep.yml and the playbooks. It runs again at each reload, so it starts nothing.

import type { Settings } from "../config/load.ts";
import type { Job, JobHandler } from "../incident/work.ts";
import { connectIntegrations } from "../integration-jobs/connect.ts";
import { createClaude } from "../model/claude.ts";
import { connectModel } from "../model/client.ts";
import { meterOn } from "../model/token-budget.ts";
import type { PlaybookLibrary } from "../playbooks/load.ts";
import { approvedRunner, createShell } from "../shell/shell.ts";
import { createIsApprover } from "../slack/channel/approvers.ts";
import { createIsGuest } from "../slack/channel/guests.ts";
import { createTokenLedger } from "../store/token-ledger.ts";
import { connectTelemetry } from "../telemetry/connect.ts";
import { configuredProviders } from "../telemetry/providers.ts";
import { recordedChanges } from "../telemetry/webhooks/provider.ts";
import { wireFeatures } from "./features.ts";
import { fixPolicyOf } from "./fix-policy.ts";
import type { Core, Feature } from "./services.ts";
import { destinationsOf, teamOf } from "./team.ts";

export interface Configured {
  settings: Settings;
  playbooks: PlaybookLibrary;
  features: Feature[];
  jobKinds: string[];
  run(kind: string, job: Job): ReturnType<JobHandler>;
  /** Waits for the jobs that began with these settings, then lets go of the providers. */
  close(): Promise<unknown>;
}

export function configure(core: Core, settings: Settings, playbooks: PlaybookLibrary): Configured {
  const { env, config } = settings;
  const { slack, changes, redact } = core;
  const integrations = connectIntegrations(settings);
  const telemetry = connectTelemetry([...configuredProviders(settings), recordedChanges(changes)], config);
  const client = connectModel(env);
  const meter = meterOn(createTokenLedger(core.db), config.tokenBudget);
  const team = { ...teamOf(config), ...destinationsOf(integrations), fixes: fixPolicyOf(config) };
  const features = wireFeatures(core, settings, {
    team,
    isApprover: createIsApprover(slack, team, integrations.find(({ pager }) => pager)?.pager),
    integrations,
    isGuest: createIsGuest(
      slack,
      [config, ...Object.values(config.services)].flatMap(({ approvers = [] }) => approvers),
    ),
    telemetry,
    playbooks,
    shell: createShell(settings),
    runApproved: approvedRunner(settings),
    modelFor: (agent) => client && createClaude({ client, settings: agent, meter, redact }),
  });

  const underWay = new Set<Promise<unknown>>();
  const handlers = new Map(features.flatMap(({ jobs = {} }) => Object.entries(jobs)));
  return {
    settings,
    playbooks,
    features,
    jobKinds: [...handlers.keys()],
    run(kind, job) {
      const running = handlers.get(kind)?.(job);
      if (!running) throw new Error(`No handler for jobs of kind ${kind}`);
      underWay.add(running);
      void Promise.allSettled([running]).then(() => underWay.delete(running));
      return running;
    },
    close: () => Promise.allSettled(underWay).then(telemetry.close),
  };
}
