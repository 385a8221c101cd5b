import { z } from "zod";
import { event, type Summaries } from "../basics.ts";
import { DiagnosisResult } from "./result.ts";

export const diagnosisEvents = [
  event("diagnosis_started", { run: z.int() }),
  event("diagnosis_completed", { run: z.int(), diagnosis: DiagnosisResult }),
  event("diagnosis_failed", { run: z.int(), reason: z.string() }),
] as const;

export const diagnosisSummaries: Summaries<typeof diagnosisEvents> = {
  diagnosis_started: ({ run }) => (run === 1 ? "Started investigating" : "Investigating again"),
  diagnosis_completed: ({ diagnosis: { hypotheses, summary } }) =>
    hypotheses[0] ? `Diagnosis, ${hypotheses[0].confidence} confidence: ${hypotheses[0].statement}` : summary,
  diagnosis_failed: ({ reason }) => `No diagnosis: ${reason}`,
};
