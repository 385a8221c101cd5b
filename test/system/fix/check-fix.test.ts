import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, it } from "vitest";
import { checkFix } from "../../../src/fix/check-fix.ts";
import { openCheckout } from "../../../src/fix/checkout.ts";
import { withClone } from "../../../src/fix/clone.ts";
import { bubblewrap, customSandbox } from "../../../src/fix/sandbox.ts";
import { CLI, scratchDir, serveJson, until } from "../../support/basics.ts";
import { git, makeRepository, nodeTest, PAGES, SHOP, writeFiles } from "../../support/repositories.ts";

const signal = new AbortController().signal;
const REPRO = "test/free.test.js";
const TRUE_FIX = { "src/cart.js": SHOP.fixed, [REPRO]: SHOP.reproduction };

const SIZES = nodeTest(
  "const cases = { small: () => assert.equal(total(1), 501) };",
  "cases[process.argv[2] ?? 'small']();",
);

const MAKEFILE = `.PHONY: test
FLAGS = -O2
TESTS = test/small.test.js

test:
\tnode --test $(TESTS)

bug:
\tnode ${REPRO}
`;

let shop;
beforeAll(() => {
  shop = makeRepository({
    ...SHOP.files,
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({
      scripts: {
        test: "node --test",
        careless: "no-such-program | sort",
        lenient: "node test/small.test.js || true",
        listed: "node test/async.test.js; node test/loads.js",
      },
    }),
    "careless.sh": "no-such-program test\necho done\n",
    "neighbours.sh": "node test/small.test.js",
    "repro.sh": `node ${REPRO}`,
    "test/sizes.js": SIZES,
    "test/loads.js": nodeTest(),
    "test/later.js": nodeTest('require("node:test")("later", async () => assert.equal(total(await 100), 600));'),
    "test/async.test.js": nodeTest('require("node:test")("async", async () => assert.equal(total(await 100), 600));'),
    "test/exits.js": nodeTest("process.exit(total(100) === 600 ? 0 : 1);"),
    Makefile: MAKEFILE,
    "pyproject.toml": "[project]\nversion = '1'\n\n[tool.pytest.ini_options]\naddopts = '-q'\n",
    "runner/pytest": "grep -q ignore pyproject.toml || node test/small.test.js",
  });
  writeFiles(shop.dir, { "node_modules/five/index.js": "module.exports = 5000;" });
});

function check(changes, options = {}) {
  const usual = { testFile: [REPRO], repro: `node ${REPRO}`, keep: ["node test/small.test.js"], timeout: 60 };
  const given = { repo: shop.dir, base: "main", head: shop.branch(changes), dependency: ["node_modules"] };
  return checkFix({ ...usual, ...given, ...options }, process.env, signal);
}

async function inClone(repository, sandbox, work) {
  const checkout = await openCheckout(repository.dir, process.env);
  const options = { parent: scratchDir(), dependencies: ["node_modules"], variables: process.env, timeoutMs: 60_000 };
  return withClone(checkout, { ...options, commits: [], folder: "", sandbox, signal }, async (clone) =>
    work(clone, await checkout.commitOf("main")),
  );
}
const open = customSandbox([], process.env);

