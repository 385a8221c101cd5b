import { rebuildPostmortem } from "../../src/postmortem/rebuild.ts";
import { filesOf, inline } from "./incidents.ts";

export const documentOf = (facts, artifacts) => inline(rebuildPostmortem(filesOf(facts, artifacts)).markdown);

/** Checks the finished text against the files, with none of the product's code. */
export function uncited(markdown, files) {
  const resolves = (citation) => {
    const [path, part] = citation.split("#");
    if (!part) return files.has(path) && (path.endsWith(".json") || files.get(path) === "");
    if (path.endsWith(".json")) return JSON.parse(files.get(path)).hypotheses.some(({ id }) => id === part);
    return Boolean(files.get(path)?.split("\n")[Number(part.slice(1)) - 1]);
  };
  return inline(markdown)
    .split("\n")
    .filter((line) => line && !/^#|^\| ---|\| Source \|$/.test(line))
    .filter((line) => !/\(([^()]+)\)(?: \|)?$/.exec(line)?.[1].split(", ").every(resolves));
}
