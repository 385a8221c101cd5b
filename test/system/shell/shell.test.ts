// Real programs, on folders and loopback servers that these tests make.
import { linkSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { loadSettings } from "../../../src/config/load.ts";
import { createClassifier } from "../../../src/shell/classify.ts";
import { approvedRunner, createShell } from "../../../src/shell/shell.ts";

const BOT_TOKEN = "xoxb-made-up-for-this-test";
const root = mkdtempSync(join(tmpdir(), "sitrep-shell-"));
const at = (path) => join(root, path);

function write(path, text) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), text, { mode: 0o755 });
}

function settingsWith(commands, rest = {}) {
  write("bot/sitrep.yml", JSON.stringify({ commands: { paths: ["../logs"], ...commands }, ...rest }));
  const variables = { PATH: `${at("bin")}:${process.env.PATH}`, SITREP_DATA_DIR: "data", UNRELATED: "x", RW: "writer" };
  return loadSettings({ cwd: at("bot"), variables });
}

const run = (command, commands = {}, signal = undefined) =>
  createShell(settingsWith(commands)).runSafe(command, signal);
const resultOf = async (command, commands = {}) => {
  const outcome = await run(command, commands);
  expect(outcome, command).toMatchObject({ ok: true });
  return outcome.result;
};
const slackErrorOf = async (command, commands = {}) => {
  const outcome = await run(command, commands);
  expect(outcome, command).toMatchObject({ ok: false });
  return outcome.reason;
};
const isRunning = (pid) => {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
};

