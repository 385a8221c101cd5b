import { homedir } from "node:os";
import { resolve } from "node:path";
import { fixJob } from "../../../agents/fixer/fix.ts";
import type { Settings } from "../../config/load.ts";
import { createCloneManager } from "../../fix/clone-manager.ts";
import { prepareRequest, sandboxKindOf } from "../../fix/request.ts";
import { bubblewrap, customSandbox, type Sandbox } from "../../fix/sandbox.ts";
import { runTrials } from "../../fix/trials.ts";
import { SYSTEM } from "../../incident/basics.ts";
import type { CloneManager } from "../../incident/fix/clones.ts";
import { EXPIRE_FIX, expireFix, FIX } from "../../incident/fix/decide.ts";
import { strongestOf } from "../../incident/fix/strongest.ts";
import { InputError } from "../../lib/errors.ts";
import { fixControls } from "../../slack/controls/fix.ts";
import { readAttachment } from "../../slack/input/attachments.ts";
import { createExecutionLocks } from "../../store/execution-locks.ts";
import { lessonsAbout } from "../../store/lessons.ts";
import { fixPolicyOf } from "../fix-policy.ts";
import type { Core, Feature, Services } from "../services.ts";

function sandboxOf({ config, configDir, dataDir, envFile, variables }: Settings): Sandbox {
  const { sandbox, readable } = config.fix;
  if (sandbox !== "bubblewrap") return customSandbox(sandbox === "none" ? [] : sandbox, variables);
  const checkouts = Object.values(config.services).flatMap(({ repository }) => repository ?? []);
  const inConfigDir = (path: string): string => resolve(configDir, path);
  return bubblewrap(variables, {
    readable: [process.execPath, ...readable.map(inConfigDir)],
    hidden: [configDir, dataDir, envFile, homedir(), ...checkouts.map(inConfigDir)],
  });
}

const cloneManagerOf = (settings: Settings): CloneManager =>
  createCloneManager({
    dataDir: settings.dataDir,
    variables: settings.variables,
    sandbox: sandboxOf(settings),
    sandboxKind: sandboxKindOf(settings),
    timeoutMs: settings.config.fix.timeoutSeconds * 1000,
    author: settings.config.fix.author,
    settingsOf: (service) => settings.config.services[service]?.fix ?? { dependencies: [], remote: "origin" },
  });

export function fix(
  { incidents, artifacts, db, memory, pacedSlack, people, redact }: Core,
  settings: Settings,
  { telemetry, isApprover, modelFor }: Services,
): Feature {
  const { config } = settings;
  const { tracker } = config.fix;
  if (tracker && !config.providers.some(({ type, name }) => type === "mcp" && name === tracker)) {
    throw new InputError(`fix.tracker: no MCP provider is named ${tracker}.`);
  }
  const { fixer } = config.agents;
  const models = Object.values(config.agents).map(({ model }) => model);
  const name = config.fix.rootCauseModel ?? strongestOf(fixer.model, models);
  const effort = fixer.effort === "low" || fixer.effort === "medium" ? "high" : fixer.effort;
  const model = modelFor(fixer);
  const locks = createExecutionLocks(db, incidents);
  return {
    jobs: {
      [FIX.kind]: fixJob({
        incidents,
        artifacts,
        redact,
        model,
        locks,
        strongest: { name, model: modelFor({ ...fixer, model: name, effort }) },
        cloneManager: cloneManagerOf(settings),
        runTrials,
        tracker: async () =>
          tracker ? (await telemetry.allTools()).filter(({ provider }) => provider === tracker) : undefined,
        readAttachment: (fileId, signal) => readAttachment(pacedSlack, fileId, signal),
        memory: { add: memory.add, about: (topic) => lessonsAbout(db, topic) },
      }),
      async [EXPIRE_FIX.kind]({ incidentId, ref }) {
        await incidents.decide(incidentId, SYSTEM, expireFix(ref, (await locks.pausedBy()) !== undefined));
      },
    },
    controls: [
      fixControls({
        incidents,
        people,
        isApprover,
        redact,
        locks,
        policy: fixPolicyOf(config),
        services: config.services,
        expiryMinutes: config.actions.expiryMinutes,
        hasModel: model !== undefined,
        prepare: (options) => prepareRequest(settings, options),
        sql: db,
      }),
    ],
  };
}
