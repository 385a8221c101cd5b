// A real quote is not yet evidence. It must be about what is blamed, and show something that differs from healthy.
import { escapeRegExp, oneLine } from "../../lib/text.ts";
import type { Snapshot } from "../snapshot.ts";
import { differsFromHealthy, type Passage } from "./abnormal.ts";
import type { Claim } from "./findings.ts";
import type { ToolResult } from "./result.ts";
import { isSameRef } from "./same-cause.ts";
import { countsAsEvidence, holdsData } from "./sources.ts";
import { arrivalsOf, cameBefore, namesRef, neighbourhood, type ServiceNames } from "./subject.ts";

/** How much of a long line belongs to a quote, on each side. A whole JSON document may be one line. */
const CONTEXT = 200;
const MAX_PASSAGES = 50;

function passagesOf(result: ToolResult, quote: string): Passage[] {
  const { output } = result;
  const around = (from: number, to: number, separator: string): [number, number] => {
    const [before, after] = [output.lastIndexOf(separator, from), output.indexOf(separator, to)];
    return [before < 0 ? 0 : before + separator.length, after < 0 ? output.length : after];
  };
  const places = [...output.matchAll(new RegExp(escapeRegExp(quote).replaceAll(" ", String.raw`\s+`), "g"))];
  return places.slice(-MAX_PASSAGES).map(({ index: from, 0: { length } }) => {
    const to = from + length;
    const [start, end] = around(from, to, "\n");
    const lines = output.slice(Math.max(start, from - CONTEXT), Math.min(end, to + CONTEXT));
    return { result, quote, lines, paragraph: output.slice(...around(from, to, "\n\n")), end };
  });
}

/** The lines that name the change which a passage belongs to: its own, and the heading above a diff. */
function changeEntry({ result, lines, end }: Passage): string {
  const above = result.output.slice(0, end).split("\n");
  const heading = above.findLast((line) => /^(?:commit |\d{4}-\d\d-\d\d|[\da-f]{7,64} )/.test(line));
  return `${heading ?? result.query}\n${lines}`;
}

export interface Relevance {
  /** Why a quote does not support the claim, if it does not. */
  objectToQuote(result: ToolResult, quote: string, healthy?: string): string | undefined;
  /** Whether a quote tells of the blamed instance. */
  namesInstance(result: ToolResult, quote: string): boolean;
  /** Why a result is no attempt to disprove the claim, if it is none. */
  objectToCheck(result: ToolResult): string | undefined;
  /** Why the blamed change cannot be the cause, if it cannot. */
  objectToChange(ref: string): string | undefined;
}

