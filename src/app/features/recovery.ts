import { createGoals } from "../../../agents/deployer/goals.ts";
import { createMeasure } from "../../../agents/deployer/measure.ts";
import { createMetricReader } from "../../../agents/deployer/metric-reader.ts";
import { verifyJob } from "../../../agents/deployer/verify.ts";
import { watchJob } from "../../../agents/deployer/watch.ts";
import { drawChart } from "../../charts/draw.ts";
import type { Settings } from "../../config/load.ts";
import { finishClosing } from "../../incident/lifecycle/decide.ts";
import { FINISH_CLOSING, VERIFY, WATCH } from "../../incident/work.ts";
import { withDeadline } from "../../lib/deadline.ts";
import { regroupControls } from "../../slack/controls/alerts.ts";
import { createAuthorizeOverride } from "../../slack/controls/authorize-override.ts";
import { closingControls } from "../../slack/controls/closing.ts";
import { recoveryControls } from "../../slack/controls/recovery.ts";
import { catalogueOf } from "../catalogue.ts";
import type { Core, Feature, Services } from "../services.ts";

/** How long a person's command waits for a metric. */
const TIMEOUT_MS = 15_000;

const timely = <T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> =>
  withDeadline(TIMEOUT_MS, work, { graceful: true });

export function recovery(
  { incidents, artifacts, visibility, redact, log }: Core,
  { config }: Settings,
  { telemetry, isApprover }: Services,
): Feature {
  const metricReader = createMetricReader(telemetry, config.recovery);
  const goals = createGoals(telemetry, catalogueOf(config).serviceActions, config.recovery);
  const { settleMinutes, pollSeconds } = config.recovery;
  const authorizeOverride = createAuthorizeOverride({
    isApprover,
    hasFailingMetric: (incident) =>
      timely(async (signal) => {
        const main = await goals.main(incident, signal).catch(() => undefined);
        const others = await goals.others(incident, main, signal).catch(() => []);
        const failing = [main, ...others].map((goal) => goal && metricReader.isFailing(goal, signal));
        return (await Promise.all(failing)).includes(true);
      }),
  });
  const warn = (err: unknown): void => log.warn({ err }, "Could not draw a chart");
  return {
    jobs: {
      [VERIFY.kind]: verifyJob({
        incidents,
        artifacts,
        metricReader,
        measure: createMeasure(metricReader, goals),
        drawChart,
        redact,
        warn,
        settleMinutes,
        pollSeconds,
      }),
      [WATCH.kind]: watchJob({ incidents, goals, metricReader }),
      async [FINISH_CLOSING.kind]({ incidentId }) {
        const { closeRequest } = await incidents.load(incidentId);
        if (closeRequest) await incidents.decide(incidentId, closeRequest.actor, finishClosing);
      },
    },
    controls: [
      recoveryControls({
        incidents,
        redact,
        providers: [...telemetry.metrics.keys()],
        goalFor: (incident) => timely((signal) => goals.main(incident, signal)),
        freeze: (criteria, incident) => timely((signal) => metricReader.freeze(criteria, incident, signal)),
      }),
      closingControls({ incidents, authorizeOverride }),
      regroupControls({ incidents, visibility, authorizeOverride }),
    ],
  };
}
