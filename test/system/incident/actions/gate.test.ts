import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { connectToRunningBot } from "../../../../src/store/embedded/socket.ts";
import { until } from "../../../support/basics.ts";
import { call } from "../../../support/model.ts";
import { scriptRemedy, twoProviders } from "../../../support/scripts.ts";
import { labelsOn, textOf, useWorld } from "../../../support/world.ts";

const goal = (metricName) => ({
  metricName,
  threshold: 0.05,
  comparison: "lt",
  windowMinutes: 0.02,
  provider: "prometheus",
});

const flip = {
  description: "Turn on {{flag}}",
  parameters: { flag: {} },
  command: "touch {{flag}}",
  inverse: { description: "Turn it off in the console" },
  precondition: { command: "test ! -e {{flag}}" },
  postcondition: { command: "test -e {{flag}}" },
};

const hang = {
  description: "Hang",
  command: "touch hung; sleep 60",
  inverse: { description: "Clean up", command: "rm hung" },
  precondition: { command: "true" },
  postcondition: { command: "false" },
};

const PLAYBOOK = `---
name: drain
classification: standard
applicableSymptoms:
  - zebra stampede
---
## Step 1: Look
blastRadius: safe
execute:
- \`echo looking at {{service}}\`

## Step 2: Ask
blastRadius: safe
execute:
- Ask the owner of {{service}}.

## Step 3: Drain
blastRadius: safe
precondition-check:
- \`test ! -e {{service}}.drained\`
execute:
- \`touch {{service}}.drained\`
postcondition-check:
- \`test -e {{service}}.healthy\`
rollback:
- \`rm {{service}}.drained\`
`;

const MIXED = `---
name: mixed
classification: standard
applicableSymptoms: [quagga]
---
## Step 1: Switch over
blastRadius: risky
execute:
- \`touch switched\`
- Repoint the DNS record.
postcondition-check:
- Orders arrive again.
rollback:
- \`rm switched\`
- Point the record back.
`;

function helpers(world) {
  const path = (name) => join(world.dir, name);
  return {
    has: (name) => existsSync(path(name)),
    read: (name) => readFileSync(path(name), "utf8"),
    touch: (name) => writeFileSync(path(name), ""),
    shows: (card, text) => until(() => textOf(card).includes(text)),
    async propose(incident, fields) {
      const id = `a${(await incident.state()).actions.length + 1}`;
      await incident.type(world.approver, "run");
      await world.submit(world.approver, { undo: "true", ...fields });
      return incident.sees(new RegExp(`^(✋ \\*Approval needed for|\\*Action) ${id}\\b`));
    },
  };
}

