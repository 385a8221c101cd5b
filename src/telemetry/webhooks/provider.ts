import { z } from "zod";
import type { ChangeHistory } from "../../incident/ports.ts";
import { pluralize } from "../../lib/text.ts";
import { printChanges } from "../git/provider.ts";
import { lastMinutes, minutes, type Provider, telemetryTool } from "../provider.ts";

/** The changes that were posted to `/changes`. */
export const recordedChanges = (history: ChangeHistory): Provider => ({
  name: "webhooks",
  collect: async ({ window }) => ({ changes: await history.between(window.start, window.end) }),
  async check() {
    const { start, end } = lastMinutes(7 * 24 * 60);
    return `${pluralize((await history.between(start, end)).length, "change")} in the last week`;
  },
  tools: [
    telemetryTool({
      name: "recent_changes",
      description: "Lists the deploys, flag flips and config changes that were reported to Sitrep.",
      input: z.object({ minutes }),
      signal: "changes",
      provider: "webhooks",
      async read({ minutes: length }) {
        const window = lastMinutes(length);
        return {
          query: "reported changes",
          window,
          output: printChanges(await history.between(window.start, window.end)),
        };
      },
    }),
  ],
});
