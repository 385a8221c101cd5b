import type { Actor } from "../../src/incident/basics.ts";
import { record } from "../../src/incident/decision.ts";
import type { FixClone, Version } from "../../src/incident/fix/clones.ts";
import { recordEdit } from "../../src/incident/fix/decide.ts";
import { isTestFile } from "../../src/incident/fix/files.ts";
import { Edit } from "../../src/incident/fix/findings.ts";
import { applyEdit, checkEdit, problemWithEdit } from "../../src/incident/fix/guard.ts";
import type { Fix } from "../../src/incident/fix/state.ts";
import type { Artifacts, IncidentLog, Redact } from "../../src/incident/ports.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { truncate } from "../../src/lib/text.ts";

export const FIXER: Actor = { kind: "fixer" };

/** The work in progress: the base, and the recorded edits on top of it. */
export interface Draft {
  clone: FixClone;
  current(): Version;
  /** Throws the reason when the edit is refused. An edit is on record before it takes effect. */
  edit(fix: Fix, edit: Edit): Promise<void>;
  /** What is proven and handed over: the tests as they were when the pins were accepted, and the source as it is now. */
  provable(fix: Fix): Promise<Version>;
}

interface DraftDeps {
  incidents: IncidentLog;
  artifacts: Artifacts;
  redact: Redact;
}

export async function openDraft(deps: DraftDeps, incidentId: string, opened: Fix, clone: FixClone): Promise<Draft> {
  const { incidents, artifacts, redact } = deps;
  /** After each edit. */
  const versions: Version[] = [];
  const current = (): Version => versions.at(-1) ?? opened.baseId;
  const applied = async (edit: Edit): Promise<Version> =>
    clone.write(current(), edit.file, applyEdit(await clone.read(current(), edit.file), edit));

  for (const { editPath } of opened.edits) {
    versions.push(await applied(Edit.parse(JSON.parse((await artifacts.read(incidentId, editPath)) ?? "null"))));
  }

  async function check(fix: Fix, edit: Edit): Promise<Version> {
    try {
      const objection = checkEdit(fix, edit.file) ?? problemWithEdit(edit, redact);
      if (objection) throw new Error(objection);
      return await applied(edit);
    } catch (error) {
      const reason = messageOf(error);
      const file = truncate(edit.file, 200);
      await incidents.decide(incidentId, FIXER, record({ type: "fix_edit_refused", fixId: fix.id, file, reason }));
      throw new Error(`Refused. ${reason}`);
    }
  }

  return {
    clone,
    current,

    async edit(fix, edit) {
      const version = await check(fix, edit);
      const editPath = `fix/${fix.id}/edits/${versions.length + 1}-${version.slice(0, 8)}.json`;
      await artifacts.write(incidentId, editPath, JSON.stringify(edit));
      const outcome = await incidents.decide(incidentId, FIXER, recordEdit(fix.id, edit.file, editPath));
      if (!outcome.ok) throw new Error(`Refused. ${outcome.reason}`);
      versions.push(version);
    },

    provable({ edits, baseId, testPaths }) {
      const atPins = versions[edits.filter(({ afterPins }) => !afterPins).length - 1] ?? baseId;
      const source = edits.map(({ file }) => file).filter((file) => !isTestFile(file, testPaths));
      return clone.carry(source, current(), atPins);
    },
  };
}
