import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { connectToRunningBot } from "../../../src/store/embedded/socket.ts";
import { CLI, dataDir, scratchDir, until } from "../../support/basics.ts";
import { call } from "../../support/model.ts";
import { startPostgres } from "../../support/programs.ts";
import { labelsOn, startWorld, textOf, useWorld } from "../../support/world.ts";

const world = useWorld({
  config: { redaction: { patterns: ["ACME-\\d{6}"] } },
  // Longer than the path of a socket may be.
  env: ({ dir }) => ({ SITREP_DATA_DIR: dataDir(join(dir, "d".repeat(120))) }),
});

const sitrep = (args, options) =>
  execa(process.execPath, [CLI, ...args], {
    cwd: world.dir,
    env: world.variables,
    extendEnv: false,
    reject: false,
    stripFinalNewline: false,
    ...options,
  });

async function exported({ id }, where) {
  const out = scratchDir();
  expect(await sitrep(["export", id, "--out", out], where)).toMatchObject({ exitCode: 0, stderr: "" });
  const folder = join(out, id);
  const files = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  const { stdout: rebuilt } = await sitrep(["postmortem", folder], { cwd: out, env: {} });
  const read = (path) => readFileSync(join(folder, path), "utf8");
  return { folder, rebuilt, read, everything: files.map(read).join("\n") };
}

const version = (incident, revision) =>
  until(async () => {
    const text = String(await incident.file(/postmortem\.md$/));
    return text.includes(`postmortem version ${revision} `) && text;
  });

async function closed(alert) {
  const incident = await world.open(alert);
  await until(async () => (await incident.events("investigation_ended")).length > 0);
  await incident.type(world.bystander, "close --override a drill");
  return incident;
}

it("posts a document that the export rebuilds, keeps only what Claude can back, and takes corrections", async () => {
  writeFileSync(join(world.dir, "principles.md"), "# Principles\n\n- Find the root cause first.\n");
  await world.post("/changes", {
    kind: "deploy",
    service: "shop",
    ref: "v77",
    description: "New cart",
    timestamp: new Date(Date.now() - 300_000).toISOString(),
  });
  const cite = (text, citation = "timeline.jsonl#L1") => ({ text, citations: [citation] });
  world.model.on("submit_postmortem", "Cart errors", () => [
    call("submit_postmortem", {
      summary: [
        cite("The cart failed for 12% of requests (timeline.jsonl#L1)."),
        cite("It cost 9000 orders."),
        cite("A cable was cut.", "timeline.jsonl#L999"),
      ],
      actionItems: [cite("Load-test the cart")],
    }),
  ]);
  const incident = await closed({ title: "Cart errors at 12% ACME-123456", service: "shop" });
  const first = await version(incident, 1);
  expect(first).toMatch(
    /The cart failed for 12% of requests\.\[\^1\].*v77.*Find the root cause first.*Load-test the cart.*## Redactions.*\[\^1\]: \(timeline\.jsonl#L1\)/s,
  );
  expect(first).not.toMatch(/9000|cable|ACME/);
  const card = await incident.sees("Dropped 2 sentences");

  const item = await incident.sees("Load-test the cart");
  await incident.click(world.approver, item, "Take it");
  await incident.click(world.approver, item, "Set date");
  await world.submit(world.approver, { due: "2099-01-31" });
  await until(() => textOf(item).includes("<@U0APPROVER> · Due: 2099-01-31"));
  expect(await incident.type(world.approver, "followups mine")).toMatch(/^1 open action item.*Load-test.*2099/s);

  const folder = await exported(incident);
  expect(folder.rebuilt).toBe(first);
  expect(folder.read("postmortem.md")).toBe(first);
  expect(folder.read("changelog.jsonl")).toContain("v77");
  expect(statSync(join(folder.folder, "timeline.jsonl")).mode & 0o777).toBe(0o600);

  world.bystander.write(incident.channel, "Only the EU was hit", { thread: card });
  const second = await version(incident, 2);
  expect(second).toMatch(
    /corrected this postmortem: “Only the EU was hit”.*Load-test the cart \| approver \| 2099-01-31/s,
  );
  expect(await incident.events("observation_recorded")).toEqual([]);

  await incident.click(world.bystander, item, "Mark done");
  await until(() => labelsOn(item).join() === "Not done");
  expect(await incident.type(world.bystander, "followups")).not.toContain("Load-test");
  await incident.type(world.bystander, "postmortem");
  expect(await version(incident, 3)).toContain("2099-01-31 | Done");
});

