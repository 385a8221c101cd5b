import type { Catalogue } from "../incident/actions/template.ts";
import { isOpen, type Person } from "../incident/basics.ts";
import { InputError } from "../incident/errors.ts";
import type { FixedCriteria } from "../incident/recovery/criteria.ts";
import { frozenCriteria, knownCriteria } from "../incident/recovery/decide.ts";
import type { Incident } from "../incident/state.ts";
import type { IsApprover } from "./approvers.ts";

/** Guards an override, an abort and a merge. Says whether the person is an approver, and throws if they may not. */
export type StandingToSkipProof = (incident: Incident, user: Person) => Promise<boolean>;

export interface StandingParts {
  isApprover: IsApprover;
  catalogue: Catalogue;
  /** Whether the metric's present value misses the criteria. */
  isFailing(criteria: FixedCriteria): Promise<boolean>;
}

/** The log knows only finished verdicts, so for anyone but an approver the metric is read now. */
export const createStanding =
  ({ isApprover, catalogue, isFailing }: StandingParts): StandingToSkipProof =>
  async (incident, user) => {
    if (await isApprover(user.id, incident.service)) return true;
    const criteria = frozenCriteria(incident) ?? knownCriteria(incident, catalogue);
    if (isOpen(incident) && criteria && (await isFailing(criteria))) {
      throw new InputError("The metric is still failing, so only an approver can end this incident.");
    }
    return false;
  };
