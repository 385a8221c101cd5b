import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { BOT } from "../../../../demo/slack/workspace.ts";
import { freePort, serveJson, until } from "../../../support/basics.ts";
import { call } from "../../../support/model.ts";
import { labelsOn, textOf, useWorld } from "../../../support/world.ts";

const MINUTE = 60_000;
const brokeAt = Date.now() - 4 * MINUTE;
const SECRET = "xoxb-1234567890-abcdefghijkl";

/** A Prometheus in which checkout's errors rose at `brokeAt`. */
let prometheus;
beforeAll(async () => {
  prometheus = await serveJson(({ url }) => {
    const { query, start, end, step } = Object.fromEntries(url.searchParams);
    const values = [];
    for (let time = Date.parse(start); time <= Date.parse(end); time += step * 1000 || 1) {
      const errors = (time < brokeAt ? 0.01 : 0.4) + (values.length % 3) / 1000;
      values.push([time / 1000, String(query.includes("timestamp(") ? time / 1000 : errors)]);
    }
    return {
      json: {
        status: "success",
        data: { resultType: "matrix", result: [{ metric: { service: "checkout" }, values }] },
      },
    };
  });
});
afterAll(() => prometheus.close());

function brokenCheckout({ dir, prometheus: health }) {
  health.metrics.failures = () => (existsSync(join(dir, "restarted")) ? 0.01 : 0.4);
  const lines = Array.from({ length: 600 }, (_, index) => {
    const time = Date.now() - (600 - index) * 3000;
    const entry =
      time < brokeAt
        ? { level: "info", message: "order placed" }
        : { level: "error", message: `connection pool exhausted, token ${SECRET}` };
    return JSON.stringify({ timestamp: new Date(time).toISOString(), ...entry });
  });
  writeFileSync(join(dir, "checkout.log"), lines.join("\n"));
  const holds = { provider: "prometheus", query: "errors", comparison: "gt", threshold: 0 };
  const restart = {
    description: "Restart checkout",
    when: { matches: "pool" },
    command: `touch ${join(dir, "restarted")}`,
    inverse: { description: "Nothing to undo" },
    precondition: holds,
    postcondition: holds,
  };
  const recovery = {
    metricName: "failures",
    threshold: 0.05,
    comparison: "lt",
    windowMinutes: 0.01,
    provider: "health",
  };
  return {
    providers: [
      { type: "prometheus", url: prometheus.url, queries: { error_rate: "errors" } },
      { type: "prometheus", name: "health", url: health.url, queries: {} },
      { type: "logs", files: { checkout: "checkout.log" } },
    ],
    services: { checkout: { actions: { restart }, recovery } },
  };
}

/** Started by a person, so that no two are taken for one alert. */
async function start(world, title) {
  await world.answer(world.approver, () => world.approver.command(world.general, `start ${title}`));
  const { incidents } = await world.get("/api/incidents");
  return world.incident(incidents[0].id);
}
const ended = (incident, runs = 1) => until(async () => (await incident.events("investigation_ended"))[runs - 1]);
const close = (world, incident) => incident.type(world.approver, "close --override done");
const inChannel = ({ channel }) =>
  channel.messages.filter(({ thread_ts, ts }) => !thread_ts || thread_ts === ts).map(textOf);