it("takes a correction to a card whose place in Slack is still in doubt", async () => {
  const incident = await closed();
  await incident.sees("Action item:* Confirm on a metric");
  world.slack.faults.add({ method: "chat.postMessage", dropReply: true });
  await incident.type(world.bystander, "postmortem");
  world.bystander.write(incident.channel, "It was no drill", { thread: await incident.sees("Postmortem, version 2") });
  expect(await version(incident, 3)).toContain("corrected this postmortem: “It was no drill”");
});

it("follows the edit and the deletion of a correction", async () => {
  const incident = await closed();
  const thread = await incident.sees(/^Postmortem/);
  const write = (text) => world.bystander.write(incident.channel, text, { thread });
  const holds = (pattern) => until(async () => String(await incident.file(/postmortem\.md$/)).match(pattern)?.input);
  const [blame, length, blank] = [write("A typo did it"), write("It took 50 minutes"), write("Never mind that")];
  await until(async () => (await incident.events("postmortem_corrected")).length === 3);

  world.bystander.edit(incident.channel, blank, "\u200b");
  world.bystander.remove(incident.channel, blame);
  world.bystander.edit(incident.channel, length, "It took 5 minutes");
  const latest = await holds(/^(?=(?:.*Deleted a correction){2}).*“It took 5 minutes”/s);
  expect(latest).not.toMatch(/typo|50 minutes/);
  expect((await exported(incident)).rebuilt).toBe(latest);
});

it("takes a merged incident's changes and notes along, with what becomes of them later", async () => {
  const [folded, kept] = [await world.open(), await world.open()];
  const approve = async (nth) => {
    const card = await until(() => folded.channel.messages.find((message) => labelsOn(message).includes("Approve")));
    await folded.click(world.approver, card, "Approve");
    await until(
      async () => (await folded.events("deploy_ended")).length === nth && !labelsOn(card).includes("Approve"),
    );
  };
  const file = join(scratchDir(), "fix");
  await folded.type(world.bystander, "note the door code is pear-teapot-17");
  await folded.type(world.approver, `run touch ${file} --undo rm ${file}`);
  await approve(1);
  await folded.type(world.approver, `merge ${kept.id}`);
  expect(textOf(await kept.sees("was merged in"))).toMatch(
    new RegExp(`in effect.*rm ${file}.*/incident rollback a1.*<#${folded.channel.id}>`, "s"),
  );
  expect((await exported(kept)).read("changelog.jsonl")).toContain(`touch ${file}`);

  await folded.type(world.approver, "rollback");
  await approve(2);
  await kept.type(world.bystander, "close --override a drill");
  const posted = await version(kept, 1);
  expect(posted).toContain(`| \`touch ${file}\` | approver | \`rm ${file}\` | Undone |`);
  expect((await exported(kept)).everything).toContain("pear-teapot");
  expect((await exported(kept)).rebuilt).toBe(posted);

  expect(await sitrep(["scrub", folded.id, "pear-teapot-17"])).toMatchObject({ exitCode: 0 });
  const uploads = [...world.slack.workspace.uploads.values()].map(({ content }) => String(content));
  expect((await exported(kept)).everything + uploads).not.toContain("pear-teapot");
});

it("tells of a merged incident's command that failed, since a part of it may have run", async () => {
  const [folded, kept] = [await world.open(), await world.open()];
  await folded.type(world.approver, `run touch ${join(scratchDir(), "half")} && false --undo true`);
  const card = await until(() => folded.channel.messages.find((message) => labelsOn(message).includes("Approve")));
  await folded.click(world.approver, card, "Approve");
  await until(async () => (await folded.events("deploy_ended")).length > 0);
  await folded.type(world.approver, `merge ${kept.id}`);
  expect(textOf(await kept.sees("was merged in"))).toMatch(/May be in effect.*rollback a1/s);
});

