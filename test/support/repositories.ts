import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { scratchDir } from "./basics.ts";

const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"];

export const git = (dir, ...args) => execaSync("git", [...IDENTITY, ...args], { cwd: dir }).stdout;

/** A file's value is its text, `{link}` for a symbolic link, or null to delete it. */
export function writeFiles(dir, files) {
  for (const [file, content] of Object.entries(files)) {
    const path = join(dir, file);
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path);
    else if (typeof content === "object") symlinkSync(content.link, path);
    else writeFileSync(path, content);
  }
}

/** A checkout on `main`, with a bare `origin`. */
export function makeRepository(files) {
  const dir = scratchDir();
  const origin = scratchDir();
  let serial = 0;
  const commit = (changes) => {
    writeFiles(dir, changes);
    git(dir, "add", "-A");
    git(dir, "commit", "-qm", "Change");
  };
  git(origin, "init", "-q", "--bare");
  git(dir, "init", "-qb", "main");
  git(dir, "remote", "add", "origin", origin);
  commit(files);
  return {
    dir,
    origin,
    branch(changes) {
      const name = `branch-${++serial}`;
      git(dir, "checkout", "-qb", name);
      commit(changes);
      git(dir, "checkout", "-q", "main");
      return name;
    },
    /** Differs if any file, `.git` included, was added, removed or changed. */
    digest() {
      const hash = createHash("sha256");
      for (const name of readdirSync(dir, { recursive: true }).sort()) {
        hash.update(name);
        if (lstatSync(join(dir, name)).isFile()) hash.update(readFileSync(join(dir, name)));
      }
      return hash.digest("hex");
    },
  };
}

export const nodeTest = (...lines) =>
  `const assert = require("node:assert");\nconst { total } = require("../src/cart.js");\n${lines.join("\n")}\n`;

const cart = (condition) => `exports.total = (cents) => (${condition} ? cents : cents + 500);\n`;

/** Shipping should be free from 5000 cents, and is charged at exactly 5000. */
export const SHOP = {
  files: {
    "README.md": "Shipping is free on orders of 5000 cents or more.\n",
    "src/cart.js": cart("cents > 5000"),
    "src/receipt.js": 'const { total } = require("./cart.js");\nexports.receipt = (cents) => "Due: " + total(cents);\n',
    "test/small.test.js": nodeTest("assert.equal(total(100), 600);"),
  },
  reproduction: nodeTest("assert.equal(total(5000), 5000);"),
  pins: nodeTest(
    "assert.equal(total(4999), 5499);",
    'assert.equal(require("../src/receipt.js").receipt(6000), "Due: 6000");',
  ),
  fixed: cart("cents >= 5000"),
  overfixed: cart("cents >= 0"),
};

const pythonTest = (assertion) =>
  `import unittest\nfrom pages import page_count\n\nclass Pages(unittest.TestCase):\n    def test_it(self):\n        ${assertion}\n`;

/** The last, partial page is not counted. */
export const PAGES = {
  files: { "pages.py": "def page_count(items, size):\n    return items // size\n", "tests/__init__.py": "" },
  reproduction: pythonTest("self.assertEqual(page_count(11, 10), 2)"),
  pins: pythonTest("self.assertEqual([page_count(0, 10), page_count(20, 10)], [0, 2])"),
  fixed: "def page_count(items, size):\n    return -(-items // size)\n",
};
