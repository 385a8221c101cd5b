import type { Adapter } from "./report.ts";
import { alertmanager } from "./sources/alertmanager.ts";
import { generic } from "./sources/generic.ts";

/** By the last part of the route. Plain `POST /alerts` is "webhook". */
export const SOURCES: ReadonlyMap<string, Adapter> = new Map([
  ["webhook", generic],
  ["alertmanager", alertmanager],
]);
