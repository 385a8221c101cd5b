import { createGauge } from "../../../agents/deployer/gauge.ts";
import { verifyJob } from "../../../agents/deployer/verify.ts";
import { watchJob } from "../../../agents/deployer/watch.ts";
import { drawChart } from "../../charts/draw.ts";
import { WATCH } from "../../incident/actions/jobs.ts";
import { finishClosing } from "../../incident/lifecycle/decide.ts";
import { FINISH_CLOSING, VERIFY } from "../../incident/work.ts";
import { regroupControls } from "../../slack/controls/alerts.ts";
import { closingControls } from "../../slack/controls/closing.ts";
import { recoveryControls } from "../../slack/controls/recovery.ts";
import { createStanding } from "../../slack/standing.ts";
import type { Feature, Services } from "../services.ts";

/** How long a person's command waits for a metric. */
const PATIENCE_MS = 15_000;

export function recovery(services: Services): Feature {
  const { incidents, telemetry, config, log } = services;
  const gauge = createGauge(telemetry, config.recovery);
  const parts = { ...services, ...config.recovery, gauge, catalogue: config.services };
  const standingToSkipProof = createStanding({
    ...parts,
    isFailing: (criteria) => gauge.isFailing(criteria, AbortSignal.timeout(PATIENCE_MS)),
  });
  const warn = (err: unknown): void => log.warn({ err }, "Could not draw a chart");
  return {
    jobs: {
      [VERIFY.kind]: verifyJob({ ...parts, drawChart, warn }),
      [WATCH.kind]: watchJob(parts),
      async [FINISH_CLOSING.kind]({ incidentId }) {
        const { closeRequest } = await incidents.load(incidentId);
        if (closeRequest) await incidents.decide(incidentId, closeRequest.actor, finishClosing);
      },
    },
    controls: [
      recoveryControls({
        ...parts,
        providers: [...telemetry.metrics.keys()],
        freeze: (criteria, openedAt) => gauge.freeze(criteria, openedAt, AbortSignal.timeout(PATIENCE_MS)),
      }),
      closingControls({ incidents, standingToSkipProof }),
      regroupControls({ ...services, standingToSkipProof }),
    ],
  };
}
