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

/** How many commands in a line may change something. What a script or a program does inside counts as one. */
export function countMutations(line: string, isSafe: (command: string) => boolean): number {
  function own({ type, name, prefix, suffix, redirects }: z.infer<typeof Node>): number {
    const writes = only(Redirect, [...prefix, ...suffix, ...redirects]).filter(writesFile).length;
    if (type !== "Command" || !name || name.text === "cd") return writes;
    const words = [name, ...only(Word, suffix)];
    const flag = words.findIndex(({ text }, at) => /^-\w*c$/.test(text) && SHELL.test(words[at - 1]?.text ?? ""));
    const script = flag < 0 ? undefined : words[flag + 1]?.value;
    const inner = script ? countMutations(script, isSafe) : 0;
    return Math.max(writes, inner, Number(!isSafe(words.map(({ text }) => text).join(" "))));
  }

  function walk(value: unknown): number {
    if (typeof value !== "object" || value === null) return 0;
    const inside = Object.values(value).reduce((sum: number, child) => sum + walk(child), 0);
    const node = Node.safeParse(value).data;
    if (!node) return inside;
    return REPEATS.test(node.type) && inside > 0 ? MANY : inside + own(node);
  }

  // The parts of a word are lazy, and appear only once serialised.
  return walk(JSON.parse(JSON.stringify(parse(line))));
}