it.each([0, 1])("scrubs both halves of a split incident, given half %i", async (half) => {
  const [service, value] = [`door-${half}`, `plum-kettle-${half}4`];
  const whole = await world.open({ title: "Doors are stuck", service });
  const alert = { title: `The keypad refuses ${value}`, service };
  await world.post("/alerts", alert);
  await whole.type(world.bystander, "split keypad");
  const halves = [whole, { id: (await whole.events("alert_split"))[0].incidentId }];
  expect(await sitrep(["scrub", halves[half].id, value])).toMatchObject({ exitCode: 0 });
  for (const one of halves) expect((await exported(one)).everything).not.toContain(`refuses ${value}`);
});

it("keeps a secret out of the store, the log, Slack and the model, whichever way it came in", async () => {
  const secret = ["gh", "p_Zq7Tulip", "4Lm9Tb2Vc8Rk5Wd3".repeat(2)].join("");
  const file = join(scratchDir(), "output");
  writeFileSync(file, secret);
  world.model.on("submit_diagnosis", "Leaky", () => [
    call("submit_diagnosis", {
      summary: `It is ${secret}`,
      hypotheses: [],
      nextActions: [{ action: `${"x".repeat(62)} ${secret}`, justification: secret, blastRadius: "risky" }],
    }),
  ]);
  await world.post("/changes", { kind: "deploy", service: "leaky", ref: "v1", description: secret });
  const incident = await world.open({ title: `${secret} Leaky`, service: "leaky", description: secret });
  world.bystander.write(incident.channel, `try \`${secret}\``, { thread: incident.card });
  await incident.type(world.approver, `run cat ${file} --undo true`);
  await incident.click(world.approver, await incident.sees("Approval needed"), "Approve");
  for (const type of ["observation_recorded", "action_finished", "investigation_ended"]) {
    await until(async () => (await incident.events(type)).length > 0);
  }
  await incident.type(world.bystander, `close --override ${secret}`);
  expect(await version(incident, 1)).toContain("## Redactions");

  const places = {
    store: (await exported(incident)).everything,
    log: world.logs,
    slack: world.slack.calls,
    model: world.model.requests.map(({ messages }) => messages.filter(({ role }) => role === "user")),
  };
  expect(Object.keys(places).filter((name) => /tulip/i.test(JSON.stringify(places[name])))).toEqual([]);
});

it("scrubs a value from the log, the artifacts, the running bot and Slack", async () => {
  const value = "plum&Kettle<42";
  const url = `https://vault.example/?with=${encodeURIComponent(value)}`;
  const incident = await closed({ title: `Login to the vault with ${value}`, description: `It was ${value}`, url });
  const furniture = () => JSON.stringify([incident.channel.topic, incident.channel.bookmarks]);
  await until(() => /Kettle.*Kettle/.test(furniture()));
  expect(await version(incident, 1)).toContain("Kettle");
  await incident.sees("Claude did not answer");
  const typed = world.bystander.write(incident.channel, `is ${value} still valid?`);
  const before = await exported(incident);

  const { stdout, exitCode } = await sitrep(["scrub", incident.id], { input: `${value}\n` });
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/Replaced.*deleted 1 file.*only its author/s)]);
  const second = await version(incident, 2);
  const after = await exported(incident);
  expect(after.rebuilt).toBe(second);
  const kinds = (folder) =>
    folder
      .read("timeline.jsonl")
      .match(/"type":"\w+"/g)
      .join();
  expect(kinds(after)).toMatch(new RegExp(`^${kinds(before)}.*record_scrubbed`));

  const uploads = [...world.slack.workspace.uploads.values()].map(({ content }) => String(content));
  const messages = incident.channel.messages.filter((message) => message !== typed);
  const everywhere = [
    after.everything,
    await incident.state(),
    await world.get("/api/incidents"),
    messages,
    uploads,
    stdout,
  ];
  expect(everywhere.map((place) => JSON.stringify(place).includes("Kettle"))).toEqual(everywhere.map(() => false));
  await until(() => !furniture().includes("Kettle"));
  expect((await sitrep(["scrub", incident.id, value])).stdout).toContain("does not hold");
});

