import { createLogger } from "../../src/observability/logger.ts";

export const log = createLogger("silent", String);
