import { parse } from "unbash";
import { z } from "zod";

const Word = z.object({ type: z.literal("Word"), text: z.string(), value: z.string().optional() });
const Redirect = z.object({ operator: z.string(), target: Word });
const Node = z.object({
  type: z.string(),
  name: Word.optional().catch(undefined),
  prefix: z.array(z.unknown()).catch([]),
  suffix: z.array(z.unknown()).catch([]),
  redirects: z.array(z.unknown()).catch([]),
});

const MANY = Number.POSITIVE_INFINITY;
const SHELL = /(?:^|\/)(?:ba|da|z|k)?sh$/;
const REPEATS = /^(?:For|While|ArithmeticFor|Select|Function)/;

const only = <T>(kind: z.ZodType<T>, nodes: unknown[]): T[] => nodes.flatMap((node) => kind.safeParse(node).data ?? []);

const writesFile = ({ operator, target }: z.infer<typeof Redirect>): boolean =>
  operator.includes(">") && !/^(?:\/dev\/(?:null|stdout|stderr)|[\d-])$/.test(target.text);

/** The shell code that a command hands on: to a shell with `-c`, to `eval`, or to another machine. */
function scriptIn(words: string[]): string | undefined {
  const start = words.findIndex((word) => SHELL.test(word));
  const flag = start < 0 ? -1 : words.findIndex((word, at) => at > start && /^-\w*c\w*$/.test(word));
  if (flag >= 0) return words.slice(flag + 1).find((word) => !word.startsWith("-"));
  // Their arguments are joined into one line, in which the words before the first command do no harm.
  const joiner = words.findIndex((word) => word === "eval" || word === "ssh");
  return joiner < 0 ? undefined : words.slice(joiner + 1).join(" ");
}

/** How many commands in a line may change something. What a script or a program does inside counts as one. */
export function countMutations(line: string, isSafe: (command: string) => boolean): number {
  function own({ type, name, prefix, suffix, redirects }: z.infer<typeof Node>): number {
    const writes = only(Redirect, [...prefix, ...suffix, ...redirects]).filter(writesFile).length;
    if (type !== "Command" || !name || name.text === "cd") return writes;
    const words = [name, ...only(Word, suffix)];
    if (isSafe(words.map(({ text }) => text).join(" "))) return writes;
    const script = scriptIn(words.map(({ text, value }) => value ?? text));
    return Math.max(1, writes, script ? countMutations(script, isSafe) : 0);
  }

  function walk(value: unknown): number {
    if (typeof value !== "object" || value === null) return 0;
    const inside = Object.values(value).reduce((sum: number, child) => sum + walk(child), 0);
    const node = Node.safeParse(value).data;
    if (!node) return inside;
    return REPEATS.test(node.type) && inside > 0 ? MANY : inside + own(node);
  }

  const script = parse(line);
  // The parts of a word are lazy, and appear only once serialised.
  return script.errors?.length ? MANY : walk(JSON.parse(JSON.stringify(script)));
}