export function relevanceTo(
  claim: Claim,
  stored: readonly ToolResult[],
  snapshot: Snapshot,
  names: ServiceNames,
): Relevance {
  const { service = "", instance, change } = claim;
  const onset = Date.parse(claim.onset ?? snapshot.alert.firedAt);
  const namesSubject = (text: string): boolean =>
    names.namedIn(text).includes(service) ||
    (instance !== undefined && text.includes(instance)) ||
    (change !== undefined && namesRef(text, change));

  /** The nearest text that names any service decides. A service's own log may name others, and is still its own. */
  function isAboutSubject({ result: { signal, query }, lines, paragraph }: Passage): boolean {
    const heading = paragraph
      .slice(0, CONTEXT * 5)
      .split("\n", 1)
      .join();
    const asked = names.namedIn(query);
    const askedOfItAlone = asked.length === 1 && asked[0] === service;
    const nearest = signal === "metrics" ? [lines, heading] : [lines];
    const naming = nearest.find((text) => namesSubject(text) || names.namedIn(text).length > 0);
    if (naming === undefined) return askedOfItAlone;
    return namesSubject(naming) || (askedOfItAlone && (signal === "logs" || signal === "probe"));
  }

  const abnormalLines = ({ abnormal = [] }: ToolResult, quote: string) =>
    abnormal.filter(({ text }) => oneLine(text).includes(quote) || quote.includes(oneLine(text)));

  function objectToQuote(result: ToolResult, quote: string, healthy?: string): string | undefined {
    const [elsewhere, ordinary] = [`is not about ${service || "a named service"}`, "shows nothing unlike healthy"];
    const passages = passagesOf(result, quote);
    if (result.signal === "changes") {
      const isBlamed = (passage: Passage): boolean =>
        change !== undefined && namesRef(result.survivors ? passage.lines : changeEntry(passage), change);
      return passages.some(isBlamed) ? undefined : "is not about a change that is to blame";
    }
    if (result.abnormal) {
      const lines = abnormalLines(result, quote);
      if (lines.length === 0) return ordinary;
      return lines.some(({ about }) => about.includes(service)) ? undefined : elsewhere;
    }
    const own = passages.filter(isAboutSubject);
    if (own.length === 0) return elsewhere;
    const mayBeLog = result.signal === "logs" || result.signal === "probe";
    const differs = (passage: Passage): boolean => {
      const writers = mayBeLog ? [service, ...names.namedIn(passage.lines).slice(0, 1)] : [];
      const logs = snapshot.logs.filter((row) => writers.includes(row.service));
      return differsFromHealthy(passage, { snapshot, onset, logs, healthy });
    };
    // A log's lines are alike, and each costs a pass over the snapshot.
    return (mayBeLog ? own.slice(-1) : own).some(differs) ? undefined : ordinary;
  }

  function objectToChange(ref: string): string | undefined {
    const near = neighbourhood(snapshot, service);
    const nowhere = `nothing shows that it reached ${service || "a named service"}, a caller or a dependency`;
    const isTied = stored.some(({ abnormal = [] }) =>
      abnormal.some(({ text, about }) => about.includes(service) && namesRef(text, ref)),
    );
    const records = snapshot.changes.filter((known) => isSameRef(known.ref, ref));
    const times =
      records.length > 0
        ? (isTied ? records : arrivalsOf(snapshot, ref).filter((to) => to.service && near.includes(to.service))).map(
            ({ timestamp }) => timestamp,
          )
        : arrivalsInResults(ref, near);
    if (times.length === 0) return nowhere;
    return times.some((time) => cameBefore(time, onset)) ? undefined : "it came after the trouble began";
  }

  /** A change that the snapshot lacks may be on a line that gives its time and where it went. */
  const arrivalsInResults = (ref: string, near: string[]): string[] =>
    stored
      .filter((result) => ["changes", "cluster", "probe"].includes(result.signal) && countsAsEvidence(result))
      .flatMap(({ output, query }) =>
        output
          .split("\n")
          .filter((line) => namesRef(line, ref) && names.namedIn(`${line} ${query}`).some((to) => near.includes(to))),
      )
      .flatMap((line) => /\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)/.exec(line)?.[0] ?? []);

  return {
    objectToQuote,
    objectToChange,
    namesInstance: (result, quote) =>
      instance !== undefined &&
      (abnormalLines(result, quote).some(({ about }) => about.includes(instance)) ||
        result.query.includes(instance) ||
        passagesOf(result, quote).some(({ lines, paragraph }) =>
          [lines, paragraph.split("\n", 1).join()].some((text) => text.includes(instance)),
        )),
    objectToCheck(result) {
      // Triage's checks were made beforehand, so they hold only for what they put to the test.
      if (result.survivors) return result.survivors.includes(service) ? undefined : "was not a check that it passed";
      if (!countsAsEvidence(result)) return "did not read the system";
      if (!holdsData(result)) return "returned no data";
      const asked = names.namedIn(result.query);
      const isOnSubject = (asked.length === 1 && asked[0] === service) || namesSubject(result.output);
      return isOnSubject ? undefined : `was not about ${service || "a named service"}`;
    },
  };
}
