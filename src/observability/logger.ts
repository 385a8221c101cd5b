import { type DestinationStream, type Logger, pino } from "pino";
import type { Redact } from "../incident/ports.ts";

export type { Logger };

/** One JSON object a line. The finished line is redacted, so no field or error can carry a secret out. */
export const createLogger = (level: string, redact: Redact, destination: DestinationStream = process.stdout): Logger =>
  pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      hooks: { streamWrite: redact },
    },
    destination,
  );
