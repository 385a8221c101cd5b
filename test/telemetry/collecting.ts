import { onTestFinished } from "vitest";
import { emptyIncident } from "../../src/incident/state.ts";
import { serveJson } from "../support/basics.ts";

export const incident = () => ({
  ...emptyIncident("inc"),
  title: "Slow",
  service: "web",
  openedAt: new Date().toISOString(),
});

export const signal = new AbortController().signal;

export async function serving(respond) {
  const server = await serveJson(respond);
  onTestFinished(server.close);
  return server.url;
}
