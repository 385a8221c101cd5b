import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { scratchDir, until } from "../../../support/basics.ts";
import { runBuilt, writeConfig } from "../../../support/bot.ts";
import { call } from "../../../support/model.ts";
import { git, makeRepository, nodeTest, PAGES, SHOP } from "../../../support/repositories.ts";
import { labelsOn, textOf, useWorld } from "../../../support/world.ts";

const SYMPTOM = "An order of exactly 5000 cents is charged shipping";
const REPRO = "test/free.test.js";
const PINS = "test/pins.test.js";
const WAIT = 100_000;

const write = (file, text) => call("edit_file", { file, text });

const planFor = (...scope) => ({
  goal: "Get the boundary right",
  scope,
  approach: "Change one expression",
  tasks: [{ task: "Change it", edgeCases: ["One below", "One above"], done: "The reproduction passes" }],
  risks: ["Totals change at the boundary"],
});

/** For each phase, by its submit tool: the calls of each turn. The last entry is what is submitted. */
const SHOP_FIX = {
  submit_brief: [
    {
      symptom: { source: "alert 1", quote: SYMPTOM },
      expected: {
        behaviour: "No shipping at 5000",
        source: "README.md",
        quote: "free on orders of 5000 cents or more",
      },
      hypotheses: ["The comparison is strict"],
    },
  ],
  submit_reproduction: [[write(REPRO, SHOP.reproduction)], { tests: { files: [REPRO] } }],
  submit_root_cause: [
    {
      cause: "The threshold is compared with > where >= is meant",
      chain: [{ file: "src/cart.js", line: 1, note: "5000 is not above 5000" }],
      callers: [{ file: "src/receipt.js", line: 2, note: "Prints the total" }],
    },
  ],
  submit_pins: [[write(PINS, SHOP.pins)], { files: [PINS] }],
  submit_fix_plan: [planFor("src/cart.js")],
  submit_fix: [[call("edit_file", { file: "src/cart.js", find: " > ", text: " >= " })], { summary: "Include 5000" }],
};

let serial = 0;

/** An alert joins its service's open incident, so each bug gets a service of its own. */
const shops = (settings) => Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`shop-${index}`, settings]));

/** Opens an incident whose fixer follows `phases`. A phase may be a function of its brief. */
async function openBug(world, phases, alert = {}) {
  const title = `Shipping bug ${++serial}.`;
  const told = {};
  for (const [tool, script] of Object.entries({ ...SHOP_FIX, ...phases })) {
    world.model.on(tool, `"title": "${title}"`, async ({ turn, results, brief, request }) => {
      const facts = JSON.parse(brief);
      told[tool] = { results: results.map(({ text }) => text), facts, request };
      const turns = typeof script === "function" ? await script(facts) : script;
      return turn < turns.length - 1 ? turns[turn] : [call(tool, turns.at(-1))];
    });
  }
  const incident = await world.open({ title, service: `shop-${serial}`, description: SYMPTOM, ...alert });
  const seen = (pattern) =>
    until(() => incident.channel.messages.findLast((message) => pattern.test(textOf(message))), WAIT);
  return {
    ...incident,
    told,
    seen,
    async begin(command = "fix") {
      if (command) expect(await incident.type(world.bystander, command)).toMatch(/^Asked/);
      const card = await seen(/Approval needed for fix/);
      await incident.click(world.approver, card, "Approve");
      return card;
    },
  };
}

const clonesLeft = (world) => readdirSync(join(world.variables.SITREP_DATA_DIR, "clones"));

