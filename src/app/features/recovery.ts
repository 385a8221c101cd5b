import { verifyJob } from "../../../agents/deployer/verify.ts";
import { finishClosing } from "../../incident/lifecycle/decide.ts";
import { FINISH_CLOSING, VERIFY } from "../../incident/work.ts";
import { closingControls } from "../../slack/controls/closing.ts";
import type { Feature, Services } from "../services.ts";

export const recovery = ({ incidents, artifacts, telemetry, redact, team, config }: Services): Feature => ({
  jobs: {
    [VERIFY.kind]: verifyJob({ incidents, artifacts, telemetry, redact, ...config.recovery }),
    async [FINISH_CLOSING.kind]({ incidentId }) {
      const { closeRequest } = await incidents.load(incidentId);
      if (closeRequest) await incidents.decide(incidentId, closeRequest.actor, finishClosing);
    },
  },
  controls: [closingControls(incidents, team)],
});
