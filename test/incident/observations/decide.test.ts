import { expect, it } from "vitest";
import {
  confirmObservation,
  deleteObservation,
  editObservation,
  observe,
} from "../../../src/incident/observations/decide.ts";
import { by, jobsOf, minute, opened, play, watching } from "../deciding.ts";

const BATCH_SECONDS = 60;
const remark = observe({ text: "the cache is cold", messageTs: "100.1", files: [] }, BATCH_SECONDS);
const edit = (text, ts) => editObservation("o1", text, ts, BATCH_SECONDS);
const confirm = (ts) => confirmObservation("o1", BATCH_SECONDS, ts);
const observed = play(opened, remark);
const after = (...steps) => play(observed, ...steps).observations[0];

it("lets a confirmation vouch only for the wording that was confirmed", () => {
  expect(after(confirm("101.1")).confirmedBy).toMatchObject({ id: "U1" });
  expect(after(confirm("101.1"), edit("it is warm", "102.1")).confirmedBy).toBeUndefined();
  // Slack may deliver the check mark after the edit that followed it.
  expect(after(edit("it is warm", "102.1"), confirm("101.1")).confirmedBy).toBeUndefined();
});

it("keeps a confirmation through an edit that leaves the text alone", () => {
  expect(after(confirm("101.1"), edit("the cache is cold", "102.1")).confirmedBy).toMatchObject({ id: "U1" });
});

it("keeps the later of two edits that arrive out of order", () => {
  expect(after(edit("it is hot", "103.1"), edit("it is warm", "102.1")).text).toBe("it is hot");
});

it("empties a deleted observation, and lets no late event bring it back", () => {
  const deleted = play(observed, confirm("101.1"), deleteObservation("o1", BATCH_SECONDS));
  expect(deleted.observations).toMatchObject([{ text: "", confirmedBy: undefined }]);
  expect([remark, edit("it is warm", "102.1"), confirm("103.1")].map((late) => late(deleted, by()).code)).toEqual([
    "duplicate",
    "no_observation",
    "no_observation",
  ]);
});

it("asks for a diagnosis once the batch has had its time, and only while the cause is open", () => {
  expect(remark(opened, by()).work).toMatchObject([{ kind: "diagnose", at: minute(2) }]);
  expect(jobsOf(watching, remark)).toEqual([]);
});
