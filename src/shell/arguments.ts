// Splits a command's arguments into subcommands, flags and operands, as its rule describes them.
import { type Kind, list, matches, type Rule, risky } from "./rule.ts";
import { isKnown, mayBecomeFlag, shown, UNKNOWN, type Word } from "./words.ts";

export interface Flag {
  name: string;
  kind?: Kind;
  value?: Word;
}

export interface Split {
  name: string;
  /** From the program's rule down to the last subcommand's. */
  rules: Rule[];
  flags: Flag[];
  operands: Word[];
}

type Takes = Kind | "nothing" | "attached";

function flagsOf(flags: string | undefined, longFlags: boolean): [string, Takes][] {
  return list(flags ?? "").flatMap((entry) => {
    const [name = "", kind] = entry.split("=");
    const takes = kind === undefined ? "nothing" : kind === "?" ? "attached" : ((kind || "text") as Kind);
    const names = longFlags || name.startsWith("--") ? [name] : [...name.slice(1)].map((letter) => `-${letter}`);
    return names.map((each): [string, Takes] => [each, takes]);
  });
}

/** Looks at every argument, even one that seems a value: what an unlisted flag consumes is not known. */
function refuseExceptions(name: string, exceptions: string[], args: Word[], longFlags: boolean): void {
  for (const { text } of args.filter((word) => /^-+[^-]/.test(word.text))) {
    const given = text.split("=")[0] ?? "";
    const hit = exceptions.find((flag) => {
      if (longFlags) return flag.replace(/^-+/, "") === given.replace(/^-+/, "");
      if (given.startsWith("--")) return flag.startsWith(given);
      return !flag.startsWith("--") && given.includes(flag.slice(1));
    });
    if (hit) risky(`${name} ${hit} can change something, run something or print credentials`);
  }
}

export function splitArguments(program: string, root: Rule, args: Word[]): Split {
  const split: Split = { name: program, rules: [root], flags: [], operands: [] };
  const longFlags = root.longFlags === true;
  const known = new Map(flagsOf(root.flags, longFlags));
  let leading = new Map(flagsOf(root.leadingFlags, longFlags));
  const lookUp = (name: string): Takes | undefined => leading.get(name) ?? known.get(name);
  const rest = [...args];
  let rule = root;
  let flagsEnded = false;

  const takeFlag = (name: string, word: Word, attached: string | undefined): void => {
    const takes = lookUp(name);
    if (name.includes(UNKNOWN)) risky(`a flag of ${split.name} is not spelt out`);
    if (!takes && rule.otherFlagsBut === undefined) risky(`${split.name} ${shown(name)} is not known to be read-only`);
    const value = attached === undefined ? undefined : { ...word, text: attached };
    if (!takes || takes === "nothing" || takes === "attached") split.flags.push({ name, kind: "text", value });
    else if (!value && /^-[a-z-]/i.test(rest[0]?.text ?? "") && rule.expands !== "anything") {
      // Were the value optional to the program, it would read this as a flag.
      risky(`the value of ${split.name} ${name} looks like a flag`);
    } else split.flags.push({ name, kind: takes, value: value ?? rest.shift() });
  };

  const takeCluster = (word: Word): void => {
    const letters = known.has("-#") ? word.text.replace(/^-\d+/, "-") : word.text;
    for (let index = 1; index < letters.length; index++) {
      const name = `-${letters[index]}`;
      const takesValue = (lookUp(name) ?? "nothing") !== "nothing";
      takeFlag(name, word, (takesValue && letters.slice(index + 1)) || undefined);
      if (takesValue) return;
    }
  };

  for (let word = rest.shift(); word; word = rest.shift()) {
    const { text } = word;
    if (!flagsEnded && text === "--" && !rule.sub) flagsEnded = true;
    else if (!flagsEnded && /^-./s.test(text)) {
      if (word.glob && /^[^=]*[*?[]/.test(text) && rule.expands !== "anything")
        risky(`${shown(text)} could expand to any flag`);
      const equals = text.indexOf("=");
      if (!longFlags && !text.startsWith("--")) takeCluster(word);
      else if (equals < 0) takeFlag(text, word, undefined);
      else takeFlag(text.slice(0, equals), word, text.slice(equals + 1));
    } else if (rule.sub && split.operands.length === 0) {
      if (split.flags.some(({ value }) => value?.splits || value?.glob)) {
        risky(`the shell could expand an unquoted value to another subcommand of ${split.name}`);
      }
      const next = isKnown(word) && !word.glob && Object.entries(rule.sub).find(([names]) => matches(names, text))?.[1];
      rule = next || risky(`${split.name} ${shown(text)} is not known to be read-only`);
      split.name += ` ${text}`;
      split.rules.push(rule);
      for (const [name, takes] of flagsOf(rule.flags, longFlags)) known.set(name, takes);
      leading = new Map(flagsOf(rule.leadingFlags, longFlags));
    } else {
      split.operands.push(word);
      flagsEnded ||= Boolean(rule.wraps ?? rule.flagsFirst);
    }
  }

  const asksForHelp = split.flags.some(({ name }) => /^--?(help|version)$/.test(name));
  if (rule.sub && !rule.bare && !asksForHelp) risky(`${split.name} needs a subcommand that is known to be read-only`);
  const exceptions = split.rules.flatMap((each) => list(each.otherFlagsBut ?? ""));
  refuseExceptions(split.name, exceptions, args, longFlags);

  // A quoted value of a flag stays that value. Anything else that the shell fills in could turn out to be a flag.
  const values = split.flags.flatMap(({ value }) => (value?.splits ? [value] : []));
  const unsure = [...values, ...split.operands.slice(0, rule.wraps ? 0 : rule.flagsFirst ? 1 : undefined)]
    .filter(mayBecomeFlag)
    .find((word) => (rule.expands === "names" ? word.opaque || word.glob : !rule.expands));
  if (unsure) risky(`the shell could expand ${shown(unsure.text)} to a flag of ${split.name}`);
  return split;
}
