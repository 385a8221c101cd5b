// Reads PromQL with Prometheus's own grammar.

import { parser } from "@prometheus-io/lezer-promql";
import { parseDurationMs } from "./time.ts";

type Node = ReturnType<typeof parser.parse>["topNode"];

export type Operator = "<" | "<=" | ">" | ">=" | "==" | "!=";

export interface Matcher {
  label: string;
  operator: string;
  value: string;
}

/** A comparison of something measured with a number. */
export interface Threshold {
  measured: string;
  operator: Operator;
  threshold: number;
}

const OPERATORS: Record<string, Operator> = { Lss: "<", Lte: "<=", Gtr: ">", Gte: ">=", Eql: "==", Neq: "!=" };
const MIRRORED = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!=" } as const;
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  Div: (a, b) => a / b,
};

const textOf = (query: string, node: Node | null): string => (node ? query.slice(node.from, node.to) : "");

const unquoted = (literal: string): string =>
  literal.startsWith("`") ? literal.slice(1, -1) : literal.slice(1, -1).replace(/\\(["'\\])/g, "$1");

function nodesIn(query: string, isWanted: (node: Node) => boolean): Node[] {
  const found: Node[] = [];
  parser.parse(query).iterate({ enter: ({ node }) => void (isWanted(node) && found.push(node)) });
  return found;
}

const selectorNodes = (query: string): Node[] => nodesIn(query, ({ name }) => name === "VectorSelector");

export const isPromql = (query: string): boolean => nodesIn(query, ({ type }) => type.isError).length === 0;

/** The series selectors in a query. One with none is a constant. */
export const selectorsIn = (query: string): string[] => [
  ...new Set(selectorNodes(query).map((node) => textOf(query, node))),
];

/** The nodes are in order, and do not overlap. */
const replaceNodes = (query: string, nodes: Node[], replace: (node: Node) => string): string =>
  nodes
    .map((node) => ({ node, text: replace(node) }))
    .reduceRight((rest, { node, text }) => rest.slice(0, node.from) + text + rest.slice(node.to), query);

/** `hasModifier`: a range, an offset or a time follows it, as can follow nothing else. */
export const replaceSelectors = (query: string, replace: (selector: string, hasModifier: boolean) => string): string =>
  replaceNodes(query, selectorNodes(query), (node) =>
    replace(textOf(query, node), /^(?:MatrixSelector|OffsetExpr|StepInvariantExpr)$/.test(node.parent?.name ?? "")),
  );

interface Range {
  selector: string;
  /** As it was written. */
  range: string;
  ms: number;
  /** The function that it is given to. Empty if an offset moves it into the past. */
  functionName: string;
}

/** Each selector that has a range, as in `rate(x[5m])`. */
export const rangesIn = (query: string): Range[] =>
  nodesIn(query, ({ name }) => name === "MatrixSelector").map((node) => ({
    selector: textOf(query, node.firstChild),
    range: textOf(query, node.lastChild),
    ms: parseDurationMs(textOf(query, node.lastChild), "s") ?? 0,
    functionName: textOf(query, node.parent?.parent?.getChild("FunctionIdentifier") ?? null),
  }));

const isCallOf = (query: string, node: Node, name: string): boolean =>
  node.name === "FunctionCall" && textOf(query, node.firstChild) === name;

const lastArgumentOf = (call: Node): Node | null => call.lastChild?.lastChild ?? null;

/** Undefined unless the query has a rate, and each of its ranges is a plain `rate(selector[range])`. */
export function replaceRates(query: string, replace: (selector: string) => string): string | undefined {
  const calls = nodesIn(
    query,
    (node) => isCallOf(query, node, "rate") && lastArgumentOf(node)?.name === "MatrixSelector",
  );
  const ranges = nodesIn(query, ({ name }) => name === "MatrixSelector" || name === "SubqueryExpr");
  if (calls.length === 0 || calls.length < ranges.length) return undefined;
  return replaceNodes(query, calls, (call) => replace(textOf(query, lastArgumentOf(call)?.firstChild ?? null)));
}

/** What a query takes its quantile of, if it does no more than scale that by a number. */
export function quantileIn(query: string): { buckets: string; factor: number } | undefined {
  const top = withoutParentheses(parser.parse(query).topNode);
  const [left = top, operator, right] = top.name === "BinaryExpr" ? operandsOf(top) : [];
  const scale = operator?.name === "Mul" || operator?.name === "Div" ? ARITHMETIC[operator.name] : undefined;
  const factor = right ? (scale?.(1, constantOf(query, right)) ?? Number.NaN) : 1;
  const call = withoutParentheses(left);
  return isCallOf(query, call, "histogram_quantile") && Number.isFinite(factor)
    ? { buckets: textOf(query, lastArgumentOf(call)), factor }
    : undefined;
}

export const namesMetric = ({ label, operator }: Matcher): boolean => label === "__name__" && operator === "=";

/** Every label matcher in a query. A metric's name is a matcher of `__name__`. */
export function matchersIn(query: string): Matcher[] {
  const text = (node: Node | null): string => textOf(query, node);
  const named = (value: string): Matcher => ({ label: "__name__", operator: "=", value });
  return selectorNodes(query).flatMap((selector) => {
    const list = selector.getChild("LabelMatchers");
    const children = (name: string): Node[] => list?.getChildren(name) ?? [];
    const matcher = (label: string, node: Node): Matcher => ({
      label,
      operator: text(node.getChild("MatchOp")),
      value: unquoted(text(node.getChild("StringLiteral"))),
    });
    return [
      ...selector.getChildren("Identifier").map((node) => named(text(node))),
      ...children("QuotedLabelName").map((node) => named(unquoted(text(node)))),
      ...children("UnquotedLabelMatcher").map((node) => matcher(text(node.firstChild), node)),
      ...children("QuotedLabelMatcher").map((node) => matcher(unquoted(text(node.firstChild)), node)),
    ];
  });
}

function operandsOf(node: Node): Node[] {
  const children: Node[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (child.name !== "LineComment") children.push(child);
  }
  return children;
}

function withoutParentheses(node: Node): Node {
  const inner = node.name === "ParenExpr" || node.name === "PromQL" ? operandsOf(node)[0] : undefined;
  return inner ? withoutParentheses(inner) : node;
}

/** The value of arithmetic on numbers alone, such as an error budget's `(14.4 * 0.01)`. */
function constantOf(query: string, wrapped: Node): number {
  const node = withoutParentheses(wrapped);
  if (node.name !== "BinaryExpr") return Number(textOf(query, node));
  const [left, operator, right] = operandsOf(node);
  const apply = ARITHMETIC[operator?.name ?? ""];
  return left && right && apply ? apply(constantOf(query, left), constantOf(query, right)) : Number.NaN;
}

/** What an alert rule measures and its limit, if the whole rule is one comparison with a number. */
export function thresholdOf(rule: string): Threshold | undefined {
  const top = withoutParentheses(parser.parse(rule).topNode);
  const [left, sign, right, modifier] = top.name === "BinaryExpr" && isPromql(rule) ? operandsOf(top) : [];
  const operator = OPERATORS[sign?.name ?? ""];
  if (!left || !right || !operator || modifier) return undefined;
  const [first, second] = [constantOf(rule, left), constantOf(rule, right)];
  if (Number.isFinite(first) === Number.isFinite(second)) return undefined;
  return Number.isFinite(second)
    ? { measured: textOf(rule, withoutParentheses(left)), operator, threshold: second }
    : { measured: textOf(rule, withoutParentheses(right)), operator: MIRRORED[operator], threshold: first };
}

/** Without a last clause that reads no metric, such as `and on () hour() < 18`. */
export function withoutSchedule(rule: string): string {
  const top = withoutParentheses(parser.parse(rule).topNode);
  const [left, operator, ...rest] = top.name === "BinaryExpr" ? operandsOf(top) : [];
  const isSchedule =
    /^(?:And|Unless)$/.test(operator?.name ?? "") && selectorsIn(textOf(rule, rest.at(-1) ?? null)).length === 0;
  return left && isSchedule ? withoutSchedule(textOf(rule, left)) : rule;
}

const isPlainName = (name: string): boolean => /^[a-zA-Z_:][\w:]*$/.test(name);

/** A label's name as a query must spell it: one with a dot needs quotes. */
export const labelName = (name: string): string => (isPlainName(name) ? name : JSON.stringify(name));

export const equals = (label: string, value: string): string => `${labelName(label)}=${JSON.stringify(value)}`;

export const oneOf = (label: string, values: readonly string[]): string =>
  `${labelName(label)}=~${JSON.stringify(values.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"))}`;

/** A selector for a metric of any name. Servers that take no quoted names take `__name__`. */
export function selector(name: string, matchers: readonly string[] = []): string {
  if (!isPlainName(name)) return `{${[equals("__name__", name), ...matchers].join(",")}}`;
  return matchers.length > 0 ? `${name}{${matchers.join(",")}}` : name;
}

export function selectorOf(matchers: readonly Matcher[]): string {
  const named = matchers.find(namesMetric);
  const others = matchers
    .filter((matcher) => matcher !== named)
    .map(({ label, operator, value }) => `${labelName(label)}${operator}${JSON.stringify(value)}`);
  return named ? selector(named.value, others) : `{${others.join(",")}}`;
}
