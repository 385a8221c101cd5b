import type { Check } from "../../src/incident/actions/check.ts";
import { describeResult, succeeded } from "../../src/incident/actions/events.ts";
import { checked, endStep, outcomeOfStep, type StepOutcome } from "../../src/incident/actions/playbook-run.ts";
import type { PlaybookRun } from "../../src/incident/actions/progress.ts";
import type { Proposal } from "../../src/incident/actions/proposal.ts";
import { propose } from "../../src/incident/actions/propose.ts";
import { stopPlaybook } from "../../src/incident/actions/run.ts";
import { findAction } from "../../src/incident/actions/state.ts";
import { accept, type Decider, record, refuse, sequence } from "../../src/incident/decision.ts";
import type { NewEventOf } from "../../src/incident/events.ts";
import {
  fillPlaybook,
  type Instruction,
  type PlaybookStep,
  type Playbooks,
  playbookValues,
} from "../../src/incident/playbook.ts";
import type { Outcome, Redact } from "../../src/incident/ports.ts";
import type { Incident } from "../../src/incident/state.ts";
import type { Job, JobHandler } from "../../src/incident/work.ts";
import { after } from "../../src/lib/time.ts";
import { DEPLOYER } from "./actor.ts";
import type { Evaluate } from "./checks.ts";
import { runAndRecord, type SafeDeps } from "./safe-command.ts";

const WHILE_PAUSED_MS = 1000;

export interface FollowerDeps extends SafeDeps {
  playbooks: Playbooks;
  evaluate: Evaluate;
  redact: Redact;
}

interface Turn {
  job: Job;
  incident: Incident;
  run: PlaybookRun;
  step: PlaybookStep;
}

const commandsIn = (bullets: Instruction[]): string[] => bullets.flatMap(({ command }) => command ?? []);
const textsOf = (bullets: Instruction[]): string[] => bullets.map(({ text }) => text);
const proseIn = (bullets: Instruction[]): string[] => textsOf(bullets.filter(({ command }) => !command));
const allOf = (commands: string[]): string =>
  commands.length === 1 ? commands.join("") : commands.map((command) => `( ${command} )`).join(" && ");

/** Sitrep could run only part of a rollback that holds prose, and would call it done. So a person gets all of it. */
const inverseOf = ({ rollback }: PlaybookStep): Proposal["inverse"] =>
  proseIn(rollback).length > 0
    ? { description: textsOf(rollback).join(" ") }
    : { description: "The playbook's rollback", command: allOf(commandsIn(rollback)) };

/** A person may have stopped the playbook while a step was being worked on. */
const stillAt =
  ({ seq, stepsDone }: PlaybookRun): Decider =>
  ({ procedures: { playbook } }) =>
    playbook?.seq === seq && playbook.stepsDone === stepsDone ? accept() : refuse("superseded", "It has moved on.");

