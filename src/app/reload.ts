// Puts a changed sitrep.yml or playbook into effect. A job that has begun ends with the settings that it began with.

import { isDeepStrictEqual } from "node:util";
import { attempt, pick } from "es-toolkit";
import { configFileOf, reloadSettings, type Settings } from "../config/load.ts";
import { watchPaths } from "../config/watch.ts";
import type { JobHandler } from "../incident/work.ts";
import { messageOf } from "../lib/errors.ts";
import { loadPlaybooks, playbookFolders } from "../playbooks/load.ts";
import { configure } from "./configure.ts";
import type { Core, Feature } from "./services.ts";

/** The keys that are read only as the process starts. The chart restarts its pods when one of them changes. */
const NEED_A_RESTART = ["delivery", "heartbeat", "jobs", "retention"] as const;

export interface Reloading {
  /** By job kind. Each runs its job with the settings of the moment. */
  jobs: Record<string, JobHandler>;
  features(): Feature[];
  stop(): Promise<unknown>;
}

/** `onRead` hears of new settings before anything uses them. */
export function startReloading(core: Core, first: Settings, onRead: (settings: Settings) => void): Reloading {
  const { log, metrics } = core;
  let current = configure(core, first, loadPlaybooks(first.config.playbooks, first.configDir));
  let refused = false;
  let retiring: Promise<unknown> = Promise.resolve();
  for (const problem of current.playbooks.problems) log.warn(problem);

  /** Returns whether they took effect. */
  function apply(read: () => Settings): boolean {
    const old = current;
    try {
      const settings = read();
      onRead(settings);
      current = configure(core, settings, loadPlaybooks(settings.config.playbooks, settings.configDir, old.playbooks));
    } catch (error) {
      log.error(`The changed config was refused, and the old one stays. ${messageOf(error)}`);
      return false;
    }
    for (const problem of current.playbooks.problems) log.warn(problem);
    const closing = old.close().catch((err: unknown) => log.warn({ err }, "Could not close the old providers"));
    retiring = Promise.all([retiring, closing]);
    return true;
  }

  function readAgain(): Settings {
    const settings = reloadSettings(first);
    const waiting = NEED_A_RESTART.filter((key) => !isDeepStrictEqual(settings.config[key], first.config[key]));
    if (waiting.length > 0) log.warn(`A change to ${waiting.join(", ")} takes effect only after a restart`);
    return { ...settings, config: { ...settings.config, ...pick(first.config, NEED_A_RESTART) } };
  }

  function reload(): void {
    refused = !apply(readAgain);
    // A bad sitrep.yml does not hold the playbooks back.
    if (refused) apply(() => current.settings);
    else log.info("Reloaded the config and the playbooks");
  }

  // The file may have changed while the store was opening.
  const [, now] = attempt(() => reloadSettings(first));
  if (now && !isDeepStrictEqual(now.config, first.config)) reload();
  metrics.gauge("sitrep_config_ok", "Whether the files are in effect as they are written.", "part", async () => ({
    config: Number(!refused),
    playbooks: Number(current.playbooks.problems.length === 0),
  }));
  const stopWatching = watchPaths(
    () => [configFileOf(first), ...playbookFolders(current.settings.config.playbooks, first.configDir)],
    reload,
  );
  const latest =
    (kind: string): JobHandler =>
    (job) =>
      current.run(kind, job);
  return {
    jobs: Object.fromEntries(current.jobKinds.map((kind) => [kind, latest(kind)])),
    features: () => current.features,
    async stop() {
      await stopWatching();
      return Promise.all([retiring, current.close()]);
    },
  };
}