describe("the gate", () => {
  const world = useWorld({
    config({ dir, prometheus }) {
      mkdirSync(join(dir, "books"));
      writeFileSync(join(dir, "books/drain.md"), PLAYBOOK);
      writeFileSync(join(dir, "books/mixed.md"), MIXED);
      return {
        providers: twoProviders(prometheus.url),
        commands: { paths: [dir] },
        playbooks: { shipped: false, folders: ["books"] },
        actions: { settleSeconds: 0, timeoutSeconds: 20 },
        services: {
          flags: { actions: { flip } },
          ...Object.fromEntries(
            ["vanished", "healthy", "byhand", "frozen", "mistyped", "absorbed"].map((name) => [
              name,
              { recovery: goal(name) },
            ]),
          ),
          search: { actions: { flip }, recovery: goal("search") },
          cart: { actions: { flip: { ...flip, recovery: goal("cart") } } },
          idle: { recovery: { ...goal("idle"), trafficQuery: "requests" } },
        },
      };
    },
  });
  const { has, read, touch, shows, propose } = helpers(world);
  // An alert would join its service's open incident.
  async function openFlags() {
    const incident = await world.open({ service: "flags" });
    onTestFinished(() => incident.type(world.approver, "close --override done"));
    return incident;
  }
  const approve = (incident, card) => incident.click(world.approver, card, "Approve");
  const lastRun = async (incident) => (await until(async () => (await incident.events("deploy_ended")).at(-1))).result;

  it("checks, asks, checks again, records, runs and checks, in that order", async () => {
    const incident = await openFlags();
    await incident.type(world.bystander, "action flip flag=ordered");
    await approve(incident, await incident.sees("Approval needed"));
    expect(await lastRun(incident)).toMatchObject({ executed: [{ actionId: "a1", status: "executed" }], aborted: [] });
    const steps = (await incident.state()).events
      .filter(({ actionId }) => actionId)
      .map(({ type, stage }) => stage ?? type);
    expect(steps.join(" ")).toBe(
      "action_proposed precondition approval_requested action_approved precondition action_started action_finished postcondition",
    );
  });

  it("asks nobody when the precondition is false, and refuses a check that writes", async () => {
    const incident = await world.open();
    const card = await propose(incident, { command: "touch never", precondition: "test -e absent" });
    expect(textOf(card)).toContain("Not run: its precondition does not hold");
    expect(labelsOn(card)).toEqual([]);
    await incident.type(world.approver, "run");
    expect(await world.submit(world.approver, { command: "true", undo: "true", precondition: "touch sly" })).toEqual({
      precondition: expect.stringContaining("must be read-only"),
    });
    expect(has("sly")).toBe(false);
  });

  it("reverts on a false postcondition, escalates and stops the remaining actions", async () => {
    const incident = await world.open();
    const first = await propose(incident, { command: "touch bad", undo: "rm bad", postcondition: "test -e absent" });
    const second = await propose(incident, { command: "touch later" });
    await approve(incident, first);
    await shows(first, "It has been undone");
    const call = await incident.sees("a1 needs a person");
    expect(textOf(call)).toContain(`<@${world.approver.id}>`);
    expect(labelsOn(call)).toEqual([]);
    await shows(second, "Not run");
    expect(has("bad")).toBe(false);
    expect((await lastRun(incident)).aborted).toMatchObject([
      { reason: "postcondition_failed" },
      { reason: "stopped" },
    ]);
  });

  it.each([
    ["the command fails", { command: "touch half1; exit 1" }, "half1"],
    [
      "the postcondition cannot be evaluated",
      { command: "touch half2", postcondition: "test -e /etc/hostname" },
      "half2",
    ],
    ["the postcondition's program breaks", { command: "touch half3", postcondition: "grep -q ok absent" }, "half3"],
  ])("undoes nothing when %s, until a person asks", async (_case, fields, file) => {
    const incident = await world.open();
    await approve(incident, await propose(incident, { ...fields, undo: `rm ${file}` }));
    const question = await incident.sees("Nothing was undone");
    expect(has(file)).toBe(true);
    await incident.click(world.approver, question, "Propose the undo");
    await approve(incident, await incident.sees("Approval needed for a2"));
    await until(() => !has(file));
  });

  it("takes the buttons away during a slow command, and lets one action at a time at a service", async () => {
    const incident = await openFlags();
    const slow = await propose(incident, { command: "echo ran >> slow; until test -e slow.go; do sleep 0.05; done" });
    const stale = structuredClone(slow);
    await approve(incident, slow);
    await shows(slow, "Running");
    expect(labelsOn(slow)).toEqual([]);
    for (const label of ["Approve", "Reject"])
      expect(await incident.click(world.approver, stale, label)).toContain("already approved");

    const other = await world.open();
    await other.type(world.approver, "action flags/flip flag=queued");
    const queued = await other.sees("Approval needed");
    await approve(other, queued);
    await shows(queued, `flags is locked by a1 of ${incident.id}`);
    expect(has("queued")).toBe(false);
    touch("slow.go");
    await shows(queued, "It succeeded");
    expect(read("slow")).toBe("ran\n");
  });

  it("makes a new proposal of an edit, which the old approval does not cover", async () => {
    const incident = await openFlags();
    await incident.type(world.approver, "action flip flag=first");
    const card = await incident.sees("Approval needed");
    const stale = structuredClone(card);
    await incident.click(world.bystander, card, "Edit");
    expect(await world.submit(world.bystander, { flag: "second" })).toContain("Only an approver");
    await incident.click(world.approver, card, "Edit");
    await world.submit(world.approver, { flag: "second" });
    expect(textOf(await incident.sees("Approval needed for a2"))).toContain("touch second");
    expect(await approve(incident, stale)).toContain("edited into a2");
    expect(has("first") || has("second")).toBe(false);
  });

  it("tells the next diagnosis why a remedy was rejected, and does not offer it again", async () => {
    world.prometheus.metrics.unloved = () => 0.4;
    const unloved = { query: "unloved", command: "touch unloved", undo: "rm unloved" };
    scriptRemedy(world.model, "unloved", unloved);
    const incident = await world.open({ title: "Checkout unloved" });
    await incident.click(world.approver, await incident.sees("Approval needed"), "Reject");
    await until(() => world.slack.workspace.ephemerals.at(-1).text.includes("Rejected"));
    await world.submit(world.approver, { reason: "the migration cannot be reversed" });
    await incident.sees("action a1 already, which is rejected");
    const diagnosing = world.model.requests.filter(({ tools }) =>
      tools.some(({ name }) => name === "submit_diagnosis"),
    );
    expect(JSON.stringify(diagnosing.at(-1).messages)).toContain("the migration cannot be reversed");

    // The probe is run after the remedy has been weighed, so its result marks the end of the plan.
    const nextActions = [
      { action: "See who runs it", justification: "To be sure", blastRadius: "safe", command: "id" },
      { action: "Roll back checkout", justification: "It is the only change", blastRadius: "risky" },
    ];
    scriptRemedy(world.model, "unloved", { ...unloved, findings: { nextActions } });
    await incident.type(world.approver, "diagnose");
    await until(async () => (await incident.events("safe_command_ran")).length > 0);
    expect((await incident.events("notice")).filter(({ text }) => text.startsWith("No proposal"))).toHaveLength(1);
  });

  it("opens Reject's form while the store is busy, and answers once it is free", async () => {
    const incident = await world.open();
    const card = await propose(incident, { command: "touch refused" });
    const store = await connectToRunningBot(world.variables.SITREP_DATA_DIR);
    onTestFinished(() => store.close());
    // The embedded store has one connection, so an open transaction holds up everything else.
    await store.transaction(async (sql) => {
      await sql.query("select 1");
      await incident.click(world.approver, card, "Reject");
      expect(world.slack.workspace.modals.has(world.approver.id)).toBe(true);
      expect(labelsOn(card)).toContain("Approve");
    });
    await until(() => world.slack.workspace.ephemerals.at(-1).text.includes("Rejected. Nothing was run."));
    expect(await world.submit(world.approver, { reason: "wrong service" })).toContain("Recorded");
    expect((await incident.state()).actions).toMatchObject([{ status: "rejected" }]);
    expect(has("refused")).toBe(false);
  });

  /** An incident whose model blames `service` and concludes with `findings`. */
  function diagnosed(service, findings, script = {}) {
    const title = `Trouble in ${service}`;
    world.prometheus.metrics[service] = () => 0.4;
    scriptRemedy(world.model, title, { query: service, service, findings, ...script });
    return world.open({ title, service });
  }
  const next = (action, fields) => ({ action, justification: "It would help", blastRadius: "risky", ...fields });
  const flipping = (service, flag) => ({ service, name: "flip", parameters: { flag } });

  it("runs a diagnosis's read-only commands, and neither a mislabelled one nor one outside the fence", async () => {
    const commands = ["touch mislabelled", "echo probed", "cat /etc/hostname"];
    const nextActions = commands.map((command) => next("Look", { command, blastRadius: "safe" }));
    const incident = await diagnosed("probed", { nextActions }, { command: "touch mislabelled", undo: "true" });
    await incident.sees(/^probed$/m);
    await incident.sees("Not run: cat /etc/hostname");
    await incident.sees("Approval needed");
    expect(await incident.events("safe_command_ran")).toMatchObject([{ command: "echo probed" }]);
    expect(has("mislabelled")).toBe(false);
  });

  it("proposes the template that the diagnoser names, with the template's criteria", async () => {
    const nextActions = [next("Flip it", { template: flipping("cart", "named") })];
    const incident = await diagnosed("cart", { nextActions, resolutionCriteria: undefined });
    const card = await incident.sees(/Approval needed|Held back/);
    expect(textOf(card)).toMatch(/touch named.*cart stays below 0.05/s);
    await approve(incident, card);
    await until(() => has("named"));
  });

  it("proposes the template that the deployer picks, with the service's criteria", async () => {
    const opening = diagnosed("search", { resolutionCriteria: undefined });
    const template = flipping("search", "picked");
    world.model.on("submit_proposal", "Trouble in search", () => [call("submit_proposal", { template })]);
    const card = await (await opening).sees(/Approval needed|Held back/);
    expect(textOf(card)).toMatch(/touch picked.*search stays below 0.05/s);
  });

  it("proposes nothing for a model when neither it nor the config names criteria", async () => {
    const bare = await diagnosed("unmeasured", { resolutionCriteria: undefined });
    await bare.sees("it needs recovery criteria");
    expect((await bare.state()).actions).toEqual([]);
  });

  it("sends a draft with two mutations back to the model once", async () => {
    world.prometheus.metrics.greedy = () => 0.4;
    scriptRemedy(world.model, "greedy", { query: "greedy" });
    const check = { command: "true" };
    world.model.on("submit_proposal", "greedy", ({ brief }) => {
      const command = brief.includes("only one change") ? "touch one" : "touch one && rm two";
      const proposal = {
        description: "Do it",
        reasoning: "",
        command,
        inverse: { description: "By hand" },
        precondition: check,
        postcondition: check,
      };
      return [call("submit_proposal", { proposal })];
    });
    const incident = await world.open({ title: "Checkout greedy" });
    await incident.sees("Approval needed");
    expect((await incident.state()).actions).toMatchObject([{ command: "touch one" }]);
  });

  it("rolls back newest first, leaves an inverse with no command to a person, and stops at a failure", async () => {
    const incident = await openFlags();
    for (const fields of [
      { command: "touch r1", undo: "rm r1" },
      { command: "touch r2", undo: "exit 7" },
    ]) {
      const card = await propose(incident, fields);
      await approve(incident, card);
      await shows(card, "It succeeded");
    }
    await incident.type(world.approver, "action flip flag=r3");
    await approve(incident, await incident.sees("Approval needed for a3"));
    await incident.sees("The postcondition of a3 holds");

    await incident.type(world.bystander, "rollback");
    const task = await incident.sees("A person must undo a3");
    expect(await incident.click(world.bystander, task, "I have undone it")).toContain("Only an approver");
    expect((await incident.state()).actions.map(({ undone }) => undone)).not.toContain(true);
    await incident.click(world.approver, task, "I have undone it");
    await approve(incident, await incident.sees(/Approval needed.*Undo a2/s));
    await incident.sees("The rollback stopped: a4 failed. Not undone: a2, a1");
    expect(has("r1")).toBe(true);
  });

  it("names a change that failed partway, which a rollback leaves alone", async () => {
    const incident = await world.open();
    for (const [command, ending] of [
      ["true", "It succeeded"],
      ["exit 3", "partly applied"],
    ]) {
      await approve(incident, await propose(incident, { command }));
      await incident.sees(ending);
    }
    await incident.type(world.approver, "rollback");
    await approve(incident, await incident.sees(/Approval needed.*Undo a1/s));
    await incident.sees("The rollback is over. It did not include a2");
  });

  it("offers the undo after an abort", async () => {
    const incident = await world.open();
    const card = await propose(incident, { command: "touch needless", undo: "rm needless" });
    await approve(incident, card);
    await shows(card, "It succeeded");
    await incident.type(world.approver, "abort false alarm");
    const undo = await incident.sees("Approval needed for a2");
    expect(has("needless")).toBe(true);
    await approve(incident, undo);
    await until(() => !has("needless"));
    expect((await incident.state()).status).toBe("aborted");
  });

  it("lets anyone pause every incident, and only an approver resume", async () => {
    const [here, there] = [await world.open(), await world.open()];
    await here.type(world.bystander, "pause not now");
    const card = await propose(there, { command: "touch resumed" });
    await approve(there, card);
    await shows(card, "bystander has paused all execution");
    expect(await here.type(world.bystander, "resume")).toContain("Only an approver");
    expect(has("resumed")).toBe(false);
    await here.type(world.approver, "resume");
    await until(() => has("resumed"));
  });

  it("runs a read-only command by hand for an approver alone", async () => {
    const incident = await world.open();
    expect(await incident.type(world.bystander, "check echo hello")).toContain("Only an approver");
    expect(await incident.type(world.approver, "check touch x")).toContain("not provably read-only");
    await incident.type(world.approver, "check echo hello");
    expect((await incident.sees(/^hello$/m)).thread_ts).toBeDefined();
  });

  it("suggests a playbook that only the alert's description matches, and does not follow it", async () => {
    const incident = await world.open({ title: "Rule 17 fired", description: "A zebra stampede, says the gate." });
    await incident.sees("/incident playbook drain");
    expect(await incident.events("playbook_searched")).toMatchObject([{ match: { score: 0.5, advice: "suggest" } }]);
  });

  it.each([
    ["well", true, "success"],
    ["ill", false, "recovered_via_rollback"],
  ])(
    "follows a playbook on a service that ends up %s, gating a step that is mislabelled safe",
    async (service, healthy, status) => {
      if (healthy) touch(`${service}.healthy`);
      const incident = await world.open({ title: `Zebra stampede in ${service}`, service });
      await incident.click(world.bystander, await incident.sees(`Ask the owner of ${service}`), "Done");
      const card = await incident.sees("Approval needed");
      expect(has(`${service}.drained`)).toBe(false);
      await approve(incident, card);
      await until(async () => (await incident.events("playbook_ended")).length > 0);
      expect((await incident.events("playbook_step_ended")).map((step) => step.status)).toEqual([
        "success",
        "success",
        status,
      ]);
      expect(has(`${service}.drained`)).toBe(healthy);
    },
  );

  it("does not call a step done while its prose is left to a person", async () => {
    const incident = await world.open();
    await incident.type(world.approver, "playbook mixed");
    const card = await incident.sees("Approval needed");
    expect(textOf(card)).toMatch(/By hand: Repoint.*Orders arrive.*Undo, by hand.*rm switched.*Point the record back/s);
    await approve(incident, card);
    const task = await incident.sees("• Repoint the DNS record.");
    expect(has("switched")).toBe(true);
    expect(await incident.events("playbook_step_ended")).toEqual([]);
    await incident.click(world.approver, task, "Done");
    await incident.sees("Finished the playbook");
  });

  it("keeps a metric's checks and the diagnosis through an edit", async () => {
    const opening = diagnosed("edited", {});
    const check = { provider: "prometheus", query: "edited", comparison: "gt", threshold: 0 };
    const inverse = { description: "Back", command: "true" };
    const proposal = {
      description: "Do",
      reasoning: "",
      command: "touch e",
      inverse,
      precondition: check,
      postcondition: check,
    };
    world.model.on("submit_proposal", "Trouble in edited", () => [call("submit_proposal", { proposal })]);
    const incident = await opening;
    await incident.click(world.approver, await incident.sees("Approval needed"), "Edit");
    await world.submit(world.approver, { command: "touch f" });
    await incident.sees("Approval needed for a2");
    const [{ diagnosisId }, second] = (await incident.state()).actions;
    expect(second).toMatchObject({
      command: "touch f",
      postconditions: [check],
      diagnosisId,
      criteria: { metricName: "edited" },
    });
  });

  it("holds a second remedy to the criteria that the first one failed", async () => {
    const incident = await diagnosed("stubborn", {}, { command: "touch once", undo: "true" });
    const first = await incident.sees("Approval needed");
    scriptRemedy(world.model, "Trouble in stubborn", {
      query: "stubborn",
      service: "stubborn",
      command: "touch twice",
      undo: "true",
      threshold: 9,
    });
    await approve(incident, first);
    expect(textOf(await incident.sees("Approval needed for a2"))).toMatch(/touch twice.*stays below 0.05/s);
  });

  it("reads a baseline again that was missing when the criteria were frozen", async () => {
    const incident = await world.open();
    await incident.type(world.approver, "verify");
    const fields = { metricName: "blip", baselineComparison: "percent-of-baseline", windowMinutes: "0.02" };
    await world.submit(world.approver, { ...fields, threshold: "120" });
    await incident.sees("Cannot verify");
    const now = Date.now();
    world.prometheus.metrics.blip = (time) => (time > now - 60_000 && time < now ? 900 : 200);
    await incident.sees(/Recovery proven.*\(240\)/);
  });

  it("does not take a resolved alert with no data behind it for recovery", async () => {
    const alert = { title: "Gone quiet", service: "vanished" };
    const incident = await world.open(alert);
    await world.post("/alerts", { ...alert, status: "resolved" });
    await incident.sees("❓ Cannot verify recovery: the query returned no data");
    expect(await incident.type(world.approver, "close")).toContain("Cannot verify");
    expect((await incident.state()).status).toBe("monitoring");
  });

  it("flags criteria that already hold", async () => {
    world.prometheus.metrics.healthy = () => 0.01;
    const card = await propose(await world.open({ service: "healthy" }), { command: "touch x" });
    expect(textOf(card)).toMatch(/healthy stays below 0.05.*No checks.*already hold/s);
  });

  it("flags criteria that cannot be read", async () => {
    const card = await propose(await world.open({ service: "mistyped" }), { command: "touch x" });
    expect(textOf(card)).toMatch(/recovery metric cannot be read now: the query returned no data/);
  });

  it("keeps others from closing an incident that took in one whose metric fails", async () => {
    world.prometheus.metrics.absorbed = () => 0.4;
    const [first, second, third] = [await world.open({ service: "absorbed" }), await world.open(), await world.open()];
    await first.type(world.approver, `merge ${second.id}`);
    await second.type(world.approver, `merge ${third.id}`);
    expect(await third.type(world.bystander, "close --override bored")).toContain("only an approver");
  });

  it("proves a change made by hand, with a chart, and keeps others from closing while the metric fails", async () => {
    let fixedAt = Number.POSITIVE_INFINITY;
    world.prometheus.metrics.byhand = (time) => (time < fixedAt ? 0.4 : 0.01);
    const incident = await world.open({ service: "byhand" });
    for (const text of ["close --override bored", "abort bored", `merge ${(await world.open()).id}`])
      expect(await incident.type(world.bystander, text)).toContain("only an approver");
    fixedAt = Date.now();
    await incident.type(world.bystander, "did restarted the cache");
    const proof = await incident.sees("Recovery proven");
    expect((await incident.file(/^recovery\.png$/)).subarray(1, 4).toString()).toBe("PNG");
    await incident.click(world.bystander, proof, "Close incident");
    await incident.reaches("resolved");
  });

  it("does not take criteria that never failed for proof, and asks for others", async () => {
    world.prometheus.metrics.healthy = () => 0.01;
    const incident = await world.open({ service: "healthy" });
    await incident.type(world.approver, "verify");
    await incident.sees("never failed in this incident");
    expect(await incident.type(world.approver, "close")).toContain("has not been proven");
    expect(await incident.type(world.approver, "verify")).toContain("What is recovery?");
  });

  it("does not take silence for recovery", async () => {
    Object.assign(world.prometheus.metrics, { idle: () => 0, requests: () => 0 });
    const incident = await world.open({ service: "idle" });
    await incident.type(world.approver, "verify");
    await incident.sees("traffic has fallen to nothing");
  });

  it("does not take an old value, repeated, for recovery", async () => {
    const scrapedAt = Date.now() / 1000 - 30;
    Object.assign(world.prometheus.metrics, { frozen: () => 0, "max(timestamp(frozen))": () => scrapedAt });
    const incident = await world.open({ service: "frozen" });
    await incident.type(world.approver, "verify");
    await incident.sees("the data is stale");
  });

  it("takes criteria from a form, as a share of the baseline", async () => {
    const recently = Date.now() - 60_000;
    world.prometheus.metrics.latency = (time) => (time < recently ? 200 : time < recently + 30_000 ? 900 : 230);
    const incident = await world.open();
    await incident.type(world.bystander, "verify");
    const fields = { metricName: "latency", baselineComparison: "percent-of-baseline", windowMinutes: "0.02" };
    expect(await world.submit(world.bystander, { ...fields, threshold: "lots" })).toHaveProperty("threshold");
    expect(await world.submit(world.bystander, { ...fields, threshold: "120" })).toContain("120% of baseline (240)");
    await incident.sees("Recovery proven");
  });
});