describe("with no model", () => {
  const world = useWorld({
    withModel: false,
    config: (made) => ({ ...brokenCheckout(made), commands: { readEnv: { PATH: join(made.dir, "no-programs") } } }),
  });

  it.each(["High error rate", "Pods in CrashLoopBackOff"])(
    "hands the playbook for “%s” to a person where there is no cluster, and still proposes the remedy",
    async (title) => {
      const incident = await world.open({ title, service: "checkout" });
      onTestFinished(() => close(world, incident));
      const task = await incident.sees("kubectl needs a kubernetes provider");
      const request = await incident.sees("Approval needed");
      await ended(incident);
      expect(
        inChannel(incident)
          .join()
          .match(/Following the playbook/g),
      ).toHaveLength(1);
      expect(labelsOn(task)).toEqual(["Done", "Stop the playbook"]);
      expect(inChannel(incident).filter((text) => text.includes("kubectl"))).toHaveLength(1);

      await incident.click(world.bystander, task, "Stop the playbook");
      await until(() => labelsOn(task).length === 0);
      expect((await incident.state()).actions).toMatchObject([{ status: "proposed" }]);
      expect(labelsOn(request)).toContain("Approve");
    },
  );

  it("answers from triage, proposes the configured remedy, and is steered by people", async () => {
    const incident = await world.open({ title: "Orders are failing", service: "checkout" });
    const card = await incident.sees("Diagnosis by triage");
    expect(textOf(card)).toMatch(
      /medium confidence.*For:.*For:.*Against:\* none found.*Restart checkout \(needs approval\)/s,
    );
    expect(labelsOn(card)).toEqual(["Confirm", "Rule out", "Investigate again"]);
    expect((await incident.file(/^diagnosis\.png$/)).subarray(1, 4).toString()).toBe("PNG");
    const request = await incident.sees("Approval needed");
    await incident.sees("No playbook matches");

    const evidence = await until(() => incident.channel.messages.find((sent) => labelsOn(sent).includes("Open logs")));
    expect(evidence.thread_ts).toBe(card.ts);
    expect(await incident.click(world.bystander, evidence, "Open logs")).toMatch(
      /Query.*Time window.*Stored output.*checkout:/s,
    );

    await incident.click(world.bystander, card, "Investigate again");
    await incident.sees("Unchanged.");
    await ended(incident, 2);
    expect(
      inChannel(incident).filter((text) => /Diagnosis by|Claude is not set up|Approval needed/.test(text)),
    ).toHaveLength(3);

    await incident.click(world.bystander, card, "Rule out");
    await incident.sees("Cause unknown");
    await incident.sees("Ruled out by <@U0BYSTANDER>");
    await until(() => !labelsOn(request).includes("Approve"));
    expect((await ended(incident, 3)).report).toMatchObject({
      ending: "unknown",
      ruledOut: [expect.stringContaining("checkout")],
    });

    await incident.click(world.approver, card, "Confirm");
    await incident.cardShows("confirmed by a person");
    expect(JSON.stringify([world.slack.calls, await incident.state()])).not.toContain(SECRET);
    expect(world.slack.calls.filter(({ method, error }) => error && /^(chat|views)\./.test(method))).toEqual([]);
    await close(world, incident);
  });

  it("recalls a similar incident with its cause, and never a private one", async () => {
    const earlier = await start(world, "Baskets vanish at midnight");
    const hidden = await start(world, "--private Baskets vanish at midnight for the board");
    expect((await hidden.state()).private).toBe(true);
    for (const incident of [earlier, hidden]) {
      await incident.click(world.approver, await incident.sees("Diagnosis by triage"), "Confirm");
      await close(world, incident);
    }
    const incident = await start(world, "Baskets vanish at midnight again");
    expect(textOf(await incident.sees("Similar incidents"))).toMatch(/Baskets vanish at midnight\*.*Cause: checkout/);
    const [{ precedents }] = await incident.events("precedents_found");
    expect(precedents.map(({ incidentId }) => incidentId)).toEqual([earlier.id]);
  });

  it("recalls the remedy that worked", async () => {
    const earlier = await start(world, "Receipts arrive blank");
    await earlier.click(world.approver, await earlier.sees("Approval needed"), "Approve");
    await earlier.sees("Recovery proven");
    expect(await earlier.type(world.approver, "close")).toContain("Resolved");
    const incident = await start(world, "Receipts arrive blank again");
    expect(textOf(await incident.sees("Similar incidents"))).toContain("What worked: Restart checkout");
  });

  it("answers a mention with what is known, and says why it cannot look further", async () => {
    const incident = await start(world, "A question");
    await incident.sees("Diagnosis by triage");
    const question = world.bystander.write(incident.channel, `<@${BOT.userId}> what broke?`);
    const reply = await incident.sees("I cannot look into that question: Claude is not set up");
    expect(textOf(reply)).toMatch(/leading hypothesis, at medium confidence: checkout.*\(logs\)/s);
    expect(reply.thread_ts).toBe(question.ts);
  });

  it("follows a playbook that matches", async () => {
    const incident = await start(world, "storefront returning 502s");
    await incident.sees("Following the playbook error-spike");
    expect(await incident.events("playbook_started")).toMatchObject([{ name: "error-spike" }]);
  });

  it("suggests a playbook that matches in part, and says how to start it", async () => {
    const incident = await start(world, "disk errors on node 3");
    const [, command] = /`\/incident (playbook [\w-]+)`/.exec(textOf(await incident.sees("may help"))) ?? [];
    expect(command).toBe("playbook disk-full");
    expect(await incident.events("playbook_started")).toEqual([]);
    await incident.type(world.approver, command);
    expect(await incident.events("playbook_started")).toMatchObject([{ name: "disk-full" }]);
  });
});