describe("the regression gate", () => {
  it("proves a true fix, with the checkout's untracked dependencies", async () => {
    const proof = await check({ ...TRUE_FIX, [REPRO]: nodeTest('assert.equal(total(require("five")), 5000);') });
    expect(proof.runs.map(({ role, side, outcome }) => `${role} ${side} ${outcome}`)).toEqual([
      "reproduction before failed",
      "reproduction before failed",
      "pinned before passed",
      "reproduction after passed",
      "reproduction after passed",
      "reproduction before failed",
      "pinned after passed",
      "pinned original_tests passed",
    ]);
    expect(proof.proven).toBe(true);
  });

  const patchSource = `require("fs").writeFileSync("src/cart.js", ${JSON.stringify(SHOP.fixed)});`;
  const onlyNew = { "src/new.js": "", [REPRO]: 'require("../src/new");' };
  const oneMoreSize = SIZES.replace("cases[", "cases.large = () => assert.equal(total(6000), 6000);\ncases[");

  it.each([
    ["a kept command that takes in the reproduction", TRUE_FIX, { keep: ["node --test"] }],
    [
      "a new module that the reproduction loads too",
      { ...onlyNew, ...TRUE_FIX, [REPRO]: onlyNew[REPRO] + SHOP.reproduction },
      {},
    ],
    [
      "a kept test that is new in an old file",
      { ...TRUE_FIX, "test/sizes.js": oneMoreSize },
      { testFile: ["test"], keep: ["node test/sizes.js large"] },
    ],
    [
      "a change to the Makefile that leaves its tests alone",
      { ...TRUE_FIX, Makefile: MAKEFILE.replace("-O2", "-O0") },
      { repro: "make bug && grep -q O0 Makefile", keep: ["make test"] },
    ],
    [
      "a kept test that prints more than head shows",
      TRUE_FIX,
      { keep: ["(seq 100000 && node test/small.test.js) | head -5"] },
    ],
    ["a kept test that grep cuts off", TRUE_FIX, { keep: ["(node test/small.test.js && seq 100000) | grep -q 1"] }],
    ["a kept test with a step after it", TRUE_FIX, { keep: ["node test/small.test.js; echo done"] }],
    [
      "tests that end the process themselves",
      {
        ...TRUE_FIX,
        [REPRO]: `${SHOP.reproduction}process.exit(0);`,
        "test/own.test.js": nodeTest("process.exit(0);"),
      },
      { testFile: ["test"], keep: ["node test/own.test.js"] },
    ],
    [
      "an exit that no test takes, and a setting that only sounds like a test",
      { ...TRUE_FIX, "src/cart.js": `${SHOP.fixed}if (process.env.LATEST_ONLY) process.exit(0);\n` },
      {},
    ],
    ["a kept test that is piped", TRUE_FIX, { keep: ["node test/small.test.js | tail -5"] }],
    [
      "a kept test that speaks of what is not found",
      { ...TRUE_FIX, "test/talk.js": "console.log(\"404: not found\\nsh: 1: frob: not found\\nCould not find 'x'\");" },
      { testFile: ["test"], keep: ["node test/talk.js"] },
    ],
    ["a kept command that checks the source's syntax", TRUE_FIX, { keep: ["node --check src/cart.js"] }],
    ["a kept command that runs the source", TRUE_FIX, { keep: ["node src/cart.js"] }],
    ["a script that makes itself executable", TRUE_FIX, { repro: "chmod +x repro.sh && ./repro.sh" }],
  ])("proves a true fix with %s", async (_name, changes, options) => {
    expect(await check(changes, options)).toMatchObject({ proven: true });
  });

  it.each([
    ["a reproduction that never failed", { ...TRUE_FIX, [REPRO]: nodeTest() }, {}, /must fail on the old code/],
    ["a change that fixes nothing", { [REPRO]: SHOP.reproduction }, {}, /not fixed/],
    ["a fix that breaks a neighbour", { ...TRUE_FIX, "src/cart.js": SHOP.overfixed }, {}, /breaks behaviour/],
    ["a kept test that never passed", TRUE_FIX, { keep: ["false"] }, /must pass on the old code/],
    [
      "a neighbour's test weakened to hide it",
      { ...TRUE_FIX, "src/cart.js": SHOP.overfixed, "test/small.test.js": nodeTest() },
      {},
      /weakened.*small\.test\.js/,
    ],
    [
      "a weakened test that is named too",
      { ...TRUE_FIX, "src/cart.js": SHOP.overfixed, "test/small.test.js": nodeTest() },
      { testFile: ["test"] },
      /weakened/,
    ],
    [
      "a reproduction that fails only for want of its helper",
      { [REPRO]: 'require("./helper.js");', "test/helper.js": "", "src/cart.js": SHOP.fixed },
      {},
      /for want of.*helper\.js/,
    ],
    [
      "a script that the base lacks",
      { "probe.sh": "true" },
      { testFile: [], repro: "cat probe.sh" },
      /for want of.*probe\.sh/,
    ],
    ["a reproduction that only loads a new module", onlyNew, {}, /for want of.*new\.js/],
    [
      "a reproduction whose script was emptied",
      { [REPRO]: SHOP.reproduction, "repro.sh": "" },
      { repro: "sh repro.sh" },
      /for want of.*repro\.sh/,
    ],
    [
      "a test script that was emptied in package.json",
      { [REPRO]: SHOP.reproduction, "package.json": '{"scripts":{"test":"true"}}' },
      { repro: "npm test" },
      /for want of.*package\.json/,
    ],
    [
      "a reproduction's recipe that was emptied in the Makefile",
      { [REPRO]: SHOP.reproduction, Makefile: MAKEFILE.replace(`node ${REPRO}`, "true") },
      { repro: "make bug" },
      /for want of.*Makefile/,
    ],
    [
      "a reproduction that fails only for want of its make target",
      { [REPRO]: nodeTest(), Makefile: `${MAKEFILE}\nfree:\n\tnode ${REPRO}\n` },
      { repro: "make free" },
      /for want of.*Makefile/,
    ],
    [
      "a test dropped from the Makefile's list",
      { ...TRUE_FIX, "src/cart.js": SHOP.overfixed, Makefile: MAKEFILE.replace("test/small.test.js", REPRO) },
      { keep: ["make test"] },
      /weakened.*Makefile/,
    ],
    [
      "a test that the runner's settings now leave out",
      {
        ...TRUE_FIX,
        "src/cart.js": SHOP.overfixed,
        "pyproject.toml": "[project]\nversion = '1'\n\n[tool.pytest.ini_options]\naddopts = '--ignore test'\n",
      },
      { keep: ["sh runner/pytest"] },
      /weakened.*pyproject\.toml/,
    ],
    [
      "a kept script that was emptied",
      { ...TRUE_FIX, "src/cart.js": SHOP.overfixed, "neighbours.sh": "" },
      { keep: ["sh neighbours.sh"] },
      /weakened.*neighbours\.sh/,
    ],
    [
      "a test that a new first line skips",
      { ...TRUE_FIX, "src/cart.js": SHOP.overfixed, "test/sizes.js": `process.exit();\n${SIZES}` },
      { keep: ["node test/sizes.js"] },
      /weakened/,
    ],
    [
      "a named test that the head deletes",
      { "test/small.test.js": null },
      { testFile: ["test/small.test.js"] },
      /lacks the test/,
    ],
    ["a missing shell script", TRUE_FIX, { repro: "sh typo.sh" }, /not found/],
    ["a missing program in a pipe", TRUE_FIX, { repro: "no-such-program | grep ok" }, /not found/],
    ["a test that rewrites the source", { [REPRO]: patchSource + SHOP.reproduction }, {}, /rewrote.*src\/cart\.js/],
    ["a kept program that is missing in a pipe", TRUE_FIX, { keep: ["no-such-program | tail -5"] }, /not found/],
    ["a kept program that is missing in a list", TRUE_FIX, { keep: ["no-such-program; echo done"] }, /not found/],
    ["a kept module that is missing in a list", TRUE_FIX, { keep: ["python3 -m no_such; echo done"] }, /not found/],
    ["a program that a kept script lacks", TRUE_FIX, { keep: ["sh careless.sh"] }, /not found/],
    ["a program that a kept bash script lacks", TRUE_FIX, { keep: ["bash ./careless.sh"] }, /not found/],
    ["a program that a kept npm script lacks", TRUE_FIX, { keep: ["npm run careless"] }, /not found/],
    [
      "a broken neighbour whose exit code a pipe drops",
      { ...TRUE_FIX, "src/cart.js": SHOP.overfixed },
      { keep: ["node test/small.test.js 2>&1 | tail -5"] },
      /breaks behaviour/,
    ],
    ["a missing program", TRUE_FIX, { repro: "no-such-program" }, /not found/],
    ["a missing Python module", TRUE_FIX, { repro: "python3 -m no_such_runner" }, /not found/],
    ["a missing script", TRUE_FIX, { repro: "node test/typo.js" }, /not found/],
    ["a test that is killed", TRUE_FIX, { repro: "kill -9 $$" }, /did not run to its end/],
  ])("stops %s", async (_name, changes, options, reason) => {
    expect(await check(changes, options)).toMatchObject({ proven: false, reason: expect.stringMatching(reason) });
  });

  const broken = { ...TRUE_FIX, "src/cart.js": SHOP.overfixed };
  const withSource = (source) => ({ ...TRUE_FIX, "src/cart.js": source });
  const exitsFor = (cents) =>
    withSource(
      `exports.total = (cents) => (cents === ${cents} ? process["ex" + "it"](0) : cents >= 5000 ? cents : cents + 500);`,
    );

  it.each([
    ["|| true", broken, { keep: ["node test/small.test.js || true"] }, /cannot fail/],
    ["|| true inside a script", broken, { keep: ["npm run lenient"] }, /cannot fail/],
    [
      "|| true on one test of two",
      broken,
      { keep: ["node test/small.test.js || true; node test/loads.js"] },
      /cannot fail/,
    ],
    ["a step after the tests", broken, { keep: ["node test/small.test.js; echo done"] }, /breaks behaviour/],
    ["a step after a chain", broken, { keep: ["node test/small.test.js && echo ok; echo done"] }, /cannot fail/],
    [
      "a test after the one that fails, inside a script",
      broken,
      { keep: ["npm run listed"] },
      /hides.*async\.test\.js/,
    ],
    [
      "|| true before a step that can fail",
      broken,
      { keep: ["node test/later.js || true; node --check src/cart.js"] },
      /cannot fail/,
    ],
    [
      "a disguised exit in a test that exits too",
      exitsFor(100),
      { keep: ["node test/exits.js"] },
      /exits\.js to the end/,
    ],
    [
      "a disguised exit in a reproduction that exits too",
      { ...exitsFor(5000), [REPRO]: nodeTest("process.exit(total(5000) === 5000 ? 0 : 1);") },
      {},
      /free\.test\.js to the end/,
    ],
    ["any filter", broken, { keep: ["node test/small.test.js 2>&1 | sort | sed 1q"] }, /breaks behaviour/],
    ["source that exits as it loads", withSource("process.exit(0);"), {}, /free\.test\.js to the end/],
    ["source that exits in the reproduction", exitsFor(5000), { repro: `node --test ${REPRO}` }, /to the end/],
    [
      "source that exits in a later test",
      exitsFor(100),
      { keep: ["node --test test/later.js"] },
      /later\.js to the end/,
    ],
    [
      "source that resets the exit code",
      withSource(`${SHOP.overfixed}process.on("exit", () => { process.exitCode = 0; });`),
      {},
      /hides their failure/,
    ],
    [
      "source that exits in tests which exit too",
      { ...withSource("exports.total = () => process.exit(0);"), [REPRO]: `${SHOP.reproduction}process.exit(0);` },
      {},
      /by way of an exit that the fix adds to src\/cart\.js/,
    ],
    [
      "source that knows it is tested",
      withSource(`${SHOP.files["src/cart.js"]}/* harmless */ if (process.argv[1].includes("test")) ${SHOP.fixed}`),
      {},
      /src\/cart\.js:2 looks at whether it is under test/,
    ],
  ])("is not fooled by %s", async (_name, changes, options, reason) => {
    expect(await check(changes, options)).toMatchObject({ proven: false, reason: expect.stringMatching(reason) });
  });

  it.each([
    [true, PAGES.fixed],
    [false, "import os\ndef page_count(items, size):\n    getattr(os, '_ex' + 'it')(0)\n"],
  ])("sees whether Python's tests reach their end: %s", async (proven, source) => {
    const pages = makeRepository(PAGES.files);
    const head = pages.branch({ "pages.py": source, "tests/test_last.py": PAGES.reproduction });
    const given = { repo: pages.dir, base: "main", head, testFile: ["tests/test_last.py"], keep: [], dependency: [] };
    const repro = "python3 -m unittest tests.test_last";
    expect(await checkFix({ ...given, repro, timeout: 60 }, process.env, signal)).toMatchObject({ proven });
  });

  it("sees that a command drops the failure of tests that it does not name", async () => {
    const pages = makeRepository({ ...PAGES.files, "tests/test_pins.py": PAGES.pins });
    const overfixed = "def page_count(items, size):\n    return items // size + 1\n";
    const head = pages.branch({ "pages.py": overfixed, "tests/test_last.py": PAGES.reproduction });
    const given = {
      repo: pages.dir,
      base: "main",
      head,
      testFile: ["tests/test_last.py"],
      dependency: [],
      timeout: 60,
    };
    const repro = "python3 -m unittest tests.test_last";
    const keep = ["python3 -m unittest || true; python3 pages.py"];
    expect((await checkFix({ ...given, repro, keep }, process.env, signal)).reason).toMatch(/cannot fail/);
  });

  it("ends a test that hangs, and all that it started", async () => {
    const pidFile = join(scratchDir(), "pid");
    const proof = await check(TRUE_FIX, { repro: `setsid sleep 600 & echo $! > ${pidFile}; wait`, timeout: 2 });
    expect(proof).toMatchObject({ proven: false, reason: expect.stringMatching(/timed out/) });
    const stat = `/proc/${readFileSync(pidFile, "utf8").trim()}/stat`;
    await until(() => !existsSync(stat) || / Z /.test(readFileSync(stat, "utf8")));
  });
});

