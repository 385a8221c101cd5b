import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadPlaybooks } from "../../src/playbooks/load.ts";
import { parsePlaybook } from "../../src/playbooks/parse.ts";
import { commandsOf, playbook, SOURCE, shipped } from "./example.ts";

function load(files, folders = ["."]) {
  const folder = mkdtempSync(join(tmpdir(), "sitrep-playbooks-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return loadPlaybooks({ folders, shipped: true }, folder);
}

describe("a playbook file", () => {
  it("gives a command only where a bullet is one code span", () => {
    expect(playbook.applicableSymptoms).toEqual(["consumer lag growing", "429", "error: queue full"]);
    expect(playbook.steps[0].execute).toEqual([
      { text: "`kubectl logs deploy/{{service}}`", command: "kubectl logs deploy/{{service}}" },
      { text: "Compare `lag` with last week." },
      { text: "Per partition too." },
    ]);
    expect(playbook.steps[1]).toMatchObject({ number: 2, title: "Scale", blastRadius: "risky" });
    expect(commandsOf(playbook.steps[1].rollback)).toEqual(["kubectl scale deploy/worker --replicas=3"]);
  });

  it.each([
    ["Windows line ends and a byte order mark", `\uFEFF${SOURCE.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\uFEFF${SOURCE}`, "utf16le")],
    ["tabs", SOURCE.replace(/^( {2})+/gm, (indent) => "\t".repeat(indent.length / 2))],
    ["deep indents", SOURCE.replace(/^( {2})+/gm, (indent) => indent.repeat(4))],
    ["numbers for bullets", SOURCE.replace(/^ {2}- (?=`kubectl )/gm, "7. ")],
    ["a rule between steps", SOURCE.replace("\n## Step 2", "---\n## Step 2")],
    ["no indent", SOURCE.replace(/^ {2}-/gm, "-")],
    ["trailing spaces and a blank first line", `\n${SOURCE.replaceAll("\n", "  \n")}`],
    ["bold labels", SOURCE.replace(/^(blastRadius|execute|rollback):/gm, "**$1:**")],
    ["a formatter's blank lines", SOURCE.replace(/^(execute:|rollback:)$/gm, "\n$1\n")],
    ["labels that a formatter took for part of a bullet", SOURCE.replace(/^(execute:|rollback:)$/gm, "  $1")],
    ["a comment after a label", SOURCE.replace("rollback:", "rollback:  # optional")],
    ...[
      "## **Step 1: Look**",
      "## **Step 1:** Look",
      "## 🔍 Step 1: Look",
      "## :mag: Step 1 - Look",
      "## 1. Look",
      "### 1) Look",
      "## 1️⃣ Look",
      "## 1. Step 1: Look",
      "#### STEP 1. Look",
      "**Step 1: Look**",
      "##Step 1: Look",
    ].map((heading) => [
      heading,
      SOURCE.replace("## Step 1: Look", heading).replace(
        "## Step 2: Scale",
        heading.replaceAll("1", "2").replace("Look", "Scale"),
      ),
    ]),
    ["numbered notes", SOURCE.replace("## Notes", "## 3. Notes")],
    [
      "an overview of its blast radius",
      SOURCE.replace("# Queue backlog", "$&\n**Blast radius:** all of EU\nExecute: by day"),
    ],
    ["a fenced template", `${SOURCE}\`\`\`\n## Step 9\nblastRadius: safe\nexecute:\n<!-- to do\n\`\`\``],
    [
      "bold and numbered lines in a step",
      SOURCE.replace("blastRadius: risky", "**5 minutes down**\n### 1. Before\n$&"),
    ],
    ["advice to step back", SOURCE.replace("## Notes", "## ⚠️ Step back and think")],
    ["a lone #", SOURCE.replace("rollback:", "#\n$&")],
    ["notes under a rule", SOURCE.replace("postcondition-check:", "***\n- `kubectl delete pod a`\n$&")],
    ["a quoted phrase", SOURCE.replace("error: queue full", '"error: queue full"')],
    ["a step that is commented out", SOURCE.replace("## Notes", "<!--\n## Step 3: Old\n-->\n## Notes")],
  ])("reads the same with %s", (_, content) => {
    const { all, problems } = load({ "a.md": content });
    expect([all[0], problems]).toEqual([playbook, []]);
  });

  it.each([
    ["name: queue-backlog\n", "", /name/],
    ["standard", "urgent", /classification/],
    ["name: queue", "name: [queue", /not YAML/],
    ["blastRadius: risky\n", "", /step 2 needs "blastRadius/],
    ["## Step 2", "## Step 1", /out of order/],
    ["## Step 2", "## Step two", /Step two/],
    ["## Step 2: Scale", "Step 2: Scale", /step 1 has two/],
    ["## Step 1: Look", "## First, look", /"## First, look" holds a step/],
    ["## Step 1: Look", "Step 1: Look", /holds a step/],
    ["## Step 2", "## Step 1b", /Step 1b/],
    ["rollback:", "rolback:", /unknown list, "rolback:"/],
    ["## Notes", "```", /never closed/],
    ["blastRadius: risky", "```\n$&\n```", /"blastRadius:" in a code fence/],
    ["rollback:", "```\nrollback:\n```sh\n```", /never closed/],
    ["## Notes", "```\n``` not its end", /never closed/],
    ["## Step 2: Scale", "## Rollback\n**Step 2: Scale**", /"## Rollback" holds a step/],
    ["## Step 2: Scale", "## Retired\n#### Step 2: Scale", /"## Retired" holds a step/],
    ["## Step 2: Scale", "## 2. Only if it got worse", /holds a step/],
    ["## Step 2: Scale", "## ~~Step 2: Scale~~", /holds a step/],
    ["## Step 2: Scale", "# ## Step 2: Scale", /holds a step/],
  ])("is skipped by name if %j becomes %j", (from, to, cause) => {
    const { all, problems } = load({ "bad.md": SOURCE.replace(from, to), "README.md": "About" });
    expect(problems).toEqual([expect.stringMatching(/bad\.md was skipped/)]);
    expect(problems[0]).toMatch(cause);
    expect(all).toEqual(shipped.all);
  });

  it("may be the manual's example", () => {
    const example = readFileSync("docs/playbooks.md", "utf8")
      .split(/^```(?:text)?\n/m)
      .find((part) => part.startsWith("---"));
    expect(parsePlaybook(example)).toMatchObject({
      playbook: { steps: [{ blastRadius: "safe" }, { rollback: [{ command: expect.any(String) }] }] },
    });
  });

  it.each([
    ["a bullet", ["- `kubectl delete pod a`"]],
    ["a code span", ["`kubectl delete pod a`"]],
    ["YAML with keys like a list's label", ["preStop:", "exec:"]],
    ["Helm values", ["rollback:", "timeout: 5m"]],
    ["a shorter fence and a heading", ["```", "# as root"]],
  ])("takes a fenced block for prose, though it holds %s", (_, lines) => {
    const parsed = parsePlaybook(SOURCE.replace("postcondition-check:", ["````", ...lines, "````", "$&"].join("\n")));
    expect(parsed.playbook?.steps[1].execute).toEqual([
      ...playbook.steps[1].execute,
      ...lines.map((text) => ({ text })),
    ]);
  });

  it("takes a fenced block on a bullet for prose", () => {
    const parsed = parsePlaybook(
      SOURCE.replace("postcondition-check:", "  - ```sh\n    ls\n    ```\n  - ```pwd```\n$&"),
    );
    expect(parsed.playbook?.steps[1].execute.slice(1)).toEqual([{ text: "ls" }, { text: "```pwd```" }]);
  });

  it.each(["Roll back the deploy:", "Check if it is up:"])("keeps a command that is nested under %j", (intro) => {
    const parsed = parsePlaybook(SOURCE.replace("postcondition-check:", `  - ${intro}\n    - \`ls\`\n$&`));
    expect(parsed.playbook?.steps[1].execute.at(-1).command).toBe("ls");
  });

  it.each(["Build C#", ".env is read", "--force it"])("keeps the whole title %j", (title) => {
    expect(parsePlaybook(SOURCE.replace("Look", title)).playbook?.steps[0].title).toBe(title);
  });

  it("never takes an undo for a step to run", () => {
    for (const label of [
      "  undo:",
      "### Rollback",
      "**If it fails**",
      "To undo this:",
      "- If it fails:",
      "  - rollback:",
      "- Rollback (if needed):",
      "- To roll back:",
      "- In case of failure:",
      "- Do NOT run:",
      "- **Rollback**",
      "- rollback: scale down again",
      "- rolback:",
      "- backout:",
      "- If it fails:\n  execute:",
      "- Rollback plan:",
      "  If that fails:",
      "\n  If that fails:",
      "\n  ### Rollback",
      "\n  # to undo",
      "```\nrollback:\n```",
    ]) {
      const parsed = parsePlaybook(SOURCE.replace(/postcondition-check:.*rollback:/s, label));
      expect(commandsOf(parsed.playbook?.steps[1].execute ?? []), label).not.toContain(
        "kubectl scale deploy/worker --replicas=3",
      );
    }
  });

  it("replaces a shipped one of its name, and reports a missing folder or a twin", () => {
    const mine = SOURCE.replace("queue-backlog", "latency");
    const { all, problems } = load({ "a.md": mine, "b.md": mine }, [".", "absent"]);
    expect(all.filter(({ name }) => name === "latency").map(({ steps }) => steps.length)).toEqual([2]);
    expect(problems).toEqual([
      expect.stringMatching(/b\.md .*a\.md has the same name/),
      expect.stringContaining("absent"),
    ]);
  });

  it("is parsed or refused, however it is damaged", () => {
    const junk = fc.oneof(
      fc.string({ unit: "binary", maxLength: 4 }),
      fc.constantFrom("\n", "---\n", "`", "&a *a", "## Step 9", "<!--", ":", "- "),
    );
    const edits = fc.array(fc.tuple(fc.nat(SOURCE.length), fc.nat(20), junk), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(edits, (list) => {
        const text = list.reduce((now, [at, cut, added]) => now.slice(0, at) + added + now.slice(at + cut), SOURCE);
        const parsed = parsePlaybook(text);
        if (!parsed.ok) expect(parsed.problem).not.toBe("");
        for (const step of parsed.playbook?.steps ?? []) expect(step.execute).not.toEqual([]);
      }),
      { seed: 3, numRuns: 300 },
    );
  });
});
