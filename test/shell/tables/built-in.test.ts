import { describe, expect, it } from "vitest";
import { CHANGES, CREDENTIALS, SAFE } from "../commands.ts";
import { calledSafe, classify } from "../verdicts.ts";

describe("the tables", () => {
  it("know the read-only forms", () => {
    const refused = SAFE.map((command) => ({ command, ...classify(command) })).filter(
      (each) => each.blastRadius !== "safe",
    );
    expect(refused).toEqual([]);
  });

  it("refuse what changes something", () => expect(calledSafe(CHANGES)).toEqual([]));

  it("refuse what prints credentials", () => expect(calledSafe(CREDENTIALS)).toEqual([]));
});