it("scrubs a value from every incident, and keeps it out from then on", async () => {
  const value = "quince-and-ladle-and-a-long-spoon-and-fork-73";
  const saying = (title) => world.open({ title, description: `It printed ${value}` });
  const [named, other] = [await saying("Doors jam"), await saying("Mail is late")];
  await world.post("/changes", { service: "doors", ref: "v9", description: value, timestamp: "2020-01-01T00:00:00Z" });
  expect((await sitrep(["scrub", named.id, value])).stdout).toContain("Replaced");
  const later = await saying("Search is empty");
  for (const incident of [named, other, later]) expect(JSON.stringify(await incident.state())).not.toContain(value);
  const db = await connectToRunningBot(world.variables.SITREP_DATA_DIR);
  onTestFinished(db.close);
  for (const table of ["scrubbed_values", "changes"]) {
    expect(JSON.stringify((await db.query(`SELECT * FROM ${table}`)).rows)).not.toContain("quince");
  }

  expect((await sitrep(["scrub", "--forget", named.id, value])).stdout).toContain("no longer");
  expect((await db.query("SELECT * FROM scrubbed_values WHERE length = $1", [value.length])).rows).toEqual([]);
});

it("refuses a command that names .env", async () => {
  const incident = await world.open();
  expect(await incident.type(world.approver, "run cat .env --undo true")).toContain("names .env");
  expect(await incident.events("action_proposed")).toEqual([]);
});

it("writes without principles that cannot be read, and again when a reopened incident is aborted", async () => {
  const principles = join(world.dir, "principles.md");
  rmSync(principles, { force: true });
  mkdirSync(principles);
  onTestFinished(() => rmSync(principles, { recursive: true }));
  const incident = await world.open();
  await incident.type(world.bystander, "close --override a drill");
  await incident.sees("principles could not be read");
  await incident.type(world.bystander, "reopen it may be back");
  await incident.type(world.bystander, "abort it was not");
  expect(await version(incident, 2)).toMatch(/Aborted.*reopened the incident: “it may be back”/s);
});

it("lends its store to its owner alone, and undoes what a vanished command left half done", async () => {
  const folder = world.variables.SITREP_DATA_DIR;
  expect(statSync(join(folder, "store.sock")).mode & 0o777).toBe(0o600);
  const { id, state } = await world.open();
  const db = await connectToRunningBot(folder);
  const halfDone = db.transaction(async (sql) => {
    await sql.query("DELETE FROM events WHERE incident_id = $1", [id]);
    await db.close();
  });
  await expect(halfDone).rejects.toThrow("closed");
  expect((await state()).events[0].type).toBe("incident_opened");
});

it("answers bad input in one line", async () => {
  for (const [args, message] of [
    [["postmortem", world.dir], "no incident.json"],
    [["export", "inc-nothing", "--out", world.dir], "no incident inc-nothing"],
    [["scrub", "inc-nothing", "abc"], "under 6 characters"],
  ]) {
    const { exitCode, stderr } = await sitrep(args);
    expect([exitCode, stderr.trim().split("\n")]).toEqual([2, [expect.stringContaining(message)]]);
  }
});

it("redacts a stream with the bot's own secrets and patterns", async () => {
  const { stdout } = await sitrep(["redact"], { input: `a ${world.variables.SITREP_API_TOKEN}\nb ACME-654321` });
  expect(stdout).toBe("a [REDACTED]\nb [REDACTED]");
});

it("exports while the bot is stopped", async () => {
  const incident = await closed();
  const posted = await version(incident, 1);
  await world.bot.stop();
  expect((await exported(incident)).rebuilt).toBe(posted);
});

it("scrubs and exports on a PostgreSQL server, while the bot is stopped", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.remove);
  const served = await startWorld({ withModel: false, env: { DATABASE_URL: await postgres.createDatabase() } });
  onTestFinished(served.stop);
  const incident = await served.open({ description: "The door code is plum-kettle-42" });
  await incident.type(served.bystander, "close --override a drill");
  await version(incident, 1);
  await served.bot.stop();

  const there = { cwd: served.dir, env: served.variables };
  expect((await exported(incident, there)).everything).toContain("plum-kettle");
  expect(await sitrep(["scrub", incident.id, "plum-kettle-42"], there)).toMatchObject({ exitCode: 0 });
  const { everything, rebuilt, read } = await exported(incident, there);
  expect(everything + JSON.stringify(incident.channel.messages)).not.toContain("plum-kettle");
  expect(rebuilt).toBe(read("postmortem.md"));
});
