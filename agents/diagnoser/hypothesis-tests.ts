import { z } from "zod";
import { Quote } from "../../src/incident/diagnosis/findings.ts";
import { disprovedBy, Loop, type LoopPlan, loopName, MAX_LOOPS } from "../../src/incident/diagnosis/report.ts";
import { type Cause, causeOf, type Hypothesis } from "../../src/incident/diagnosis/result.ts";
import { isSameCause } from "../../src/incident/diagnosis/same-cause.ts";
import { countsAsEvidence, holdsData, sourcesIn } from "../../src/incident/diagnosis/sources.ts";
import type { Tool } from "../../src/incident/ports.ts";
import type { EvidenceStore } from "../shared/evidence-store.ts";

export interface HypothesisTestListener {
  started(plan: LoopPlan): Promise<void>;
  ended(loop: Loop): Promise<void>;
}

export interface HypothesisTests {
  ended: readonly Loop[];
  /** What was ruled out before this run, and what its loops have disproved. */
  ruledOut(): Cause[];
  tools: Tool[];
  /** The same tool, closed once the last loop has ended. */
  limit(tool: Tool): Tool;
  /** Records a loop that was left open as unsettled; or, if none was begun, the check behind the conclusion as one. */
  close(concluded: Hypothesis | undefined): Promise<void>;
}

const Opening = z.object({
  hypothesis: z.string().min(1).describe("One cause that a check could show to be wrong"),
  service: z.string().optional().describe("The service that it blames"),
  change: z
    .string()
    .optional()
    .describe("The ref of a change, only if disproving this would clear that change altogether"),
  triageHypothesis: z
    .string()
    .optional()
    .describe("The id of one of triage's hypotheses, if disproving this would disprove that one too"),
  plan: z.string().min(1).describe("The smallest check, and the result that would disprove the hypothesis"),
});

const Closing = z.object({
  verdict: Loop.shape.verdict,
  finding: z.string().min(1).describe("What the check showed, in one sentence"),
  evidence: z.array(Quote).describe("Quotes from the check's result"),
  emptyResult: z.string().optional().describe("The path of the check's result, if it is its emptiness that tells"),
});

const SPENT = `All ${MAX_LOOPS} loops are spent. Call submit_diagnosis now.`;

/** Holds an investigation to three loops, one at a time, each settled by stored evidence. */
export function openHypothesisTests(
  evidenceStore: EvidenceStore,
  excluded: readonly Cause[],
  triaged: readonly Hypothesis[],
  supports: (cause: Cause, quotes: Quote[]) => boolean,
  listener?: HypothesisTestListener,
): HypothesisTests {
  const ended: Loop[] = [];
  let open: LoopPlan | undefined;
  const ruledOut = (): Cause[] => [...excluded, ...ended.flatMap(disprovedBy)];

  // The calls of one turn run side by side, and the log must have one loop's end before the next one's start.
  let told: Promise<unknown> = Promise.resolve();
  async function tell(news: () => Promise<void> | undefined): Promise<void> {
    told = told.then(news);
    await told;
  }

  async function start(plan: LoopPlan): Promise<void> {
    open = plan;
    await tell(() => listener?.started(plan));
  }

  async function end(loop: Loop): Promise<void> {
    open = undefined;
    ended.push(loop);
    await tell(() => listener?.ended(loop));
  }

  const begin: Tool<z.infer<typeof Opening>> = {
    name: "begin_loop",
    description: "Announces the hypothesis that you will now try to disprove. Run its checks in the same turn.",
    input: Opening,
    async run({ hypothesis: statement, service, change, triageHypothesis, plan }) {
      const hypothesis = { statement, service, change };
      if (open) throw new Error(`Loop ${open.loop} is still open. End it first.`);
      if (ended.length === MAX_LOOPS) throw new Error(SPENT);
      if (ruledOut().some((cause) => isSameCause(cause, hypothesis))) throw new Error("That has been ruled out.");
      const tested = triaged.find(({ id }) => id === triageHypothesis);
      if (triageHypothesis && !tested) throw new Error(`Triage has no hypothesis ${triageHypothesis}.`);
      const loop = ended.length + 1;
      await start({ loop, hypothesis, standsFor: tested && causeOf(tested), plan });
      return `Started ${loopName(loop)}.`;
    },
  };

  const finish: Tool<z.infer<typeof Closing>> = {
    name: "end_loop",
    description: "Records whether the check confirmed or disproved the open loop's hypothesis.",
    input: Closing,
    async run({ verdict, finding, evidence: quotes, emptyResult = "" }) {
      if (!open) throw new Error("No loop is open.");
      const sources = sourcesIn(evidenceStore.results);
      const { evidence } = sources.verify(quotes);
      const empty = sources.find(emptyResult);
      const borneOut =
        evidence.some(sources.counts) ||
        (verdict === "disproved" && empty && !holdsData(empty) && countsAsEvidence(empty));
      if (verdict !== "unsettled" && !borneOut) {
        throw new Error("No stored result bears that out. Quote the check's result exactly, or end it as unsettled.");
      }
      if (verdict === "confirmed" && !supports(open.hypothesis, quotes)) {
        throw new Error(
          "To confirm it, a quote must be about what it blames and differ from healthy. Or end it as unsettled.",
        );
      }
      await end({ ...open, verdict, finding, evidence });
      return ended.length === MAX_LOOPS ? SPENT : `Recorded as ${verdict}.`;
    },
  };

  return {
    ended,
    ruledOut,
    tools: [begin, finish],
    limit: (tool) => ({
      ...tool,
      run: (input, signal) => (ended.length === MAX_LOOPS ? Promise.reject(new Error(SPENT)) : tool.run(input, signal)),
    }),
    async close(concluded) {
      if (open)
        return end({ ...open, verdict: "unsettled", finding: "The run ended before the check did.", evidence: [] });
      if (ended.length > 0 || !concluded?.disproofAttempt) return;
      const plan = { loop: 1, hypothesis: causeOf(concluded), plan: concluded.disproofAttempt.check };
      const verdict = concluded.confidence === "low" ? "unsettled" : "confirmed";
      await start(plan);
      await end({
        ...plan,
        verdict,
        finding: "The check did not disprove it.",
        evidence: concluded.supportingEvidence,
      });
    },
  };
}
