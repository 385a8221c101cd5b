// Walks the shell's syntax and has every command in it judged. Syntax that is not handled here is risky.
import {
  type Assignment,
  type Command,
  type Pipeline,
  parse,
  type Redirection,
  type SyntaxNode,
  type WordPart,
} from "unbash";
import { isCredentialTree, mayBeCredentialPath } from "./credentials.ts";
import { type Inquiry, judgeProgram, noteUse, type Tables } from "./programs.ts";
import { isListing, risky } from "./rule.ts";
import { checkVariable, namesOneThing } from "./variables.ts";
import { readWord, shown, texts, type Word } from "./words.ts";

/** One program of a pipeline, ready to start. */
export interface Stage {
  argv: string[];
  env: Record<string, string>;
  /** The file after `<`. */
  input?: string;
  stdout: "keep" | "drop";
  stderr: "keep" | "drop" | "stdout";
}

export interface Findings extends Pick<Inquiry, "names" | "reaches" | "obstacles"> {
  /** The line as a pipeline. It is the whole line only if there are no obstacles. */
  stages: Stage[];
}

type SyntaxWord = Extract<SyntaxNode, { type: "Word" }>;

const MAX_DEPTH = 8;
const MAX_STAGES = 12;
const PLAIN_PARAMETER = /^\$(\w+|\{\w+(:?-[\w./:][\w./:-]*)?\}|[?$])$/;
const BRACE_LIST = /^(?<before>[\w.]*\/[\w./-]*)\{(?<items>[\w./-]*(,[\w./-]*)+)\}(?<after>[\w./-]*)$/;