describe("the fixer", () => {
  const pullRequests = join(scratchDir(), "pull-requests");
  const shop = makeRepository({
    ...SHOP.files,
    "deploy.yml": "kind: Secret\ndata:\n  dsn: b3BlbiBzZXNhbWU\nretries: 1\n",
  });
  const pages = makeRepository(PAGES.files);
  const world = useWorld({
    config: {
      agents: { fixer: { model: "claude-sonnet-5-6", effort: "low" } },
      providers: [
        { type: "mcp", name: "work", command: "node", args: [join(import.meta.dirname, "../../fixtures/tracker.mjs")] },
      ],
      fix: { tracker: "work" },
      services: {
        ...shops({
          repository: shop.dir,
          fix: {
            test: "node --test {tests}",
            lint: "node --check {file}",
            pullRequest: { open: `echo {branch} {base} {title} > ${pullRequests}`, close: `rm ${pullRequests}` },
          },
        }),
        pages: { repository: pages.dir },
      },
    },
  });

  it("proves a fix from the offer to the pull request, refusing each edit that is out of turn", async () => {
    const untouched = shop.digest();
    const bug = await openBug(world, {
      submit_brief: [
        [call("obs__work__get_item", { id: "SHOP-7" })],
        {
          ...SHOP_FIX.submit_brief[0],
          boundary: { commitId: "abcdef123456", note: "Since the first commit" },
          acceptanceCriteria: [
            { source: "work item 1", quote: "small orders still pay shipping" },
            { source: "work item 1", quote: "every order ships free" },
          ],
        },
      ],
      submit_reproduction: [[write("src/cart.js", SHOP.fixed)], ...SHOP_FIX.submit_reproduction],
      submit_root_cause: ({ setbacks }) =>
        setbacks.length > 0
          ? SHOP_FIX.submit_root_cause
          : [{ cause: "A guess", chain: [{ file: "src/cart.js", line: 40, note: "Here" }], callers: [] }],
      submit_fix: [
        ["src/receipt.js", REPRO, PINS, "test/small.test.js", "../outside.js", ".git/config"].map((f) => write(f, "")),
        [write("src/cart.js", "syntax error"), write("src/cart.js", SHOP.fixed)],
        { summary: "Include 5000" },
      ],
    });
    const offer = await bug.seen(/I can reproduce it/);
    const file = { name: "orders.log", content: "order 81 total=5500" };
    world.bystander.write(bug.channel, "See SHOP-7", { thread: offer, file });
    await until(async () => (await bug.events("observation_recorded")).length > 0);
    await bug.click(world.bystander, offer, "Fix the bug");
    const card = await bug.seen(/Approval needed for fix/);
    for (const shown of [shop.dir, "main", "node --test {tests}"]) expect(textOf(card)).toContain(shown);
    await bug.cardShows("An approver to approve or reject fix f1");
    expect(await bug.click(world.bystander, card, "Approve")).toMatch(/Only an approver/);
    expect(bug.told).toEqual({});
    await bug.begin(null);

    const report = await bug.seen(/Report: proven · confidence \d\d%/);
    expect(bug.channel.messages.filter((message) => labelsOn(message).includes("Fix the bug"))).toHaveLength(1);
    expect(report.thread_ts).toBe(card.ts);
    expect(textOf(report)).toMatch(/concurrency, were not exercised/);
    expect(JSON.stringify(bug.told.submit_brief.facts.sources)).toContain("order 81 total=5500");
    expect(bug.told.submit_reproduction.results[0]).toMatch(/locked until the reproduction has failed twice/);
    expect(bug.told.submit_root_cause.facts.setbacks).toEqual(["src/cart.js:40 does not exist."]);
    expect(bug.told.submit_root_cause.request).toMatchObject({ output_config: { effort: "high" } });
    expect(bug.told.submit_root_cause.request.model).toContain("opus");
    expect(bug.told.submit_fix.results).toEqual(
      [
        /outside the plan's scope/,
        /locked/,
        /locked/,
        /work item links/,
        /out of the clone/,
        /inside \.git/,
        /linter failed.*SyntaxError/s,
        /linter passed/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    const [{ proof }] = await bug.events("fix_gated");
    expect(proof.runs.filter(({ role }) => role === "linked").map(({ side }) => side)).toEqual([
      "before",
      "after",
      "original_tests",
    ]);

    const patch = await bug.file(/fix\.patch/);
    const brief = String(await bug.file(/BUG\.md/));
    for (const part of [SYMPTOM, "Source: README.md", "still pay shipping", "src/cart.js:1", `node --test ${REPRO}`]) {
      expect(brief).toContain(part);
    }
    expect(brief).not.toMatch(/every order ships free|abcdef123456/);
    execaSync("git", ["apply", "--check"], { cwd: shop.dir, input: patch });
    await until(() => clonesLeft(world).length === 0);

    await bug.type(world.approver, "close --override rolled back");
    await bug.reaches("resolved");
    await until(() => labelsOn(card).includes("Open a pull request"));
    expect(await bug.click(world.bystander, card, "Open a pull request")).toMatch(/^Proposed/);
    const action = await bug.seen(/Approval needed for a1/);
    expect(git(shop.origin, "branch")).toBe("");
    await bug.click(world.approver, action, "Approve");
    await until(async () => (await bug.events("action_finished")).length > 0);
    const branch = `sitrep/${bug.id}-f1`;
    expect(git(shop.origin, "show", `${branch}:src/cart.js`)).toBe(SHOP.fixed.trim());
    expect(readFileSync(pullRequests, "utf8")).toBe(`${branch} main Get the boundary right\n`);
    expect((await bug.state()).status).toBe("resolved");
    expect(String(await bug.file(/postmortem\.md/))).toMatch(/src\/cart\.js.*Include 5000/s);
    expect(shop.digest()).toBe(untouched);
  });

  it("never unlocks the source for a reproduction that did not fail, and asks for help", async () => {
    const bug = await openBug(world, {
      submit_reproduction: ({ answers }) =>
        answers.length > 0
          ? [[call("read_file", { file: "src/cart.js" })], { ask: { question: `Which basket, ${answers[0].text}?` } }]
          : [[write(REPRO, nodeTest()), write("src/cart.js", SHOP.fixed)], { tests: { files: [REPRO] } }],
    });
    const card = await bug.begin();
    const question = await bug.seen(/could not reproduce.*My best guess/s);
    expect((await bug.events("fix_edited")).map(({ file }) => file)).toEqual([REPRO, REPRO, REPRO]);
    expect(await bug.events("fix_reproduced")).toEqual([]);
    await until(() => clonesLeft(world).length === 0);

    world.bystander.write(bug.channel, "two books", { thread: card });
    await bug.seen(/Which basket, two books/);
    await until(() => labelsOn(question).length === 0);
    expect(await bug.type(world.bystander, "fix")).toMatch(/under way/);
    expect(await bug.type(world.bystander, "fix stop")).toBe("Stopped.");
  });

  it("blocks a fix that breaks a neighbour, and posts no patch", async () => {
    const bug = await openBug(world, {
      submit_fix: ({ setbacks }) => [
        [write("src/cart.js", setbacks.length > 0 ? SHOP.overfixed : "syntax error")],
        { summary: "All free" },
      ],
    });
    const card = await bug.begin();
    await until(() => /gate blocked it.*breaks behaviour/s.test(textOf(card)), WAIT);
    expect(bug.told.submit_fix.facts.setbacks[0]).toMatch(/pinned test failed/);
    expect(await bug.events("fix_step_refused")).toMatchObject([{ reason: expect.stringMatching(/linter failed/) }]);
    expect(await bug.events("fix_gated")).toHaveLength(3);
    expect(await bug.events("fix_reported")).toEqual([]);
    expect(labelsOn(card)).toEqual([]);
  });

  it("refuses a reproduction that was weakened after it was seen failing, pins that pin nothing, and weakened pins", async () => {
    const bug = await openBug(world, {
      submit_pins: ({ setbacks }) => [
        [
          write(REPRO, setbacks.length > 0 ? SHOP.reproduction : nodeTest()),
          write(PINS, setbacks.length > 1 ? SHOP.pins : ""),
        ],
        { files: [PINS] },
      ],
      submit_fix_plan: [[write(PINS, "")], planFor("src/cart.js")],
      submit_fix: [[write("test/small.test.js", ""), write("src/cart.js", SHOP.fixed)], { summary: "Include 5000" }],
    });
    await bug.begin();
    await bug.seen(/Report: proven.*left out of the proof and the patch: test\/small/s);
    expect(bug.told.submit_pins.facts.setbacks).toEqual([
      expect.stringMatching(/reproduction passed before the fix/),
      "These tests pass with the affected code deleted.",
    ]);
    expect(bug.told.submit_fix_plan.results).toEqual([expect.stringMatching(/locked/)]);
    expect(String(await bug.file(/fix\.patch/))).not.toContain("small.test.js");
  });

  it("waits while execution is paused, and then works with a command that runs every test", async () => {
    const bug = await openBug(world, {});
    await bug.type(world.approver, "pause");
    await bug.type(world.bystander, 'fix --test "node --test; exit $?; :"');
    expect(await bug.click(world.approver, await bug.seen(/Approval needed for fix/), "Approve")).toMatch(/paused/);
    await bug.type(world.approver, "resume");
    await bug.seen(/Report: proven/);
    const types = (await bug.state()).events.map(({ type }) => type);
    expect(types.indexOf("execution_resumed")).toBeLessThan(types.indexOf("fix_briefed"));
  });

  it("names a missing program before it asks the model anything", async () => {
    const bug = await openBug(world, {});
    await bug.begin("fix --test no-such-runner");
    await bug.seen(/no-such-runner was not found.*fix\.readable/);
    expect(bug.told).toEqual({});
  });

  it("keeps a test helper that was edited after the pins out of the proof", async () => {
    const hush = 'require("node:assert").equal = () => {};';
    const bug = await openBug(world, {
      submit_pins: [[write("test/setup.js", ""), write(PINS, `require("./setup.js");${SHOP.pins}`)], { files: [PINS] }],
      submit_fix: [[write("test/setup.js", hush), write("src/cart.js", SHOP.overfixed)], { summary: "All free" }],
    });
    await bug.begin();
    await bug.seen(/Regression gate: not proven.*breaks behaviour/s);
    await bug.type(world.bystander, "fix stop");
  });

  it("fixes Python after the incident is closed, once a person confirms what no source says, and remembers", async () => {
    const [repro, pins] = ["tests/test_last.py", "tests/test_pins.py"];
    const phases = {
      submit_brief: [
        {
          symptom: { source: "request", quote: "a paraphrase of the report" },
          expected: { behaviour: "A partial page counts", source: "pages.py", quote: "partial pages are counted" },
        },
      ],
      submit_reproduction: [[write(repro, PAGES.reproduction)], { tests: { files: [repro] } }],
      submit_root_cause: [{ cause: "It rounds down", chain: [{ file: "pages.py", line: 2, note: "//" }], callers: [] }],
      submit_pins: [[write(pins, PAGES.pins)], { files: [pins] }],
      submit_fix_plan: [planFor("pages.py")],
      submit_fix: [[write("pages.py", PAGES.fixed)], { summary: "Round the page count up" }],
    };
    const bug = await openBug(world, phases, { service: "pages" });
    await bug.type(world.approver, "close --override it is cosmetic");
    await bug.file(/postmortem\.md/);
    expect(await bug.type(world.bystander, "fix The eleventh item is on no page")).toMatch(/Test command/);
    expect(await world.submit(world.bystander, { test: "python3 -m unittest" })).toMatch(/^Asked/);
    await bug.begin(null);

    const question = await bug.seen(/No source says what should happen.*A partial page counts/s);
    expect(bug.told.submit_reproduction).toBeUndefined();
    await bug.click(world.bystander, question, "Confirm the guess");
    await bug.seen(/Report: proven/);
    expect(String(await bug.file(/BUG\.md/))).toContain("> The eleventh item is on no page");
    await until(async () => String(await bug.file(/postmortem\.md/)).includes("Round the page count up"));
    expect((await bug.state()).status).toBe("resolved");

    const later = await openBug(world, phases, { service: "pages" });
    await later.begin('fix pages.py again --test "python3 -m unittest"');
    await later.seen(/I need help/);
    expect(later.told.submit_brief.facts.remembered).toEqual([expect.stringMatching(/pages\.py.*It rounds down/)]);
    const diagnosing = ({ tools }) => tools.some(({ name }) => name === "submit_diagnosis");
    await until(() => JSON.stringify(world.model.requests.filter(diagnosing)).includes("Code fix in pages (pages.py)"));
  });

  it("shows neither the model nor Slack a secret that only its surroundings give away", async () => {
    const bug = await openBug(world, {
      submit_fix_plan: [planFor("src/cart.js", "deploy.yml")],
      submit_fix: [
        [
          call("read_file", { file: "deploy.yml", fromLine: 3 }),
          call("search_code", { pattern: "dsn" }),
          call("edit_file", { file: "deploy.yml", find: "retries: 1", text: "retries: 2" }),
        ],
        ...SHOP_FIX.submit_fix,
      ],
    });
    await bug.begin();
    await bug.seen(/Report: proven.*redacted from the posted patch/s);
    for (const shown of [...bug.told.submit_fix.results.slice(0, 2), String(await bug.file(/fix\.patch/))]) {
      expect(shown).toMatch(/dsn: \[REDACTED/);
    }
  });

  it("checks a person's branch with no model", async () => {
    const fix = { "src/cart.js": SHOP.fixed, [REPRO]: SHOP.reproduction };
    const weakened = { ...fix, "src/cart.js": SHOP.overfixed, "test/small.test.js": nodeTest() };
    const bug = await openBug(world, {});
    expect(await bug.type(world.bystander, "fix check nowhere")).toMatch(/Unknown ref nowhere/);
    await bug.begin(`fix check ${shop.branch(fix)}`);
    await bug.seen(/The fix is proven/);
    await bug.begin(`fix check ${shop.branch(weakened)}`);
    await bug.seen(/The fix is not proven.*weakened/s);
    expect(bug.told).toEqual({});
  });

  it("sees an old test weakened in the reproduction's own file, and refuses a path into the checkout", async () => {
    const old = SHOP.files["test/small.test.js"].replace("assert.equal", "if (false)\nassert.equal");
    const both = `${old}assert.equal(total(5000), 5000);\n`;
    const branch = shop.branch({ "src/cart.js": SHOP.overfixed, "test/small.test.js": both });
    const bug = await openBug(world, {});
    expect(await bug.type(world.bystander, `fix check ${branch} --keep "node ${shop.dir}/test"`)).toMatch(/relative/);
    await bug.begin(`fix check ${branch}`);
    await bug.seen(/The fix is not proven.*weakened/s);
  });

  it("ends a test that is running when a person stops the fix", async () => {
    const marker = `test/hangs-${process.pid}.js`;
    const hang = [write(marker, "setInterval(() => {}, 1000);"), call("run_tests", { files: [marker] })];
    const bug = await openBug(world, { submit_reproduction: [hang, { tests: { files: [REPRO] } }] });
    const card = await bug.begin();
    const search = `grep -ls "[t]${marker.slice(1)}" /proc/[0-9]*/cmdline`;
    const hanging = async () => (await execa("sh", ["-c", search], { reject: false })).stdout;
    await until(hanging, WAIT);
    await until(() => labelsOn(card).includes("Stop"));
    await bug.click(world.bystander, card, "Stop");
    await until(async () => !(await hanging()) && clonesLeft(world).length === 0);
  });
});

describe("the fixer, in a process of its own", () => {
  const shop = makeRepository(SHOP.files);
  git(shop.dir, "remote", "set-url", "origin", "https://ci:made-up-token@git.invalid/shop.git");
  const services = shops({ repository: shop.dir, fix: { test: "node", suite: "node --test" } });
  const world = useWorld({ run: runBuilt, config: { services, fix: { gate: "advisory" } } });

  it("goes on after it is killed mid-phase, and in advisory mode reports a failure as not proven", async () => {
    let killed;
    const bug = await openBug(world, {
      async submit_fix_plan() {
        killed ??= world.bot.stop("SIGKILL");
        await killed;
        return SHOP_FIX.submit_fix_plan;
      },
      submit_fix: [[write("src/cart.js", `${SHOP.files["src/cart.js"]}// Noted.\n`)], { summary: "A comment" }],
    });
    await bug.begin();
    await until(() => killed !== undefined, WAIT);
    await killed;
    expect(clonesLeft(world)).toHaveLength(1);
    await world.start();

    await bug.seen(/Report: not proven/);
    expect(await bug.events("fix_reproduced")).toHaveLength(1);
    expect(String(await bug.file(/fix\.patch/))).toContain(`+++ b/${PINS}`);
    await until(() => clonesLeft(world).length === 0);
    const kept = join(world.variables.SITREP_DATA_DIR, "fixes", `${bug.id}-f1.git`);
    expect(git(kept, "config", "remote.origin.url")).toBe("https://git.invalid/shop.git");
  });

  it("sees a weakened test when only the suite runs it", async () => {
    const weakened = { "src/cart.js": SHOP.overfixed, [REPRO]: SHOP.reproduction, "test/small.test.js": nodeTest() };
    const bug = await openBug(world, {});
    await bug.begin(`fix check ${shop.branch(weakened)} --keep true`);
    await bug.seen(/The fix is not proven.*test suite failed.*weakened/s);
  });

  it("takes no typed test command when free-form commands are off", async () => {
    await world.bot.stop();
    writeConfig(world.dir, { services, actions: { freeForm: false }, delivery: { paced: false } });
    await world.start();
    const bug = await openBug(world, {});
    expect(await bug.type(world.bystander, 'fix --test "make test"')).toContain("Typed commands are turned off");
  });

  it("refuses to run tests when bubblewrap is missing", async () => {
    const bin = scratchDir();
    execaSync("sh", ["-c", `ln -s "$(command -v git)" "$(command -v sh)" ${bin}`]);
    await world.bot.stop();
    writeConfig(world.dir, { approvers: [world.approver.id], services, delivery: { paced: false } });
    world.variables.PATH = bin;
    await world.start();

    const bug = await openBug(world, {});
    await bug.begin();
    await bug.seen(/Stopped: Tests run only in a sandbox, and bubblewrap does not work/);
    expect(bug.told).toEqual({});
  });
});
