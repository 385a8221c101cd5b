// A scrub can rewrite a recorded command, and a restore can give an action's id to another.
import type { Proposal } from "./proposal.ts";

/** A checksum (FNV-1a) of a command and its inverse. It is too short to give a scrubbed secret away. */
export const sealOf = ({ command, inverse }: Proposal): number =>
  [...JSON.stringify([command, inverse.command])].reduce(
    (sum, character) => Math.imul(sum ^ (character.codePointAt(0) ?? 0), 0x01000193) >>> 0,
    0x811c9dc5,
  );

/** Whether the record no longer holds the commands that were proposed. */
export const isAltered = (action: Proposal & { seal?: number }): boolean =>
  action.seal !== undefined && action.seal !== sealOf(action);
