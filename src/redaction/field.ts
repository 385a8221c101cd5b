import type { Secrecy } from "./names.ts";

/** A name in a text, and the place of its value. */
export interface Field {
  text: string;
  name: string;
  start: number;
  /** `list`: the name and the value are neighbouring items or arguments. `tag`: the name is an XML element's. */
  joint: "list" | "equals" | "colon" | "tag" | "space";
  /** The joint as it is written. */
  between: string;
  valueStart: number;
}

/** A field whose name is a secret's. */
export interface Candidate extends Field {
  secrecy: Secrecy;
  /** As much of it as a glance takes in. */
  value: string;
  quoted: boolean;
}
