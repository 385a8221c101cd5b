import type { Hono } from "hono";
import type { Registry } from "prom-client";
import type { Team } from "../../blocks/post.ts";
import type { Changes } from "../changes/history.ts";
import type { AgentSettings } from "../config/sections/agents.ts";
import type { CommandResult } from "../incident/actions/events.ts";
import type { Memory } from "../incident/diagnosis/memory.ts";
import type { Playbooks } from "../incident/playbook.ts";
import type { Artifacts, Model, Redact, Shell } from "../incident/ports.ts";
import type { JobHandler } from "../incident/work.ts";
import type { Connected } from "../integration-jobs/connect.ts";
import type { Logger } from "../observability/logger.ts";
import type { IsApprover } from "../slack/channel/approvers.ts";
import type { IsGuest } from "../slack/channel/guests.ts";
import type { People } from "../slack/channel/people.ts";
import type { Visibility } from "../slack/channel/visibility.ts";
import type { Controls } from "../slack/controls/define.ts";
import type { Slack } from "../slack/transport/client.ts";
import type { PacedSlack } from "../slack/transport/pacing.ts";
import type { Database } from "../store/database.ts";
import type { IncidentStore, WorkFor } from "../store/incidents.ts";
import type { ConnectedTelemetry } from "../telemetry/connect.ts";
import type { Monitoring } from "./monitoring.ts";

/** What lasts as long as the process. */
export interface Core extends Monitoring {
  log: Logger;
  redact: Redact;
  registry: Registry;
  db: Database;
  incidents: IncidentStore;
  artifacts: Artifacts;
  /** For answering people, which must not wait for the store. Jobs use `pacedSlack`. */
  slack: Slack;
  pacedSlack: PacedSlack;
  people: People;
  visibility: Visibility;
  changes: Changes;
  memory: Memory;
}

/** What the features share that is built from the settings, and so anew at each reload. */
export interface Services {
  team: Team;
  isApprover: IsApprover;
  integrations: readonly Connected[];
  isGuest: IsGuest;
  telemetry: ConnectedTelemetry;
  playbooks: Playbooks;
  shell: Shell;
  /** Under `sh -c`, with the write credentials. */
  runApproved(command: string): Promise<CommandResult>;
  /** Undefined when no key is set. */
  modelFor(agent: AgentSettings): Model | undefined;
}

/** One part of the product, wired. Workers run its jobs; gateways serve its controls and routes. */
export interface Feature {
  /** By job kind. */
  jobs?: Record<string, JobHandler>;
  workFor?: WorkFor;
  controls?: Controls[];
  routes?: Hono[];
}
