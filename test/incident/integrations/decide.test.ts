import { expect, it } from "vitest";
import { record } from "../../../src/incident/decision.ts";
import { decidePullRequest, proposePullRequest, requestSilence } from "../../../src/incident/integrations/decide.ts";
import { by, opened, person, play } from "../deciding.ts";

const WEEK_MINUTES = 7 * 24 * 60;
const written = (revision) => record({ type: "postmortem_written", revision, followUps: [] });
const propose = (revision) =>
  proposePullRequest({
    type: "pull_request_proposed",
    integrationId: "github",
    repository: "a/b",
    revision,
    files: [],
  });
const proposed = play(opened, written(1), propose(1));
const [{ seq: requestSeq }] = proposed.integrations.pullRequests;
const decide = (approved) => decidePullRequest(requestSeq, approved, true);

it("silences for a week at most", () => {
  expect(requestSilence(WEEK_MINUTES, true)(opened, by()).facts).toMatchObject([
    { endsAt: "2026-01-08T00:01:00.000Z" },
  ]);
  expect(requestSilence(WEEK_MINUTES + 1, true)(opened, by()).code).toBe("too_long");
});

it("lifts a silence only while it lasts", () => {
  const silenced = play(opened, requestSilence(30, true));
  const liftAt = (minute) => requestSilence(0, true)(silenced, by(person("U1"), minute));
  expect(liftAt(30).facts).toEqual([{ type: "silence_requested" }]);
  expect(liftAt(31).code).toBe("not_silenced");
});

it("lets no approval follow a pull request's rejection", () => {
  expect(decide(true)(play(proposed, decide(false)), by()).code).toBe("wrong_status");
});

it("proposes a version again after a rejection or a failure, and points to one that was opened", () => {
  const again = (...steps) => propose(1)(play(proposed, ...steps), by());
  const url = "https://example.com/pull/1";
  expect(again(decide(false)).ok).toBe(true);
  expect(again(decide(true), record({ type: "pull_request_failed", requestSeq, reason: "403" })).ok).toBe(true);
  expect(again(decide(true), record({ type: "pull_request_opened", requestSeq, url })).reason).toContain(url);
});

it("proposes no version that has been replaced, or is about to be", () => {
  for (const news of [written(2), record({ type: "postmortem_requested" })]) {
    expect(propose(1)(play(opened, written(1), news), by()).code).toBe("superseded");
  }
});