beforeAll(() => {
  write("logs/app.log", "INFO up\nERROR b\nERROR a\n");
  write("logs/conf/.env", "X=1\n");
  write("logs-private/notes", "outside\n");
  write("outside/inner/notes", "outside\n");
  write("outside/notes", "outside\n");
  write("bot/.env", `SLACK_BOT_TOKEN=${BOT_TOKEN}\n`);
  write("bot/data/store", "incidents\n");
  write("bot/admin.yml", "write credentials\n");
  write("bin/showenv", "#!/bin/sh\nenv\n");
  symlinkSync(at("outside/notes"), at("logs/file-link"));
  symlinkSync(at("outside/inner"), at("logs/folder-link"));
  symlinkSync(at("logs/app.log"), at("logs/current"));
  symlinkSync(at("logs/conf/.env"), at("logs/settings"));
  symlinkSync(at("outside/notes"), at("logs/rotated.gz"));
  mkdirSync(at("hard"));
  linkSync(at("bot/.env"), at("hard/copy"));
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

describe("a safe command", () => {
  it("runs as a pipeline, from the first listed folder", async () => {
    expect(await resultOf("grep ERROR current | sort | cut -d' ' -f2")).toMatchObject({
      exitCode: 0,
      output: "a\nb\n",
    });
    expect((await resultOf("wc -l < app.log")).output.trim()).toBe("3");
    expect(await resultOf("grep -q FATAL app.log")).toMatchObject({ exitCode: 1 });
    expect(await resultOf("ls missing 2>/dev/null")).toMatchObject({ output: "" });
    expect((await resultOf("echo '$(id); *'")).output).toBe("$(id); *\n");
  });

  it("gets the arguments that sh would give it", async () => {
    const classify = createClassifier();
    const piece = fc.constantFrom(
      "a",
      "b c",
      " ",
      "\\ ",
      "\\\\",
      "\\'",
      '\\"',
      "'a\\'",
      "''",
      '"\\a\\$"',
      '"\'"',
      "#",
      "\\\n",
      "{}",
      "=",
      "é",
      '"a\\\nb"',
    );
    const lines = fc
      .sample(fc.array(piece, { minLength: 1, maxLength: 6 }), { seed: 4, numRuns: 200 })
      .map((pieces) => `printf '<%s>' x ${pieces.join("")}`);
    const runnable = lines
      .map((line) => ({ line, ...classify(line).findings }))
      .filter(({ obstacles }) => obstacles?.length === 0);
    expect(runnable.length).toBeGreaterThan(100);
    const { stdout } = await execa("sh", ["-c", runnable.map(({ line }) => `${line}\n\necho`).join("\n")]);
    const expected = runnable.map(({ stages }) =>
      stages[0].argv
        .slice(2)
        .map((arg) => `<${arg}>`)
        .join(""),
    );
    expect(stdout.split("\n")).toEqual(expected);
  });

  it("has no exit code if a program that feeds another fails", async () => {
    expect(await resultOf("cat missing | wc -l")).toMatchObject({
      exitCode: null,
      output: expect.stringContaining("[cat failed"),
    });
    expect(await resultOf("grep FATAL app.log | wc -l")).toMatchObject({ exitCode: 0 });
    expect(await resultOf("seq 1 999999999 | cat | head -1")).toMatchObject({ exitCode: 0, output: "1\n" });
  });

  it("is not run if it is risky, needs a shell or is not installed", async () => {
    expect(await slackErrorOf("sed -i d app.log")).toMatch(/needs approval/);
    expect(readFileSync(at("logs/app.log"), "utf8")).toContain("INFO up");
    for (const command of [
      "ls; ls",
      "ls && ls",
      "ls 2>&1 >/dev/null",
      "cat *.log",
      "echo $HOME",
      "echo $(ls)",
      "sh -c ls",
      "ls | xargs wc",
      "find . -exec wc {} +",
    ]) {
      expect(await slackErrorOf(command)).toMatch(/a person must run it/);
    }
    expect(await slackErrorOf("absent-tool | wc", { safe: [{ command: "absent-tool" }] })).toMatch(
      /absent-tool is not installed/,
    );
  });

  it("stops at the time limit, at the output cap and when it is cancelled", async () => {
    expect(await resultOf("sleep 600 | cat", { timeoutSeconds: 0.2 })).toMatchObject({
      timedOut: true,
      exitCode: null,
    });
    const capped = await resultOf("seq 1 999999999", { maxOutputBytes: 9 });
    expect(capped).toMatchObject({ exitCode: null, output: "1\n2\n3\n4\n[stopped after 9 bytes of output]" });
    await expect(run("sleep 600", {}, AbortSignal.timeout(200))).rejects.toThrow(/timeout/);
  });
});

describe("the list of paths", () => {
  it.each([
    "cat ../outside/notes",
    "cat ../logs-private/notes",
    "cat file-link",
    "zcat -f rotated",
    "cat folder-link/../notes",
    "ls folder-link/",
    "cat < file-link",
    "timeout 5 head -n1 -- file-link",
    "grep -ffile-link app.log",
    "grep -e x file-link",
    "sed -n p file-link",
    "awk 1 file-link",
    "jq -R --arg a b . file-link",
    "find ../outside",
    "test -e ../outside/notes",
    "git -C ../outside status",
    "tar tf ../outside/notes",
  ])("keeps out: %s", async (command) => {
    expect(await slackErrorOf(command)).toMatch(/not within commands.paths/);
  });

  it("is empty by default", async () => {
    expect(await slackErrorOf(`cat ${at("logs/app.log")}`, { paths: [] })).toMatch(/not within/);
    expect(await slackErrorOf("ls", { paths: [] })).toMatch(/not within/);
  });

  it("cannot be left through links inside a folder", async () => {
    for (const command of ["grep -R outside .", "find -L .", "ls -RL", "diff . conf"]) await slackErrorOf(command);
  });

  it("hides credentials behind a link or inside a folder", async () => {
    expect(await slackErrorOf("cat settings")).toMatch(/credentials/);
    expect(await slackErrorOf("grep -r X .")).toMatch(/\.env may hold credentials/);
  });

  it("never opens the bot's own files, even when they are listed", async () => {
    const wide = { paths: [".", ".."], writeEnv: { KUBECONFIG: at("bot/admin.yml") } };
    for (const command of [
      "cat data/store",
      "ls data",
      "wc -c .env",
      "cat ../hard/copy",
      "grep -r x .",
      "find .",
      "cat admin.yml",
    ]) {
      expect(await slackErrorOf(command, wide)).toMatch(/Sitrep's own files/);
    }
    expect(await slackErrorOf("grep -r x ../hard", wide)).toMatch(/copy may hold credentials/);
    expect((await resultOf("grep -r outside ../outside/inner", wide)).exitCode).toBe(0);
  });

  it("does not let git climb to a repository around a listed folder", async () => {
    write("repo/docs/a", "a\n");
    await execa("git", ["init", "-q", at("repo")]);
    expect((await resultOf("git status", { paths: ["../repo"] })).exitCode).toBe(0);
    expect((await resultOf("git status", { paths: ["../repo/docs"] })).output).toMatch(/not a git repository/);
  });
});

describe("the list of hosts", () => {
  const servers = [];
  const serve = async (handler) => {
    const server = createServer(handler);
    servers.push(server);
    await new Promise((done) => server.listen(0, "127.0.0.1", done));
    return `127.0.0.1:${server.address().port}`;
  };
  afterAll(() => Promise.all(servers.map((server) => new Promise((done) => server.close(done)))));

  it("lets a command reach a listed server, and no other", async () => {
    let orphans = 0;
    const other = await serve((_, response) => response.end(String(++orphans)));
    const listed = await serve((request, response) =>
      request.url === "/moved" ? response.writeHead(302, { location: `http://${other}/` }).end() : response.end("up"),
    );
    const hosts = { hosts: [listed] };

    expect((await resultOf(`curl -s http://${listed}/health?full=1`, hosts)).output).toBe("up");
    expect((await resultOf(`curl -si ${listed}/moved`, hosts)).output).toContain("302");
    const port = other.split(":")[1];
    for (const command of [
      `curl ${other}`,
      `curl ${listed} --url ${other}`,
      `curl http://${listed}@${other}/`,
      `curl -L ${listed}/moved`,
      `curl -x ${other} ${listed}`,
      `wget -qO- ${listed}/moved`,
      `redis-cli -h 127.0.0.1 -p ${port} ping`,
      `psql -d postgres://reader@${other}/shop -c 'select 1'`,
      `psql -d 'host=127.0.0.1 port=${port}' -c 'select 1'`,
      `openssl s_client -connect ${other}`,
    ]) {
      expect(await slackErrorOf(command, hosts)).toMatch(/a person must run it/);
    }
    expect(orphans).toBe(0);
  });
});

describe("environments", () => {
  const commands = {
    safe: [{ command: "showenv" }],
    env: { BOTH: "yes" },
    readEnv: { ROLE: "reader" },
    writeEnv: { ROLE: "$RW" },
  };

  it("hold the side's own credentials, and nothing of the bot's", async () => {
    const read = (await resultOf("showenv", commands)).output;
    const written = (await approvedRunner(settingsWith(commands))("showenv")).output;
    expect(read.split("\n")).toEqual(expect.arrayContaining(["BOTH=yes", "ROLE=reader"]));
    expect(written.split("\n")).toEqual(expect.arrayContaining(["BOTH=yes", "ROLE=writer"]));
    expect(read + written).not.toMatch(/SLACK|xoxb|UNRELATED|SITREP_|^RW=/m);
  });

  it("ask PostgreSQL for a read-only session, unless the config says otherwise", async () => {
    expect((await resultOf("showenv", commands)).output).toContain("PGOPTIONS=-c default_transaction_read_only=on\n");
    expect((await resultOf("showenv", { ...commands, readEnv: { PGOPTIONS: " " } })).output).toMatch(/^PGOPTIONS= ?$/m);
  });

  it("are refused at start-up if they pass on a secret of the bot's, or name an unset variable", () => {
    expect(() => createShell(settingsWith({ env: { A: "Bearer $SLACK_BOT_TOKEN" } }))).toThrow(
      /commands.env.A: holds one of Sitrep's own/,
    );
    expect(() => approvedRunner(settingsWith({ writeEnv: { A: "$ABSENT" } }))).toThrow(
      /commands.writeEnv.A: .*ABSENT is not set/,
    );
  });
});

describe("an approved command", () => {
  const approve = (command, timeoutSeconds = 60) =>
    approvedRunner(settingsWith({}, { actions: { timeoutSeconds } }))(command);

  it("runs to its end however much it prints, and both ends are kept", async () => {
    const { exitCode, output } = await approve("seq 1 200000; exit 3");
    expect(exitCode).toBe(3);
    expect(output).toMatch(/^1\n2\n.*\n\[some output was not kept\]\n.*\n200000\n$/s);
    expect(output.length).toBeLessThan(70_000);
  });

  it("is ended at the time limit, with what it started", async () => {
    const { timedOut, output } = await approve("sleep 600 & echo $!; wait", 2);
    expect(timedOut).toBe(true);
    expect(output).toMatch(/^\d+\n$/);
    await vi.waitFor(() => expect(isRunning(Number(output))).toBe(false), 10_000);
  });

  it("is done when its shell exits, and leaves a daemon running", async () => {
    const { exitCode, timedOut, output } = await approve("sleep 600 & echo $!");
    const running = isRunning(Number.parseInt(output, 10));
    if (running) process.kill(Number.parseInt(output, 10));
    expect({ exitCode, timedOut, running }).toEqual({ exitCode: 0, timedOut: false, running: true });
  });
});

describe("sitrep classify", () => {
  const cli = (args, input = "") =>
    execa(process.execPath, [resolve("dist/src/cli/main.js"), "classify", ...args], {
      cwd: at("bot"),
      input,
      reject: false,
    });

  it("judges one command by the config's tables, and ignores its lists", async () => {
    settingsWith({ safe: [{ command: "deployctl status" }] });
    const { stdout, exitCode } = await cli(["deployctl status | diff - /not/listed"]);
    expect([exitCode, JSON.parse(stdout)]).toEqual([
      0,
      { blastRadius: "safe", reason: "read-only: deployctl status, diff" },
    ]);
  });

  it("answers every row in order, and names a bad one", async () => {
    const { stdout, stderr, exitCode } = await cli(
      ["--jsonl"],
      '\uFEFF{"command":"ls"}\r\n\nnonsense\n{"command":"rm x","id":1}',
    );
    expect(stdout.split("\n").map((row) => JSON.parse(row).blastRadius)).toEqual(["safe", "risky", "risky"]);
    expect([exitCode, stderr]).toEqual([2, 'line 3 is not a JSON object with a "command" string']);
  });

  it("needs a command", async () => expect((await cli([])).exitCode).toBe(2));
});