/** `computed` names the variables that the line itself sets to what may be anything, or nothing. */
export function judgeLine(tables: Tables, line: string, computed: ReadonlySet<string> = new Set()): Findings {
  const assigned = { spelt: new Set<string>(), computed: new Set(computed) };
  const stages: Stage[] = [];
  const everyWord: Word[] = [];
  let depth = 0;
  const inquiry: Inquiry = {
    tables,
    names: [],
    reaches: [],
    obstacles: [],
    showsUnknownFiles: false,
    hasInput: false,
    judgeScript: (source) => visit(parse(source)),
  };
  const needsShell = (what: string): void => void inquiry.obstacles.push(`${what} needs a shell`);

  function visitExpansion(part: WordPart): boolean {
    if (part.type === "CommandExpansion" || part.type === "ProcessSubstitution") {
      if (!part.script || /^\$\{|^>/.test(part.text)) risky(`${shown(part.text)} is not understood`);
      const first = inquiry.names.length;
      visit(part.script);
      needsShell(shown(part.text));
      return part.type === "CommandExpansion" && !isListing(inquiry.names[first]);
    }
    if (part.type === "AnsiCQuoted") {
      // sh and bash end such a string at different places if it holds a quote.
      if (/\\['0xuUc]/.test(part.text)) risky(`${shown(part.text)} hides its text in escapes`);
      return false;
    }
    if (!PLAIN_PARAMETER.test(part.text) && !/^\$\(\([\d\s+*/%-]+\)\)$/.test(part.text)) {
      risky(`the expansion ${shown(part.text)} is not understood`);
    }
    needsShell(shown(part.text));
    return false;
  }

  const holdsName = (variable: string): boolean =>
    !computed.has(variable) && (assigned.spelt.has(variable) || namesOneThing(variable));

  function assign(name: string, value: Word, exported: boolean): void {
    checkVariable(name, value, exported);
    assigned[/^[\w./][\w./:@-]*$/.test(value.text) ? "spelt" : "computed"].add(name);
  }

  function read(syntax: SyntaxWord): Word {
    const word = readWord(syntax, visitExpansion, holdsName);
    everyWord.push(word);
    return word;
  }

  function readAll(syntax: SyntaxWord): Word[] {
    const { before, items, after } = BRACE_LIST.exec(syntax.text)?.groups ?? {};
    if (!items) return [read(syntax)];
    needsShell(shown(syntax.text));
    const words = items.split(",").map((item) => ({ text: before + item + after }));
    everyWord.push(...words);
    return words;
  }

  function visitRedirect(redirect: Redirection, stage: Stage): void {
    if (redirect.descriptor?.type === "FileDescriptorVariable") risky("a named file descriptor is not understood");
    if (redirect.operator.startsWith("<")) inquiry.source = undefined;
    inquiry.hasInput ||=
      redirect.operator.startsWith("<") && (redirect.type !== "Redirect" || redirect.target?.value !== "/dev/null");
    if (redirect.type === "HereDoc") {
      if (!redirect.closing || /[$`\\]/.test(redirect.body.text)) risky("a here-document may expand to anything");
      needsShell("a here-document");
      return;
    }
    const target = read(redirect.target ?? risky("a redirect has no target"));
    const from = redirect.descriptor?.value;
    const form = `${from ?? ""}${redirect.operator}${target.text}`;
    if (redirect.type === "HereString") {
      noteUse(inquiry, "text", target);
      needsShell("a here-string");
    } else if (redirect.operator === "<") {
      noteUse(inquiry, "path", target);
      if (from) needsShell(form);
      stage.input = target.text;
    } else if (form === "2>&1") stage.stderr = stage.stdout === "drop" ? "drop" : "stdout";
    else if (/^2>>?\/dev\/null$/.test(form)) stage.stderr = "drop";
    else if (/^1?>>?\/dev\/null$/.test(form) && stage.stderr !== "stdout") stage.stdout = "drop";
    else if (/^&>>?\/dev\/null$/.test(form)) stage.stdout = stage.stderr = "drop";
    else if (/^\d?(>&[12-]|>>?\/dev\/(null|stdout|stderr))$/.test(form)) needsShell(form);
    else risky(`the redirect ${redirect.operator} writes to ${shown(target.text)}`);
  }

  function visitAssignment({ name, value, index, append }: Assignment, exported: boolean): [string, string] {
    if (value.type !== "Word" || index || append) risky(`the assignment to ${name} is not understood`);
    const word = read(value);
    assign(name, word, exported);
    if (exported && /(HOST|ADDR)$/.test(name)) noteUse(inquiry, "host", word);
    return [name, word.text];
  }

  function visitCommand(command: Command): void {
    const stage: Stage = { argv: [], env: {}, stdout: "keep", stderr: "keep" };
    const assignments = command.prefix.filter((node) => node.type === "Assignment");
    stage.env = Object.fromEntries(assignments.map((each) => visitAssignment(each, command.name !== undefined)));
    for (const redirect of command.redirects) visitRedirect(redirect, stage);
    // To sh, `a &>/dev/null b` is two commands.
    const both = command.redirects.find(({ operator }) => operator.startsWith("&"));
    if (both && [command.name, ...command.args].some((word) => word && word.pos > both.pos)) {
      risky("what follows &> is a command of its own to some shells");
    }
    if (!command.name) {
      if (command.redirects.length > 0) inquiry.showsUnknownFiles = true;
      needsShell("an assignment");
      return;
    }
    const words = [command.name, ...command.args].flatMap((node) =>
      node.type === "Word" ? readAll(node) : risky(`${shown(command.name?.value ?? "")} changes the shell's variables`),
    );
    judgeProgram(inquiry, words);
    stages.push({ ...stage, argv: texts(words) });
  }

  function visitPipeline({ commands, prefixes, operators }: Pipeline): void {
    if (prefixes.length > 0 || operators.includes("|&")) needsShell("!, time or |&");
    if (commands.length > MAX_STAGES) inquiry.obstacles.push(`it starts more than ${MAX_STAGES} programs`);
    const { hasInput, source } = inquiry;
    const [first, reached] = [inquiry.names.length, inquiry.reaches.length];
    for (const command of commands) {
      visit(command);
      const files = inquiry.reaches.slice(reached).filter(({ kind }) => kind === "path");
      inquiry.source = { name: inquiry.names[first] ?? "", files: files.map(({ target }) => target) };
      const words = command.type === "Command" ? [command.name, ...command.args].map((word) => word?.text) : [];
      inquiry.hasInput = !/^(true|echo( -n| Q| ""| '')?)$/.test(words.join(" "));
    }
    Object.assign(inquiry, { hasInput, source });
  }

  function visitAll(nodes: readonly (SyntaxNode | undefined)[], what?: string): void {
    if (what) needsShell(what);
    for (const node of nodes) if (node) visit(node);
  }

  function visit(node: SyntaxNode): void {
    switch (node.type) {
      case "Script":
        if (node.errors?.length) risky(`the shell's syntax is not understood: ${shown(node.errors[0]?.message ?? "")}`);
        if (++depth > MAX_DEPTH) risky("it is nested too deeply to judge");
        visitAll(node.commands, node.commands.length > 1 ? "a list of commands" : undefined);
        depth--;
        break;
      case "Statement":
        if (node.background) risky("& leaves a process running");
        visit(node.command);
        break;
      case "Pipeline":
        visitPipeline(node);
        break;
      case "Command":
        visitCommand(node);
        break;
      case "AndOr":
      case "CompoundList":
        visitAll(node.commands, "a list of commands");
        break;
      case "Subshell":
      case "BraceGroup":
        visitAll([node.body], "a group");
        break;
      case "If":
        visitAll([node.clause, node.then, ...node.elif.flatMap((elif) => [elif.clause, elif.then]), node.else], "if");
        break;
      case "While":
        visitAll([node.clause, node.body], "a loop");
        break;
      case "For":
        for (const word of node.wordlist?.flatMap(readAll) ?? risky("a loop over unknown arguments")) {
          assign(node.name.value, word, false);
        }
        visitAll([node.body], "a loop");
        break;
      case "Redirected":
        for (const each of node.redirects) visitRedirect(each, { argv: [], env: {}, stdout: "keep", stderr: "keep" });
        visit(node.command);
        break;
      default:
        risky(`shell syntax of the kind "${node.type}" is not understood`);
    }
  }

  inquiry.judgeScript(line);
  // In a loop, a variable can be used before the place where it is set.
  if (assigned.computed.size > computed.size) return judgeLine(tables, line, assigned.computed);
  if (inquiry.names.length === 0) risky("there is no command to judge");
  const source =
    inquiry.showsUnknownFiles &&
    everyWord.find(
      (word) => mayBeCredentialPath({ ...word, glob: true }) || (word.text !== "" && isCredentialTree(word.text)),
    );
  if (source) risky(`${shown(source.text)} may lead it to credentials`);
  return { names: inquiry.names, reaches: inquiry.reaches, obstacles: inquiry.obstacles, stages };
}
