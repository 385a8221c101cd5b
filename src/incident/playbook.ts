import type { BlastRadius } from "./basics.ts";

/** A bullet of a step: prose for a person, or a command where the bullet is one code span. */
export interface Instruction {
  text: string;
  command?: string;
}

export interface PlaybookStep {
  number: number;
  title: string;
  /** As the author labelled it. The classifier can raise it. */
  blastRadius: BlastRadius;
  preconditions: Instruction[];
  execute: Instruction[];
  postconditions: Instruction[];
  rollback: Instruction[];
}

export interface Playbook {
  name: string;
  classification: "standard" | "emergency";
  applicableSymptoms: string[];
  prerequisites: string[];
  steps: PlaybookStep[];
}

export interface PlaybookMatch {
  playbook: Playbook;
  score: number;
  advice: "follow" | "suggest";
}

export interface Playbooks {
  all: readonly Playbook[];
  /** The best match, if any scores 0.3 or more. */
  match(symptom: string): PlaybookMatch | undefined;
}
