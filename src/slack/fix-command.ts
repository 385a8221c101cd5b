import { InputError } from "../incident/errors.ts";
import type { Wish } from "../repository/request.ts";
import { unwrap } from "./typed-text.ts";

/** An option takes a quoted value or one word. A command's own options are inside its quotes. */
const OPTION = /(?<=^|\s)--([a-z-]+)(?:[=\s]+("[^"]*"|'[^']*'|`[^`]*`|(?!--)\S+))?/g;

const FIX_OPTIONS = ["service", "ref", "test"];
const CHECK_OPTIONS = ["service", "base", "test", "test-file", "repro", "keep"];

/** What follows `/incident fix`. */
export function parseFixCommand(text: string): Partial<Wish> | "stop" {
  const [first, branch, ...extra] = text.replace(OPTION, "").trim().split(/\s+/);
  if (/^stop$/i.test(text.trim())) return "stop";
  const isCheck = first?.toLowerCase() === "check";
  const known = isCheck ? CHECK_OPTIONS : FIX_OPTIONS;

  const options = [...text.matchAll(OPTION)].map(([, name = "", value = ""]) => ({ name, value: unwrap(value) }));
  for (const { name, value } of options) {
    if (!known.includes(name)) {
      throw new InputError(`--${name} is not one of --${known.join(", --")}. Put a command in quotes.`);
    }
    if (!value) throw new InputError(`--${name} needs a value.`);
  }
  const all = (wanted: string): string[] => options.filter(({ name }) => name === wanted).map(({ value }) => value);
  const one = (wanted: string): string | undefined => all(wanted).at(-1);

  const shared = { service: one("service"), test: one("test") };
  if (!isCheck) return { ...shared, ref: one("ref"), note: text.replace(OPTION, "").trim() };
  if (!branch || extra.length > 0) {
    throw new InputError("Name one branch: `/incident fix check <branch>`. Put a command in quotes.");
  }
  const check = { branch: unwrap(branch), testFiles: all("test-file"), reproduction: one("repro"), keep: all("keep") };
  return { ...shared, ref: one("base"), check };
}
