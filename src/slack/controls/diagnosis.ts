import { requestDiagnosis } from "../../incident/diagnosis/decide.ts";
import type { Incidents } from "../../store/incidents.ts";
import { answerFor, type Controls, incidentHere } from "../controls.ts";

export const diagnosisControls = (incidents: Incidents): Controls => ({
  subcommands: [
    {
      name: "diagnose",
      usage: "diagnose",
      purpose: "Investigate again, with all that is known now",
      async run(_text, request) {
        const { id } = await incidentHere(incidents, request);
        return answerFor(await incidents.decide(id, request.user, requestDiagnosis), "Investigating again.");
      },
    },
  ],
});
