// The vocabulary of the tables in ./tables.
import type { Word } from "./words.ts";

/** Thrown wherever a command stops being provably read-only. Its message is the verdict's reason. */
export class Risky extends Error {}

export function risky(reason: string): never {
  throw new Risky(reason);
}

/**
 * What an argument is.
 * - text: a name, number or pattern. `literal` is text that must be spelt out, such as a script.
 * - path: a file whose content may be shown. `entry` is one that is only listed, measured or used as a key.
 * - cwd: the folder that the command's other paths start from.
 * - host: a host, `host:port` or URL. `login` is text that may be a password.
 */
export type Kind = "text" | "literal" | "path" | "entry" | "cwd" | "host" | "login";

/** A `tree` may have every file below it shown, and a `walk` every name. A `file` must not be a folder. */
export type Extent = "tree" | "walk" | "file";

export interface Rule {
  /**
   * The read-only flags, which subcommands inherit. `-abc` is three switches and `-#` any number; `-n=` takes text
   * and `-f=path` another kind; `--color=?` takes a value only if it is attached. Any other flag is risky.
   */
  flags?: string;
  /** Flags that hold only before the subcommand: after `git branch`, `-C` means copy. */
  leadingFlags?: string;
  /** Flags that are not listed are harmless too, except these and their abbreviations. */
  otherFlagsBut?: string;
  /** Flags are whole words after one dash, as in `openssl x509 -noout`. */
  longFlags?: true;
  /** Flags end at the first operand. */
  flagsFirst?: true;
  /** The kinds of its operands, in order; `*` repeats the last. An operand beyond them is risky. */
  operands?: string;
  /** Subcommands, by names separated with spaces, where `*` matches any run of characters. */
  sub?: Table;
  /** It is read-only without a subcommand too. */
  bare?: true;
  /**
   * What the shell may fill in where it could become a flag, besides a variable that names one thing: `anything` if no flag can do harm; `names` (variables, and
   * the output of a listing) if it only ever reads, but has flags that lead elsewhere. Otherwise nothing.
   */
  expands?: "anything" | "names";
  /** Its first operand starts another command, which is judged in turn. */
  wraps?: true;
  /** Flags, or "always", that take it past the runner's lists. It is then left to a person. */
  unfenced?: string;
  /** What flags and operands cannot say. Throws Risky. */
  check?(call: Call): void;
}

export type Table = Readonly<Record<string, Rule>>;

/** The programs before a command in its pipeline, and the files that they have shown. */
export interface Source {
  names: string[];
  files: string[];
}

/** Programs whose output is names, ids or times. */
const LISTING =
  /^((kubectl|oc) get|(docker|podman|crictl) (ps|pods|images)|pgrep|pidof|date|hostname|whoami|uname|id|nproc|seq)$/;
export const isListing = (name = ""): boolean => LISTING.test(name);

/** One command, split by its rule. */
export interface Call {
  /** The program and subcommands, as in `kubectl get`. */
  name: string;
  args: Word[];
  operands: Word[];
  has(flags: string): boolean;
  values(flags: string): string[];
  /** Declares an argument that the rule's `flags` and `operands` do not. */
  uses(kind: Kind | Extent, word: Word): void;
  /** Judges a command that this one starts. */
  runs(words: Word[]): void;
  runsScript(script: Word): void;
  source: Source | undefined;
  /** Declares that its standard input goes to a server. */
  sendsInput(): void;
  leaveToPerson(why: string): void;
}

export const list = (names: string): string[] => names.split(/\s+/).filter(Boolean);

/** Harmless whatever its arguments. */
export const ANY: Rule = { otherFlagsBut: "", operands: "text*", expands: "anything" };
/** Takes names, and only the flags that it inherits. */
export const NAMES: Rule = { operands: "text*", expands: "names" };

export const named = (flags: string): Rule => ({ ...NAMES, flags });

/** With one of these flags it only reports. Without one it does something else. */
export const onlyWith = (required: string, rule: Rule): Rule => ({
  ...rule,
  check: (call) => call.has(required) || risky(`${call.name} is read-only only with ${list(required)[0]}`),
});

/** Matches, case-sensitively, one of several names in which `*` stands for anything. */
export function matches(names: string, value: string): boolean {
  if (!names.includes("*") && !names.includes(value)) return false;
  return list(names).some((name) =>
    name.includes("*") ? new RegExp(`^${name.replaceAll("*", "[\\w.:-]*")}$`).test(value) : name === value,
  );
}
