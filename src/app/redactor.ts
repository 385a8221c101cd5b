import type { Settings } from "../config/load.ts";
import type { Redact } from "../incident/ports.ts";
import { ownSecrets } from "../redaction/own-secrets.ts";
import { createRedactor } from "../redaction/redactor.ts";

export const redactorFor = ({ variables, config }: Settings): Redact =>
  createRedactor({
    secrets: [...ownSecrets(variables, config), config.heartbeat?.url ?? ""],
    patterns: config.redaction.patterns,
  });
