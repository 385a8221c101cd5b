import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { fillPlaybook, playbookValues } from "../../src/incident/playbook.ts";
import { loadPlaybooks } from "../../src/playbooks/load.ts";
import { parsePlaybook } from "../../src/playbooks/parse.ts";
import { createClassifier } from "../../src/shell/classify.ts";

const SOURCE = `---
name: queue-backlog
classification: standard
applicableSymptoms:
  - consumer lag growing
  - 429
  - error: queue full
prerequisites:
  - \`kubectl\` access: read: all
---
# Queue backlog

## Step 1: Look
blastRadius: safe  # only reads
execute:
  - \`kubectl logs deploy/{{service}}\`
  - Compare \`lag\` with
    last week.
    - Per partition too.

## Step 2: Scale
blastRadius: risky
precondition-check:
  - \`kubectl get deploy/worker -o go-template='{{range .items}}x{{end}}'\`
execute:
  - \`kubectl scale deploy/worker --replicas=6\`
postcondition-check:
  - Lag falls.
rollback:
  - \`kubectl scale deploy/worker --replicas=3\`

## Notes
- \`kubectl delete deploy/worker\`
`;
const { playbook } = parsePlaybook(SOURCE);
const commandsOf = (list) => list.map(({ command }) => command);
const shipped = loadPlaybooks({ folders: [], shipped: true }, ".");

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
    ].map((heading) => [heading, SOURCE.replace("## Step 1: Look", heading)]),
    ["numbered notes", SOURCE.replace("## Notes", "## 3. Notes")],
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
    ["rollback:", "```\nrollback:\n```", /"rollback:" in a code fence/],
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
    ["a shorter fence and a heading", ["```", "# as root"]],
  ])("takes a fenced block for prose, though it holds %s", (_, lines) => {
    const parsed = parsePlaybook(SOURCE.replace("postcondition-check:", ["````", ...lines, "````", "$&"].join("\n")));
    expect(parsed.playbook?.steps[1].execute).toEqual([
      ...playbook.steps[1].execute,
      ...lines.map((text) => ({ text })),
    ]);
  });

  it("never takes an undo for a step to run", () => {
    for (const label of [
      "  undo:",
      "### Rollback",
      "**If it fails**",
      "To undo this:",
      "- If it fails:",
      "  - rollback:",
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

describe("placeholders", () => {
  const firstCommand = (service) => fillPlaybook(playbook, { service }).steps[0].execute[0].command;

  it("take a plain name, and leave Go templates alone", () => {
    expect(firstCommand("cart-api")).toBe("kubectl logs deploy/cart-api");
    expect(fillPlaybook(playbook, {}).steps[1]).toEqual(playbook.steps[1]);
  });

  it.each([
    [[], "deployment/cart"],
    [
      [{ service: "cart", workload: { kind: "DaemonSet", name: "agent", namespace: "shop" } }],
      "daemonset/agent --namespace=shop",
    ],
    [[{ service: "cart", workload: { name: "db" }, labels: { pod: "db-0" } }], "statefulset/db"],
    [[{ service: "other", workload: { name: "other", namespace: "tools" } }], "deployment/cart"],
  ])("hold the alert's workload and namespace (%#)", (alerts, target) => {
    const latency = shipped.all.find(({ name }) => name === "latency");
    const { steps } = fillPlaybook(latency, playbookValues({ service: "cart", alerts }));
    expect(steps[1].execute[0].command).toBe(`kubectl rollout history ${target}`);
  });

  it("turn the command into prose for any other value", () => {
    for (const service of [undefined, "", "a b", "a;id", "$(id)", "--all", "../x", "a\n"])
      expect(firstCommand(service)).toBeUndefined();
  });
});

describe("the shipped playbooks", () => {
  it("are six, run only safe commands, and leave each change to a person", () => {
    expect([shipped.all.length, shipped.problems]).toEqual([6, []]);
    const classify = createClassifier();
    for (const step of shipped.all.flatMap(
      (each) => fillPlaybook(each, playbookValues({ service: "cart", alerts: [] })).steps,
    )) {
      const commands = commandsOf([
        ...step.preconditions,
        ...step.execute,
        ...step.postconditions,
        ...step.rollback,
      ]).filter(Boolean);
      for (const command of commands) expect(classify(command).findings?.obstacles, command).toEqual([]);
      if (step.blastRadius === "risky") expect([commands, step.rollback.length]).toEqual([[], 1]);
    }
  });

  it.each([
    ["checkout returning 502s", "error-spike"],
    ["checkout error rate is 12%", "error-spike"],
    ["HighErrorRate", "error-spike"],
    ["errors are spiking on /pay", "error-spike"],
    ["HTTP5xxRateHigh", "error-spike"],
    ["NginxHighHttp5xxErrorRate", "error-spike"],
    ["High HTTP error rate", "error-spike"],
    ["HTTPS handshake fails", "expired-certificate"],
    ["not slow but throwing 500s", "error-spike"],
    ["p99 latency above 500 ms", "latency"],
    ["search is really slow", "latency"],
    ["requests are timing out", "latency"],
    ["KubePodCrashLooping", "crash-loop"],
    ["worker OOMKilled", "crash-loop"],
    ["pods keep restarting", "crash-loop"],
    ["write failed: no space left on device", "disk-full"],
    ["NodeFilesystemAlmostOutOfSpace", "disk-full"],
    ["KubePersistentVolumeFillingUp: PersistentVolume is filling up.", "disk-full"],
    ["disk is 98% full", "disk-full"],
    ["FATAL: too many clients already", "connection-pool"],
    ["slow checkout, DB connection pool exhausted", "connection-pool"],
    ["TLS certificate error, high priority", "expired-certificate"],
    ["x509: certificate has expired", "expired-certificate"],
  ])("follow %j with %s", (symptom, name) => {
    expect(shipped.match(symptom)).toMatchObject({ playbook: { name }, advice: "follow" });
  });

  it.each([
    "API is not slow, logins fail",
    "the API isn't slow",
    "no 5xx or latency, emails are missing",
    "no errors or high latency",
    "latency is normal",
    "latency and error rate are normal",
    "high priority: typo on the error page",
    "500 users cannot see their invoices",
    "HighCPUUsage",
    "search is no longer slow",
    "many customers report a typo on the error page",
    "",
  ])("do not match %j", (symptom) => expect(shipped.match(symptom)).toBeUndefined());

  it.each([
    "NodeNetworkTransmitErrs: Network interface is reporting many transmit errors.",
    "High error rate on the network card of db-3",
    "NodeMemoryMajorPagesFaults: Memory major page faults are occurring at very high rate.",
    "High memory fragmentation ratio in Redis",
    "NodeMemoryHighUtilization: Host is running out of memory.",
    "NodeDiskIOSaturation: Disk IO queue is high.",
    "Disk temperature is high",
    "High disk read latency",
    "etcdHighFsyncDurations: etcd writes are slow",
    "PrometheusErrorSendingAlertsToAnyAlertmanager: More than 3% errors while sending alerts",
    "KubeClientErrors: Kubernetes API server client is experiencing errors.",
    "KubeMemoryOvercommit: Cluster has overcommitted memory resource requests.",
    "Many parse errors in the import",
    "Nginx high HTTP 4xx error rate",
    "HTTP session expired",
    "ECC memory error rate high",
    "NTP latency",
    "The mobile app is crashing on launch",
  ])("are not followed for the look-alike %j", (symptom) => expect(shipped.match(symptom)?.advice).not.toBe("follow"));

  it.each(["disk errors on node 3", "session tokens expired", "connection refused"])(
    "only suggest on part of a phrase: %j",
    (symptom) => expect(shipped.match(symptom)?.advice).toBe("suggest"),
  );
});
