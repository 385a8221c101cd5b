import { secretsOf } from "../config/environment.ts";
import type { Settings } from "../config/load.ts";
import type { Redact } from "../incident/ports.ts";
import { createRedactor } from "../redaction/redactor.ts";

export const redactorFor = ({ env }: Settings): Redact => createRedactor({ secrets: secretsOf(env) });
