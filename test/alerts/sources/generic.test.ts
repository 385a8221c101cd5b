import { expect, it } from "vitest";
import { read } from "./bodies.ts";

it("tells a plain alert's redelivery from its next firing by its start", () => {
  const episodes = [1.7e9, 1.7e12, 1.8e9].map((startedAt) => read("webhook", { title: 500, startedAt }).episode);
  expect(episodes.map((episode) => episodes.indexOf(episode))).toEqual([0, 0, 2]);
});
