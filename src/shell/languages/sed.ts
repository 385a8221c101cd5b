import { risky } from "../rule.ts";
import { shown } from "../words.ts";

const PLACE = String.raw`(?:\d+(?:~\d+)?|\$|/(?:[^/\\\n]|\\.)*/[IM]*)`;
const ADDRESS = new RegExp(String.raw`^${PLACE}(?:\s*,\s*(?:${PLACE}|[+~]\d+))?\s*!?\s*`);
/** Not `e`, which runs a command, nor `w`, `W`, `r` and `R`, which name files. */
const PLAIN = /^(?:[{}]|(?:[pdnNPDhHgGxz=]|[qQl] ?\d*|[:btT] ?\w*)(?=[ \t]*(?:[;}\n]|$)))/;
const SUBSTITUTE =
  /^[sy]([/|#,:@!%_~])((?:(?!\1)[^\\\n]|\\.)*)\1(?:(?!\1)[^\\\n]|\\.)*\1[gpiImM\d]*(?=[ \t]*(?:[;}\n]|$))/;

/** Implementations disagree on whether a delimiter inside brackets ends the pattern. */
export function endsInsideBrackets(pattern: string): boolean {
  const closed = /\\.|\[\^?\]?(?:\[:\w+:\]|(?!\[[:.=])[^\]])*\]|\[/g;
  return [...pattern.matchAll(closed)].some(([found]) => found === "[" || found === "[]" || found === "[^]");
}

/** Accepts a script only if each of its commands just edits the stream. */
export function checkSed(script: string): void {
  let rest = script;
  while (/[^\s;]/.test(rest)) {
    rest = rest.replace(/^[\s;]+/, "");
    const address = ADDRESS.exec(rest)?.[0] ?? "";
    rest = rest.slice(address.length);
    const [command, , pattern = ""] = PLAIN.exec(rest) ?? SUBSTITUTE.exec(rest) ?? [];
    const patterns = [pattern, ...(address.match(/\/(?:[^/\\]|\\.)*\//g) ?? [])];
    if (!command || patterns.some(endsInsideBrackets)) {
      risky(`sed's ${shown(address + rest)} may write a file or run a command`);
    }
    rest = rest.slice(command.length);
  }
}
