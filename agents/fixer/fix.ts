import type { NewEvent } from "../../src/incident/events.ts";
import { bugReport, bugReportPath } from "../../src/incident/fix/brief.ts";
import { concludePhase, stopFix } from "../../src/incident/fix/decide.ts";
import { lessonTopic } from "../../src/incident/fix/report.ts";
import { type Fix, findFix, type Phase } from "../../src/incident/fix/state.ts";
import type { Job, JobHandler } from "../../src/incident/work.ts";
import { InputError, messageOf, SetupError } from "../../src/lib/errors.ts";
import { truncate } from "../../src/lib/text.ts";
import { after } from "../../src/lib/time.ts";
import { checkBranch, proveFix, report, writeFix } from "./after-fix.ts";
import { findCause, pin, plan, reproduce } from "./before-fix.ts";
import { writeBrief } from "./brief.ts";
import type { FixerDeps, Session, Step } from "./deps.ts";
import { FIXER, openDraft } from "./draft.ts";
import { gatherSources } from "./sources.ts";

const STEPS: Partial<Record<Phase, Step>> = {
  brief: writeBrief,
  reproduce,
  cause: findCause,
  pin,
  plan,
  edit: writeFix,
  gate: proveFix,
  report,
  check: checkBranch,
};

const RETRIES = 3;
const WATCH_MS = 2000;

const stepFor = (fix: Fix): Step | undefined => (fix.asking ? undefined : STEPS[fix.phase]);

/** Works through a fix's phases until it ends or waits for a person. Each run starts from the record, in a new clone. */
export function fixJob(deps: FixerDeps): JobHandler {
  const { incidents, artifacts, cloneManager, memory, locks, redact } = deps;

  /** Aborting an incident stops its fix, here, at the next look. */
  async function currentFix({ incidentId, ref }: Job): Promise<Fix> {
    const incident = await incidents.load(incidentId);
    const isAborted = incident.status === "aborted";
    const stopped = isAborted
      ? await incidents.decide(incidentId, FIXER, stopFix(ref, "the incident was aborted"))
      : undefined;
    const fix = findFix((stopped?.ok ? stopped.incident : incident).fixes, ref);
    if (!fix) throw new InputError(`There is no fix ${ref}.`);
    return fix;
  }

  /** Before the facts are recorded, since recording them is what posts the file. */
  async function saveBugReport(incidentId: string, fix: Fix, events: readonly NewEvent[]): Promise<void> {
    const brief = events.find((event) => event.type === "fix_briefed")?.brief ?? fix.brief;
    if (brief) await artifacts.write(incidentId, bugReportPath(fix), redact(bugReport(fix, brief)));
  }

  async function advance(job: Job, session: Session): Promise<void> {
    for (;;) {
      session.signal.throwIfAborted();
      const fix = await currentFix(job);
      const events = await stepFor(fix)?.(fix, session);
      if (!events) return;
      await saveBugReport(job.incidentId, fix, events);
      await incidents.decide(job.incidentId, FIXER, concludePhase(fix.id, fix.phase, events));
    }
  }

  async function work(job: Job, fix: Fix, signal: AbortSignal): Promise<void> {
    const { incidentId } = job;
    await cloneManager.withClone(`${incidentId}-${fix.id}`, fix, signal, async (clone) => {
      const draft = await openDraft(deps, incidentId, fix, clone);
      const { sources, unread } = fix.check
        ? { sources: new Map(), unread: [] }
        : await gatherSources(deps, await incidents.load(incidentId), fix, signal);
      const lessons = await memory.about(lessonTopic(fix.service));
      const { artifacts, runTrials, redact, model, strongest, tracker } = deps;
      const session = {
        incidents,
        memory,
        artifacts,
        runTrials,
        redact,
        model,
        strongest,
        tracker,
        incidentId,
        draft,
        signal,
      };
      await advance(job, { ...session, sources, unread, lessons });
    });
  }

  const mustHalt = async (job: Job): Promise<boolean> =>
    (await currentFix(job)).phase === "stopped" || (await locks.pausedBy()) !== undefined;

  return async (job) => {
    const fix = await currentFix(job);
    if (!stepFor(fix)) {
      await cloneManager.discard(`${job.incidentId}-${fix.id}`);
      return undefined;
    }
    if (await locks.pausedBy()) return after(new Date(), WATCH_MS);

    // A person's "stop" or "pause" must end a test or a request to the model that is under way.
    const halted = new AbortController();
    const watch = setInterval(() => {
      mustHalt(job).then(
        (must) => must && halted.abort(),
        () => {},
      );
    }, WATCH_MS);
    try {
      await work(job, fix, AbortSignal.any([job.signal, halted.signal]));
    } catch (error) {
      if (halted.signal.aborted) return after(new Date(), WATCH_MS);
      const isLasting = error instanceof InputError || error instanceof SetupError || job.failures >= RETRIES;
      if (job.signal.aborted || !isLasting) throw error;
      await incidents.decide(job.incidentId, FIXER, stopFix(fix.id, truncate(redact(messageOf(error)), 600)));
    } finally {
      clearInterval(watch);
    }
    return undefined;
  };
}