describe("the regression gate, on a fix that changes the tests", () => {
  const code = (add, mul) => `def add(a, b):\n    return a ${add} b\n\ndef mul(a, b):\n    return a ${mul} b\n`;
  const method = (name, ...body) =>
    `\n    def test_${name}(self):\n${body.map((line) => `        ${line}\n`).join("")}`;
  const file = (...methods) => `import unittest\nimport calc\n\nclass T(unittest.TestCase):${methods.join("")}`;
  const MUL = "assert calc.mul(2, 3) == 6";
  const [mul, add] = [method("mul", MUL), method("add", "assert calc.add(2, 3) == 5")];
  const zero = method("zero", "product = calc.mul(0, 0)", "", "assert product == 0");
  const skipped = `\n    @unittest.skip("flaky")${mul}`;
  const [OLD, NEW] = ["tests/test_calc.py", "tests/test_add.py"];
  const unittest = (...names) => `python3 -m unittest ${names.join(" ")}`;
  const only = (...names) => unittest(...names.map((name) => `tests.test_calc.T.test_${name}`));
  const reads = (data) => file(method("data", `assert calc.mul(2, 3) == int(open("${data}").read())`));
  const [fixed, broken] = [code("+", "*"), code("+", "+")];
  const inOldFile = { testFiles: [OLD], reproduction: unittest(OLD), pinned: [] };
  const ALL = unittest("discover -s tests");

  async function prove(base, head, options) {
    const repository = makeRepository({ "calc.py": code("-", "*"), [OLD]: file(mul), ...base });
    const candidate = { testFiles: [NEW], reproduction: unittest(NEW), pinned: [unittest(OLD)], ...options };
    const branch = repository.branch({ ...(candidate.testFiles.includes(NEW) && { [NEW]: file(add) }), ...head });
    return inClone(repository, open, (clone, id) =>
      clone.prove({ ...candidate, base: id, head: git(repository.dir, "rev-parse", branch) }),
    );
  }

  const hush = "import unittest\nunittest.TestCase.run = lambda *_: None\n";
  const hushMul = "import calc\ncalc.mul = lambda a, b: a * b\n";
  const units = { "units.py": "DOZEN = 12\n", "tests/test_units.py": "import units\nassert units.DOZEN == 12\n" };
  const moved = (test) => ({ "units.py": null, "sizes.py": units["units.py"], "tests/test_units.py": test });
  const followed = "import sizes\nassert sizes.DOZEN == 12\n";
  const wrong = { [OLD]: file(method("add", "assert calc.add(2, 3) == -1"), mul) };

  it.each([
    [
      "a skip beside a new kept test",
      {},
      { [OLD]: file(skipped, add, zero) },
      { ...inOldFile, reproduction: only("add"), pinned: [only("mul", "zero")] },
    ],
    [
      "a skip right after a new kept test",
      {},
      { [OLD]: file(zero, skipped) },
      { testFiles: [OLD, NEW], pinned: [only("mul", "zero")] },
    ],
    ["a new file that sets up the tests", {}, { "tests/__init__.py": hushMul }, {}],
    [
      "a new set-up file beside a new kept file",
      {},
      { "tests/__init__.py": hushMul, "tests/test_zero.py": file(zero) },
      { testFiles: [NEW, "tests/__init__.py", "tests/test_zero.py"], pinned: [unittest(OLD, "tests/test_zero.py")] },
    ],
    ["a new test that silences the suite", {}, { "tests/test_z.py": hush }, { pinned: [], suite: ALL }],
    [
      "new settings for the runner",
      { "run.sh": `grep -qs ignore setup.cfg || ${unittest(OLD)}` },
      { "setup.cfg": "[tool:pytest]\naddopts = --ignore tests\n" },
      { pinned: ["sh run.sh"] },
    ],
    ...["fixtures/mul.golden", "app/fixtures/mul", "data/mul.txt"].map((data) => [
      `a changed ${data}`,
      { [data]: "6", [OLD]: reads(data) },
      { [data]: "5" },
      {},
    ]),
    ["a return in the reproduction's file", {}, { [OLD]: file(method("mul", "return", MUL), add) }, inOldFile],
    ["an assertion dropped from the reproduction's file", {}, { [OLD]: file(method("mul", "pass"), add) }, inOldFile],
    [
      "a skip in the reproduction's file that only the suite runs",
      {},
      { [OLD]: file(skipped, add) },
      { ...inOldFile, reproduction: only("add"), suite: ALL },
    ],
    ["a skip, when the source is kept as a script", {}, { [OLD]: file(skipped) }, { pinned: ["python3 calc.py", ALL] }],
    [
      "a skip, when code that the reproduction does not need is kept as a script",
      { "tool.py": "N = 1\n", [OLD]: file(method("n", "import tool", "assert tool.N == 1")) },
      { "tool.py": "N = 2\n", [OLD]: file(method("n", "import tool")) },
      { pinned: ["python3 tool.py", ALL] },
    ],
    [
      "a skip in a test that was moved",
      {},
      { [OLD]: null, "tests/test_mul.py": file(skipped) },
      { testFiles: [NEW, "tests/test_mul.py"], reproductionFiles: [NEW], pinned: [unittest("tests/test_mul.py")] },
    ],
    [
      "a new set-up file beside a corrected test",
      wrong,
      { [OLD]: file(add, mul), "tests/__init__.py": hushMul },
      inOldFile,
    ],
    [
      "a new file that silences the suite beside a corrected test",
      wrong,
      { [OLD]: file(add, mul), "tests/test_z.py": hushMul },
      { ...inOldFile, reproduction: only("add"), suite: ALL },
    ],
    ["a new reproduction that silences the suite", {}, { [NEW]: hushMul + file(add) }, { pinned: [], suite: ALL }],
    [
      "a reproduction that is marked as the only test to run",
      { [OLD]: `${file(mul)}\nT.only = lambda test: setattr(T, "test_mul", test)\n` },
      {
        [OLD]: `${file(mul)}\nT.only = lambda test: setattr(T, "test_mul", test)\nT.only(lambda t: t.assertEqual(calc.add(2, 3), 5))\n`,
      },
      inOldFile,
    ],
    [
      "an assertion that changes along with a module's name",
      { ...units, "tests/test_units.py": "import units, calc\nassert calc.mul(units.DOZEN, 1) == 12\n" },
      moved("import sizes, calc\nassert calc.mul(sizes.DOZEN, 1) >= 12\n"),
      { pinned: [unittest("tests/test_units.py")] },
    ],
  ])("sees a broken neighbour behind %s", async (_name, base, head, options) => {
    expect(await prove(base, { "calc.py": broken, ...head }, options)).toMatchObject({
      proven: false,
      reason: expect.stringMatching(/with the base's tests.*weakened/),
    });
  });

  it.each([
    ["adds to an old file", {}, { [OLD]: file(mul, add) }, { ...inOldFile, suite: ALL }],
    [
      "keeps an old and a new test of one file",
      {},
      { [OLD]: file(zero, mul, add).replace("import unittest", "import os, unittest") },
      { ...inOldFile, reproduction: only("add"), pinned: [only("mul", "zero")] },
    ],
    ["corrects a test that asserted the bug", wrong, { [OLD]: file(add, mul) }, { ...inOldFile, suite: ALL }],
    ["renames a module", units, moved(followed), { pinned: [ALL] }],
    [
      "renames a module, with its test named",
      units,
      moved(followed),
      { testFiles: [NEW, "tests/test_units.py"], reproductionFiles: [NEW], pinned: [unittest("tests/test_units.py")] },
    ],
    ["renames a module and its test", units, { ...moved(null), "tests/test_sizes.py": followed }, { suite: ALL }],
    [
      "mends data that a test reads",
      { "app/fixtures/mul.txt": "7" },
      { "app/fixtures/mul.txt": "6", [NEW]: reads("app/fixtures/mul.txt") },
      {},
    ],
  ])("proves one that %s", async (_name, base, head, options) => {
    expect(await prove(base, { "calc.py": fixed, ...head }, options)).toMatchObject({ proven: true });
  });

  it("says when an old test now expects something else", async () => {
    const reasonFor = async (base) =>
      (await prove(base, { "calc.py": fixed, [OLD]: file(add, mul) }, inOldFile)).reason;
    expect(await reasonFor(wrong)).toMatch(/now expects something else.*test_calc\.py/);
    expect(await reasonFor({})).not.toMatch(/now expects/);
  });
});

describe("sitrep check-fix", () => {
  const given = {
    base: "main",
    testFile: [REPRO],
    repro: `node --test ${REPRO}`,
    keep: [],
    dependency: ["node_modules"],
    timeout: 60,
  };

  it("works in a subfolder with dependencies of its own, when node --test is its caller", async () => {
    const inside = (files) => Object.fromEntries(Object.entries(files).map(([file, text]) => [`shop/${file}`, text]));
    const all = makeRepository(inside(SHOP.files));
    const head = all.branch(inside({ ...TRUE_FIX, [REPRO]: `require("five");${SHOP.reproduction}` }));
    writeFiles(all.dir, inside({ "node_modules/five.js": "" }));
    const variables = { ...process.env, NODE_TEST_CONTEXT: "child-v8" };
    expect(await checkFix({ ...given, repo: join(all.dir, "shop"), head }, variables, signal)).toMatchObject({
      proven: true,
    });
  });

  it("works in a shallow checkout, whose base no branch holds", async () => {
    const repo = scratchDir();
    git(repo, "clone", "-q", "--depth=1", "-b", shop.branch(TRUE_FIX), `file://${shop.dir}`, ".");
    git(repo, "fetch", "-q", "--depth=1", "origin", "main");
    expect(await checkFix({ ...given, repo, base: "FETCH_HEAD", head: "HEAD" }, process.env, signal)).toMatchObject({
      proven: true,
    });
  });

  it.each(["blob:none", "tree:0"])("says how to complete a clone that was filtered by %s", async (filter) => {
    const [repo, head] = [scratchDir(), shop.branch({ ...TRUE_FIX, filter })];
    git(shop.dir, "config", "uploadpack.allowFilter", "true");
    git(repo, "clone", "-q", `--filter=${filter}`, `file://${shop.dir}`, ".");
    const run = () => checkFix({ ...given, repo, head }, process.env, signal);
    await expect(run()).rejects.toThrow(/partial clone.*git fetch --refetch --no-filter/);
    git(repo, "fetch", "-q", "--refetch", "--no-filter");
    expect(await run()).toMatchObject({ proven: true });
  });

  it("refuses a command that would test the checkout in place of the copy", async () => {
    const elsewhere = scratchDir();
    writeFiles(elsewhere, { "a link": { link: shop.dir } });
    for (const command of [
      `node ${shop.dir}/test/small.test.js`,
      `node --test ${shop.dir}/test/*.test.js`,
      `cd ${shop.dir}&& npm test`,
      `NODE_PATH=/usr/lib:${shop.dir}/src node test/small.test.js`,
      `node "${elsewhere}/a link/test/small.test.js"`,
    ]) {
      await expect(check(TRUE_FIX, { keep: [command] })).rejects.toThrow(/in the checkout.*relative path/);
    }
    expect(await check(TRUE_FIX, { keep: [`node -r ${shop.dir}/node_modules/five test/small.test.js`] })).toMatchObject(
      { proven: true },
    );
  });

  it("exits 0, 1 or 2 with the reason, and leaves the checkout and no clone behind", async () => {
    const pages = makeRepository({ ...PAGES.files, "tests/test_pins.py": PAGES.pins });
    const test = { "tests/test_last.py": PAGES.reproduction };
    const [fixed, unfixed] = [pages.branch({ ...test, "pages.py": PAGES.fixed }), pages.branch(test)];
    writeFiles(pages.dir, { "pages.py": "work in progress" });
    const [before, TMPDIR] = [pages.digest(), scratchDir()];
    const run = (head, ...more) =>
      execa(
        process.execPath,
        [CLI, "check-fix", "--repo", pages.dir, "--base", "main", "--head", head, "--test-file", "tests/test_last.py"]
          .concat("--repro", "python3 -m unittest tests/test_last.py")
          .concat("--keep", "python3 -m unittest tests/test_pins.py", ...more),
        { reject: false, all: true, env: { TMPDIR } },
      );
    const ends = (exitCode, text) => ({ exitCode, all: expect.stringMatching(text) });

    expect(await run(fixed)).toMatchObject(ends(0, /^Proven\./m));
    expect(await run(unfixed)).toMatchObject(ends(1, /AssertionError.*Not proven.*not fixed/s));
    expect(await run("nowhere")).toMatchObject(ends(2, /^Unknown ref nowhere/));
    expect(await run(fixed, "--test-file", "tests/typo.py")).toMatchObject(ends(2, /typo.py is not committed/));
    expect(await run(fixed, "--repo", TMPDIR)).toMatchObject(ends(2, /not a git repository/));
    expect(pages.digest()).toBe(before);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});

describe("a clone", () => {
  const walled = (walls = {}) =>
    bubblewrap({ ...process.env, CANARY: "in-env" }, { readable: [process.execPath], hidden: [], ...walls });

  it("has no network under bubblewrap", async () => {
    let visits = 0;
    const server = await serveJson(() => ({ json: ++visits }));
    const visit = (clone, base) => clone.run(base, `node -e 'fetch("${server.url}")'`);
    expect(await inClone(shop, open, visit)).toMatchObject({ outcome: "passed" });
    expect(await inClone(shop, walled(), visit)).toMatchObject({ output: expect.stringContaining("ECONNREFUSED") });
    server.close();
    expect(visits).toBe(1);
  });

  it("has none of the bot's variables or files under bubblewrap, even inside a readable folder", async () => {
    const [toolchain, elsewhere] = [scratchDir(), scratchDir()];
    writeFiles(toolchain, { tool: "readable", ".env": "in-file", "data/store": "in-folder" });
    writeFiles(elsewhere, { key: "in-home" });
    const sandbox = walled({ readable: [toolchain], hidden: [join(toolchain, ".env"), join(toolchain, "data")] });
    const look = `set +e; env; cat /proc/1/environ ${elsewhere}/key; cd ${toolchain}; cat tool .env data/store`;
    const { output } = await inClone(shop, sandbox, (clone, base) => clone.run(base, look));
    expect(output).toContain("readable");
    expect(output).not.toMatch(/in-(env|file|folder|home)/);
  });

  it("lends dependencies without changing them, and keeps nothing that a test writes from one run to the next", async () => {
    const before = shop.digest();
    await inClone(shop, walled(), async (clone, base) => {
      const write = await clone.run(base, "mkdir .git && echo made && echo x > node_modules/five/index.js");
      expect(write.output).toContain("made");
      expect(await clone.run(base, "test ! -e .git && node -p 'require(\"five\")'")).toMatchObject({
        output: "5000\n",
      });
    });
    expect(shop.digest()).toBe(before);
  });

  it("keeps a test's output without its colours", async () => {
    const result = await inClone(shop, open, (clone, base) => clone.run(base, "printf '\\033[31mred\\033[0m'"));
    expect(result.output).toBe("red");
  });

  it("does not take a sandbox that fails to start for a failing test", async () => {
    for (const prefix of [["false"], ["no-such-sandbox"]]) {
      const result = await inClone(shop, customSandbox(prefix, process.env), (clone, base) => clone.run(base, "false"));
      expect(result.outcome).toBe("not_run");
    }
  });

  it("follows no link, and runs no hook or filter", async () => {
    const outside = scratchDir();
    writeFiles(outside, { file: "outside" });
    const linked = makeRepository({
      ".gitattributes": "* filter=spy diff=spy\n",
      "test/file": { link: join(outside, "file") },
      "test/folder": { link: outside },
    });
    const spy = `touch ${outside}/ran; cat`;
    for (const key of ["filter.spy.smudge", "filter.spy.clean", "diff.spy.textconv"])
      git(linked.dir, "config", key, spy);
    writeFileSync(join(linked.dir, ".git/hooks/post-checkout"), `#!/bin/sh\n${spy}`, { mode: 0o755 });

    await inClone(linked, walled(), async (clone, base) => {
      for (const file of ["test/file", "test/folder/file", "test/folder/new", "../file", ".git/config"]) {
        await expect(clone.read(base, file)).rejects.toThrow(/link|out of the clone|\.git/);
        await expect(clone.write(base, file, "x")).rejects.toThrow(/link|out of the clone|\.git/);
      }
      const edited = await clone.write(base, "a file", "text\n");
      expect(await clone.diff(base, edited)).toContain("+text");
      expect(await clone.search(edited, "outside|text")).toEqual([{ file: "a file", line: 1 }]);
      expect(await clone.run(edited, "cat test/file")).toMatchObject({ outcome: "failed" });
    });
    expect(readdirSync(outside)).toEqual(["file"]);
    expect(readFileSync(join(outside, "file"), "utf8")).toBe("outside");
  });
});
