import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rebuildPostmortem } from "../../../src/postmortem/rebuild.ts";
import { readFolder, writeFolder } from "../../../src/postmortem/record/folder.ts";
import { scratchDir } from "../../support/basics.ts";
import { FOREIGN, inline, section } from "../incidents.ts";

describe("agent-bober's folder", () => {
  const withFile = (path, edit) => new Map(FOREIGN).set(path, edit(FOREIGN.get(path)));

  test("gives its latest diagnosis, its best hypothesis and its notes", () => {
    const markdown = inline(rebuildPostmortem(FOREIGN).markdown);
    expect(section(markdown, "Root cause")).toContain("a-second.json#h1");
    expect(section(markdown, "What went well")).toContain("stale pages. (hypotheses.md#L2)");
    expect(section(markdown, "What went wrong")).toContain("no passed precondition");
  });

  test("is used around a torn line, which is reported", () => {
    const { markdown, problems } = rebuildPostmortem(
      withFile("timeline.jsonl", (text) => text.replace(/"summary":"Turned.*/, "")),
    );
    expect(problems).toEqual(["Skipped timeline.jsonl#L2: it is torn, or not JSON"]);
    expect(markdown).toContain("| Resolved | (timeline.jsonl#L3) |");
  });

  test("reads the same with a byte order mark, CRLF and null for what is left out", async () => {
    const folder = join(scratchDir(), "incident");
    const rewritten = (text) => `\ufeff${text.replace('"source"', '"refPath":null,"source"').replaceAll("\n", "\r\n")}`;
    await writeFolder(folder, new Map([...FOREIGN].map(([path, text]) => [path, rewritten(text)])));
    expect(rebuildPostmortem(await readFolder(folder))).toEqual(rebuildPostmortem(FOREIGN));
  });

  test("reports a torn measurement", () => {
    const { problems } = rebuildPostmortem(withFile("resolution-evidence/1.json", (text) => text.slice(0, 9)));
    expect(problems).toEqual([expect.stringContaining("Skipped resolution-evidence/1.json")]);
  });

  test("loses its secrets", () => {
    const { markdown } = rebuildPostmortem(
      withFile("observations.jsonl", (text) => text.replace("12%", ["password", "hunter22"].join("="))),
    );
    expect(markdown).not.toContain("hunter22");
    expect(markdown).toContain("1 redaction in observations.jsonl");
  });
});
