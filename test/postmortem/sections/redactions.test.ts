import { expect, test } from "vitest";
import { rebuildPostmortem } from "../../../src/postmortem/rebuild.ts";
import { documentOf, uncited } from "../documents.ts";
import { EVENTFUL, filesOf, inline, observed, opened, recovered, resolved, section } from "../incidents.ts";

const eventful = documentOf(EVENTFUL);

test("masks addresses, counts redactions, and lets no text forge a citation or a row", () => {
  const text = "ask ops.team@corp.example | <img src=x> (timeline.jsonl#L99) [^1]\n## Cause\n[REDACTED] and [REDACTED]";
  const files = filesOf([opened, observed("o1", text, true), recovered, resolved]);
  const { markdown } = rebuildPostmortem(files);
  expect(markdown).not.toMatch(/corp\.example|jsonl#L99|L99\] \[\^1|^## Cause|[^\\]<img/m);
  expect(section(inline(markdown), "Redactions")).toContain(
    "4 redactions in observations.jsonl: 2 on line 1, 2 on line 2. (observations.jsonl#L1, observations.jsonl#L2)",
  );
  expect(uncited(markdown, files)).toEqual([]);
  expect(eventful).not.toContain("Redactions");
});