describe("with a provider that hangs", async () => {
  const stuck = await serveJson(() => new Promise(() => {}));
  afterAll(() => stuck.close());
  const world = useWorld({
    withModel: false,
    config(starting) {
      const config = brokenCheckout(starting);
      const providers = [...config.providers, { type: "loki", url: stuck.url }];
      return { ...config, providers, telemetry: { timeoutSeconds: 5 } };
    },
  });

  it("answers from the others, and says that monitoring is degraded", async () => {
    const card = await (await start(world, "Orders are failing")).sees("Diagnosis by triage");
    expect(textOf(card)).toMatch(
      /medium confidence.*Monitoring degraded: loki could not be read: no answer in .* \(low confidence\)/s,
    );
  });
});

describe("with Claude", async () => {
  const deadPort = await freePort();
  const world = useWorld({
    config(starting) {
      writeFileSync(join(starting.dir, "principles.md"), "Never restart the ledger.");
      writeFileSync(join(starting.dir, "anti-patterns.md"), "## Blaming DNS\n\nIt is not always DNS.");
      const config = brokenCheckout(starting);
      const args = [join(import.meta.dirname, "../../fixtures/mcp-server.mjs"), "stdio"];
      const mcp = { type: "mcp", name: "extra", command: process.execPath, args, env: { REGION: "north" } };
      return {
        ...config,
        diagnosis: { replyBatchSeconds: 0, maxAtOnce: 1 },
        providers: [...config.providers, { type: "loki", url: `http://127.0.0.1:${deadPort}` }, mcp],
      };
    },
  });
  const giveUp = call("submit_diagnosis", {
    summary: "Unsure",
    hypotheses: [],
    nextActions: [],
    antiPattern: "Blaming DNS",
  });

  it("announces each loop, suggests a refused command, and tells the next run what is out", async () => {
    const marker = join(world.dir, "written");
    const briefs = [];
    world.model.on("submit_diagnosis", "Three ideas", ({ turn, results, brief }) => {
      if (turn === 0) briefs.push(JSON.parse(brief));
      if (briefs.length > 1) return [giveUp];
      const begin = call("begin_loop", {
        hypothesis: ["DNS is down", "A disk is full", "A clock is wrong"][turn],
        plan: "Look",
      });
      if (turn === 0)
        return [
          begin,
          call("prometheus_query", { query: "errors" }),
          call("run_command", { command: `touch ${marker}` }),
        ];
      const evidence = [{ path: results[1].path, snippet: "checkout" }];
      return [
        call("end_loop", { verdict: "disproved", finding: "It is not that", evidence }),
        turn < 3 ? begin : giveUp,
      ];
    });
    const incident = await world.open({ title: "Three ideas", service: "checkout" });
    const card = await incident.sees("Claude proved no cause");
    expect(inChannel(incident).join("\n")).toMatch(/Diagnosis by triage.*loop 1\/3.*loop 2\/3.*loop 3\/3, the last/s);
    expect(textOf(card)).toMatch(/Monitoring degraded: loki could not be read.*low confidence/);
    await incident.sees(`Sitrep refused to run: touch ${marker}`);
    expect(existsSync(marker)).toBe(false);
    expect(textOf(await incident.sees("Root cause report"))).toMatch(/Blaming DNS.*Loop 3: disproved/s);
    expect(world.model.requests[0].system[0].text).toContain("Never restart the ledger.");
    expect(await (await fetch(`${world.bot.url}/metrics`)).text()).toContain(
      'sitrep_diagnosis_loops_total{verdict="disproved"} 3',
    );

    world.bystander.write(incident.channel, "only in Europe", { thread: card });
    await ended(incident, 2);
    expect(briefs[1].ruledOut).toEqual(["DNS is down", "A disk is full", "A clock is wrong"]);
    expect(briefs[1].storedResults.at(-1)).toContain("# Root cause report");
    await close(world, incident);
  });

  it("withdraws the request for a remedy once a loop disproves its cause, in whatever words", async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    world.model.on("submit_diagnosis", "Wrong lead", ({ turn, results }) => {
      const hypothesis = "There are too few database connections";
      const begin = call("begin_loop", { hypothesis, triageHypothesis: "h1", plan: "Look" });
      if (turn === 0) return [begin, call("prometheus_query", { query: "errors" })];
      const evidence = [{ path: results[1].path, snippet: "checkout" }];
      return held.then(() => [call("end_loop", { verdict: "disproved", finding: "Some are idle", evidence }), giveUp]);
    });
    const incident = await start(world, "Wrong lead");
    const request = await incident.sees("Approval needed");
    release();
    expect((await ended(incident)).report.ending).toBe("unknown");
    await until(() => !labelsOn(request).includes("Approve"));
    expect(textOf(request)).toContain("its hypothesis was disproved");
    await close(world, incident);
  });

  it("lets Claude call and quote an MCP server's read-only tools, and no others", async () => {
    let replies;
    world.model.on("submit_diagnosis", "Plugged in", ({ turn, results }) => {
      if (turn === 0) return [call("obs__extra__environment"), call("obs__extra__delete_everything")];
      replies = results;
      const supportingEvidence = [{ path: results[0].path, snippet: "REGION" }];
      const claim = { statement: "A region is set", confidence: "low", supportingEvidence, contradictingEvidence: [] };
      return [call("submit_diagnosis", { summary: "A lead", hypotheses: [claim], nextActions: [] })];
    });
    const incident = await start(world, "Plugged in");
    expect(textOf(await incident.sees("Diagnosis by Claude"))).toMatch(/For:.*REGION/);
    expect(replies[1]).toMatchObject({ isError: true, text: expect.stringContaining("no tool named") });
    await close(world, incident);
  });

  it("gives triage's answer at once while Claude is busy elsewhere, and Claude's afterwards", async () => {
    let release;
    world.model.on("submit_diagnosis", "Long haul", () => new Promise((resolve) => (release = resolve)));
    world.model.on("submit_diagnosis", "Second in line", () => [giveUp]);
    await start(world, "Long haul");
    await until(() => release);
    const incident = await start(world, "Second in line");
    await incident.sees("Diagnosis by triage");
    await incident.sees("Claude is busy");
    release([giveUp]);
    expect((await ended(incident)).usage.steps).toBe(1);
  });

  it("answers a mention in its thread, with only what it can cite", async () => {
    let tools;
    world.model.on("submit_answer", "how bad is it?", ({ turn, results: [read], request }) => {
      tools = request.tools.map(({ name }) => name);
      if (turn === 0) return [call("prometheus_query", { query: "errors" })];
      const sentence = (text, snippet) => ({ text, evidence: [{ path: read.path, snippet }] });
      return [
        call("submit_answer", {
          sentences: [sentence("Four in ten fail.", "0.4"), sentence("The pods crashed.", "OOMKilled")],
        }),
      ];
    });
    const incident = await start(world, "A question");
    const question = world.bystander.write(incident.channel, `<@${BOT.userId}> how bad is it?`);
    const reply = await incident.sees("Four in ten fail.");
    expect(textOf(reply)).toMatch(/“0\.4” \(metrics, prometheus\).*Dropped 1 sentence/s);
    expect(textOf(reply)).not.toContain("crashed");
    expect(reply.thread_ts).toBe(question.ts);

    expect(tools).not.toContain("run_command");
    world.approver.write(incident.channel, `<@${BOT.userId}> and now, how bad is it?`);
    await until(() => tools.includes("run_command"));
  });
});
