import type { Person } from "../basics.ts";

/** What keeps incidents from changing things behind each other's backs. */
export interface Interlock {
  /** Who has paused all execution, if anyone has. */
  pausedBy(): Promise<string | undefined>;
  /** Each is false if things were that way already. */
  pause(by: Person): Promise<boolean>;
  resume(): Promise<boolean>;
  /** Takes the target for an action, or says what has it. It is free again once that action no longer holds it. */
  claim(target: string, incidentId: string, actionId: string): Promise<string | undefined>;
}