describe("with services that have approvers of their own", () => {
  const owned = { approvers: ["S0PAYMENTS"], approvalsNeeded: 2 };
  const world = useWorld({
    config: ({ prometheus }) => ({
      providers: twoProviders(prometheus.url),
      services: { payments: owned, billing: owned },
    }),
  });
  const { shows, propose } = helpers(world);
  const approve = (incident, card) => incident.click(world.approver, card, "Approve");

  it("needs two different members of the service's group", async () => {
    const [ann, bob] = ["ANN", "BOB"].map((name) => world.slack.addMember(`U0${name}`, name));
    world.slack.workspace.userGroups.set("S0PAYMENTS", [ann.id, bob.id]);
    const incident = await world.open({ service: "payments" });
    const card = await propose(incident, { command: "touch paid" });
    expect(await approve(incident, card)).toContain("Only an approver");
    expect(await incident.click(ann, card, "Approve")).toContain("second approver");
    expect(await incident.click(ann, card, "Approve")).toContain("different approver");
    expect((await incident.state()).actions[0].status).toBe("proposed");
    await incident.click(bob, card, "Approve");
    await shows(card, "Approved by <@U0ANN> and <@U0BOB>. It succeeded");
  });

  it("keeps a service's approvers when the model calls it by another name", async () => {
    world.prometheus.metrics.billing_api = () => 0.4;
    scriptRemedy(world.model, "renamed", {
      query: "billing_api",
      service: "billing_api",
      command: "touch x",
      undo: "rm x",
    });
    const incident = await world.open({ title: "Billing renamed", service: "billing" });
    expect(await approve(incident, await incident.sees("Approval needed"))).toContain("Only an approver");
    expect((await incident.state()).investigation.diagnoses.at(-1).hypotheses[0].service).toBe("billing_api");
  });
});

