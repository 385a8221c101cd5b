import { risky } from "../rule.ts";
import { shown } from "../words.ts";
import { endsInsideBrackets } from "./sed.ts";

/** They run commands, open files or read the environment. Not even a string may hold them, so no quoting can hide one. */
const REACHES_OUT = /(?<![a-z_]\w*)(?:system\s*[(\\]|getline|ENVIRON|ARGV|ARGC|SYMTAB|FUNCTAB|extension\s*\()/;
const TOKEN = /^(?:"(?:[^"\\\n]|\\.)*"|\w+|\|\||\+\+|--|[^"\\#@'`])/;
const REGEX = /^\/(?:[^/\\\n]|\\.)*\//;
/** After these a slash is division to one awk and a pattern to another. */
const AMBIGUOUS = /^(\+\+|--|\$|condition|print|printf|length|return|else|do|in|case|exit|[.])$/;

/** Accepts a program only if all that it can do is print to standard output. */
export function checkAwk(program: string): void {
  const word = REACHES_OUT.exec(program)?.[0];
  if (word) risky(`awk's ${word.replace(/\W+$/, "")} can run a command, or read other files or the environment`);

  const opened: string[] = [];
  let printsAtDepth: number | undefined;
  let previous = "";
  for (let rest = program; rest !== ""; ) {
    const afterValue = /^[\w")\]]/.test(previous) || /^\/./.test(previous);
    const token = (rest[0] === "/" && !afterValue ? REGEX : TOKEN).exec(rest)?.[0];
    if (!token || (token[0] === "/" && (AMBIGUOUS.test(previous) || endsInsideBrackets(token)))) {
      risky(`awk's ${shown(rest)} is not understood`);
    }
    rest = rest.slice(token.length);
    if (/^[^\S\n]$/.test(token)) continue;

    if (token === "|") risky("the awk program pipes to a command");
    if (token === "system") risky("awk's system can run a command");
    if (token === ">" && printsAtDepth !== undefined && opened.length <= printsAtDepth) {
      risky("the awk program writes to a file");
    }
    if (/printf?$/.test(token)) printsAtDepth = opened.length;
    if (token === ";" || token === "}") printsAtDepth = undefined;
    if (token === "(") opened.push(previous);
    previous = token === ")" && /^(if|while|for)$/.test(opened.pop() ?? "") ? "condition" : token;
  }
}