/** Safe commands run by themselves, risky ones wait for approval, and prose is for a person. */
export function playbookJob(deps: FollowerDeps): JobHandler {
  const { incidents, playbooks, locks, evaluate, shell, redact } = deps;

  const isSafe = (command: string | undefined): boolean =>
    command !== undefined && shell.classify(command).blastRadius === "safe";
  const checksIn = (bullets: Instruction[]): Check[] =>
    commandsIn(bullets)
      .filter(isSafe)
      .map((command) => ({ command }));
  const checksByHand = (when: string, bullets: Instruction[]): string[] =>
    bullets.filter(({ command }) => !isSafe(command)).map(({ text }) => `Check ${when}: ${text}`);

  const decide = ({ incident, run }: Turn, decider: Decider, actor = DEPLOYER): Promise<Outcome> =>
    incidents.decide(incident.id, actor, sequence(stillAt(run), decider));

  const end = (turn: Turn, outcome: StepOutcome): Promise<Outcome> =>
    decide(
      turn,
      endStep({ runbookName: turn.run.name, stepNumber: turn.step.number, title: turn.step.title, ...outcome }),
    );

  async function conclude(turn: Turn, preconditionResult: StepOutcome["preconditionResult"]): Promise<Outcome> {
    const result = await evaluate(checksIn(turn.step.postconditions), turn.job.signal);
    turn.job.signal.throwIfAborted();
    const results = { preconditionResult, postconditionResult: checked(result) };
    if (!result || result.status === "pass") return end(turn, { ...results, status: "success" });
    return end(turn, { ...results, status: "postcondition_failed_no_rollback", detail: result.detail });
  }

  const assign = (
    turn: Turn,
    task: Pick<NewEventOf<"playbook_step_assigned">, "tasks" | "risky" | "preconditionResult">,
  ): Promise<Outcome> => {
    const { run, step } = turn;
    const tasks = [...task.tasks, ...checksByHand("after", step.postconditions)];
    const about = { name: run.name, stepNumber: step.number, title: step.title };
    return decide(turn, record({ type: "playbook_step_assigned", ...about, ...task, tasks }));
  };

  async function proposeStep(turn: Turn): Promise<Outcome> {
    const { incident, run, step } = turn;
    const notes = [
      ...checksByHand("first", step.preconditions),
      ...proseIn(step.execute).map((text) => `By hand: ${text}`),
      ...checksByHand("after", step.postconditions),
    ];
    const proposal = {
      description: step.title,
      reasoning: [`Step ${step.number} of the playbook ${run.name}.`, ...notes].join("\n"),
      target: incident.service,
      command: allOf(commandsIn(step.execute)),
      inverse: inverseOf(step),
      preconditions: checksIn(step.preconditions),
      postconditions: checksIn(step.postconditions),
      playbookStep: { name: run.name, number: step.number },
    };
    const outcome = await decide(
      turn,
      propose(proposal, redact),
      run.startedBy.kind === "person" ? run.startedBy : DEPLOYER,
    );
    if (outcome.ok) return outcome;
    const untouched = { preconditionResult: "not_run", postconditionResult: "not_run" } as const;
    return end(turn, { ...untouched, status: "checkpoint_rejected", detail: outcome.reason });
  }

  async function beginStep(turn: Turn): Promise<Outcome> {
    const { job, run, step } = turn;
    const commands = commandsIn(step.execute);
    const risky = step.blastRadius === "risky" || !commands.every(isSafe);
    // No inverse, no proposal: such a step is left to a person.
    if (risky && commands.length > 0 && step.rollback.length > 0) return proposeStep(turn);

    const precondition = await evaluate(checksIn(step.preconditions), job.signal);
    job.signal.throwIfAborted();
    const results = { preconditionResult: checked(precondition), postconditionResult: "not_run" } as const;
    if (precondition && precondition.status !== "pass") {
      return end(turn, { ...results, status: "precondition_failed", detail: precondition.detail });
    }

    const tasks: string[] = [];
    for (const [index, { text, command }] of step.execute.entries()) {
      const ran = !risky && command && (await runAndRecord(deps, job, command, `${run.seq}/${run.stepsDone}/${index}`));
      if (!ran) tasks.push(text);
      else if (!ran.ok) tasks.push(`${text} (${ran.reason})`);
      else if (!succeeded(ran.result)) {
        return end(turn, {
          ...results,
          status: "execution_failed",
          detail: `${command} ${describeResult(ran.result)}`,
        });
      }
    }
    if (tasks.length === 0) return conclude(turn, results.preconditionResult);
    return assign(turn, {
      tasks: [...checksByHand("first", step.preconditions), ...tasks],
      risky,
      preconditionResult: results.preconditionResult,
    });
  }

  /** Undefined while the step waits for a person or an action. */
  function advance(turn: Turn): Promise<Outcome> | undefined {
    const { actions } = turn.incident;
    const { task, actionId } = turn.run;
    if (task) return task.confirmed ? conclude(turn, task.preconditionResult) : undefined;
    const action = actionId && findAction(actions, actionId);
    if (!action) return beginStep(turn);
    const outcome = outcomeOfStep(action, actions);
    const tasks = proseIn(turn.step.execute);
    // Its commands were only part of the step.
    if (outcome?.status === "success" && tasks.length > 0) {
      return assign(turn, { tasks, risky: true, preconditionResult: outcome.preconditionResult });
    }
    return outcome && end(turn, outcome);
  }

  return async (job) => {
    for (;;) {
      const incident = await incidents.load(job.incidentId);
      const run = incident.procedures.playbook;
      if (!run) return undefined;
      if (await locks.pausedBy()) return after(new Date(), WHILE_PAUSED_MS);

      const playbook = playbooks.all.find(({ name }) => name === run.name);
      const steps = playbook && fillPlaybook(playbook, playbookValues(incident)).steps;
      const step = steps?.[run.stepsDone];
      const edited = run.titles.some((title, index) => title !== redact(steps?.[index]?.title ?? ""));
      if (!step || edited) {
        const ending =
          steps && !edited
            ? record({ type: "playbook_ended", name: run.name, completed: true })
            : stopPlaybook(steps ? "the steps so far have been edited" : "there is no such playbook any more");
        await incidents.decide(incident.id, DEPLOYER, sequence(stillAt(run), ending));
        return undefined;
      }
      if (!(await advance({ job, incident, run, step }))) return undefined;
    }
  };
}