describe("with short requests and no free-form commands", () => {
  const world = useWorld({
    withModel: false,
    config: ({ dir }) => ({
      commands: { paths: [dir] },
      actions: { expiryMinutes: 0.15, freeForm: false, timeoutSeconds: 1 },
      services: { flags: { actions: { flip } }, slow: { actions: { hang } } },
    }),
  });
  const { has, shows } = helpers(world);

  it("refuses a typed command", async () => {
    expect(await (await world.open()).type(world.approver, "run touch x --undo rm x")).toContain("turned off");
  });

  it("undoes nothing when a command times out", async () => {
    const incident = await world.open({ service: "slow" });
    await incident.type(world.approver, "action hang");
    await incident.click(world.approver, await incident.sees("Approval needed"), "Approve");
    await incident.sees(/timed out.*Nothing was undone/);
    expect((await incident.state()).actions).toMatchObject([{ status: "failed" }]);
    expect(has("hung")).toBe(true);
  });

  it("reminds, expires across a restart, and answers a late click", async () => {
    const incident = await world.open({ service: "flags" });
    await incident.type(world.approver, "action flip flag=late");
    const card = await incident.sees("Approval needed");
    const stale = structuredClone(card);
    expect(textOf(await incident.sees("is still waiting"))).toContain(`<@${world.approver.id}>`);
    await world.bot.stop();
    await world.start();
    await shows(card, "the request expired");
    expect(labelsOn(card)).toEqual([]);
    expect(await incident.click(world.approver, stale, "Approve")).toContain("expired");
    expect(has("late")).toBe(false);
  });
});
