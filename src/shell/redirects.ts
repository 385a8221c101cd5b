import type { Redirection } from "unbash";
import { read } from "./expansions.ts";
import { noteUse } from "./programs.ts";
import { risky } from "./rule.ts";
import { needsShell, type Stage, type Walk } from "./walk.ts";
import { shown } from "./words.ts";

/** Refuses a redirect that writes, and notes the others in the stage. */
export function visitRedirect(walk: Walk, redirect: Redirection, stage: Stage): void {
  if (redirect.descriptor?.type === "FileDescriptorVariable") risky("a named file descriptor is not understood");
  if (redirect.operator.startsWith("<")) walk.source = undefined;
  walk.hasInput ||=
    redirect.operator.startsWith("<") && (redirect.type !== "Redirect" || redirect.target?.value !== "/dev/null");
  if (redirect.type === "HereDoc") {
    if (!redirect.closing || /[$`\\]/.test(redirect.body.text)) risky("a here-document may expand to anything");
    needsShell(walk, "a here-document");
    return;
  }
  const target = read(walk, redirect.target ?? risky("a redirect has no target"));
  const from = redirect.descriptor?.value;
  const form = `${from ?? ""}${redirect.operator}${target.text}`;
  if (redirect.type === "HereString") {
    noteUse(walk, "text", target);
    needsShell(walk, "a here-string");
  } else if (redirect.operator === "<") {
    noteUse(walk, "path", target);
    if (from) needsShell(walk, form);
    stage.input = target.text;
  } else if (form === "2>&1") stage.stderr = stage.stdout === "drop" ? "drop" : "stdout";
  else if (/^2>>?\/dev\/null$/.test(form)) stage.stderr = "drop";
  else if (/^1?>>?\/dev\/null$/.test(form) && stage.stderr !== "stdout") stage.stdout = "drop";
  else if (/^&>>?\/dev\/null$/.test(form)) stage.stdout = stage.stderr = "drop";
  else if (/^\d?(>&[12-]|>>?\/dev\/(null|stdout|stderr))$/.test(form)) needsShell(walk, form);
  else risky(`the redirect ${redirect.operator} writes to ${shown(target.text)}`);
}
