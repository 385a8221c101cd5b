// An outage whose every figure is known, in real Prometheus.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { remoteWrite } from "../../../../bench/estate/replay/remote-write.ts";
import { startPrometheus } from "../../../../bench/estate/servers/prometheus.ts";
import { scratchDir, until } from "../../../support/basics.ts";
import { GITHUB_TOKEN, startGitHub } from "../../../support/services/github.ts";
import { labelsOn, startWorld } from "../../../support/world.ts";

const [SECOND, MINUTE] = [1000, 60_000];
const SCRAPE = 15 * SECOND;
const NOW = Date.now();
const [ONSET, ALERT, END] = [14, 9, 4].map((minutes) => NOW - minutes * MINUTE);

const isOutage = (time) => time > ONSET && time <= END;
/** A blip that a hasty rule would fire on. */
const isBlip = (time) => time > NOW - 100 * MINUTE && time <= NOW - 100 * MINUTE + 30 * SECOND;

function counter(name, labels, perSecond) {
  let total = 0;
  const samples = Array.from({ length: 600 }, (_, n) => NOW - (599 - n) * SCRAPE).map((time) => {
    total += (perSecond(time) * SCRAPE) / SECOND;
    return [time, total];
  });
  return { labels: { __name__: name, instance: `${labels.job}:80`, ...labels }, samples };
}

const failing = (time) => (isOutage(time) ? 4 : isBlip(time) ? 3 : 0);
const slow = (time) => (isOutage(time) ? 1 : 0);

const between = (time, from, to) => time > NOW - from * MINUTE && time <= NOW - to * MINUTE;
/** Of ten requests a second, those that fail; and what the postmortem must then say. */
const SHAPES = {
  worsening: [
    (time) => (between(time, 14, 6) ? 0.75 : between(time, 6, 4) ? 9 : 0),
    /1,400 of (5,9|6,0)00 .* lasted 10 min/,
  ],
  flapping: [
    (time) => (between(time, 12, 8) ? 4 : between(time, 5, 3) ? 6 : 0),
    /1,700 of 5,[45]00 .* lasted 9 min, on and off/,
  ],
  overlooked: [(time) => (between(time, 54, 4) ? 2 : 0), /(5,9|6,0|6,1)00 of 30,000 .* lasted (49|50|51) min/],
  unfinished: [
    (time) => (between(time, 14, 0) ? 3 : 0),
    /About 2,[4-6]00 of 8,\d00 .* It began at .* was still going on 1\d min later/,
  ],
};

const bucket = (le, perSecond) => counter("http_request_duration_seconds_bucket", { job: "search", le }, perSecond);

let prometheus, github, world;
async function start(series) {
  prometheus = await startPrometheus(scratchDir(), {});
  await remoteWrite(prometheus.url, series);
  github = await startGitHub();
  const integrations = [{ type: "github", url: github.url, token: GITHUB_TOKEN, repository: "acme/ops" }];
  const config = { providers: [{ type: "prometheus", url: prometheus.url }], telemetry: { timeoutSeconds: 60 } };
  world = await startWorld({ withModel: false, config: { ...config, integrations } });
}
const stop = () => Promise.all([world?.stop(), prometheus?.stop(), github?.close()]);
beforeAll(() =>
  start([
    counter("http_requests_total", { job: "cart", code: "200" }, (time) => 10 - failing(time)),
    counter("http_requests_total", { job: "cart", code: "500" }, failing),
    counter("http_request_duration_seconds_count", { job: "search" }, () => 5),
    counter("http_request_duration_seconds_sum", { job: "search" }, (time) => 0.25 + 2 * slow(time)),
    ...["0.1", "0.25", "1"].map((le) => bucket(le, (time) => 5 - slow(time))),
    ...["2.5", "+Inf"].map((le) => bucket(le, () => 5)),
  ]),
);
afterAll(stop);

async function postmortemOf(alert, { confirm }) {
  const alerts = [
    {
      status: "firing",
      labels: { alertname: alert.title, job: alert.job },
      startsAt: new Date(ALERT),
      fingerprint: alert.job,
    },
  ];
  const { body } = await world.post("/alerts/alertmanager", { version: "4", status: "firing", alerts });
  const incident = await world.incident(body.alerts[0].incidentId);
  await until(async () => (await incident.events("investigation_ended")).length > 0);
  const card = () => until(() => incident.channel.messages.find((message) => labelsOn(message).includes("Confirm")));
  if (confirm) await incident.click(world.approver, await card(), "Confirm");
  await incident.type(world.approver, "close --override it stopped");
  return { incident, text: String(await incident.file(/postmortem\.md$/)) };
}

const timesIn = (line) => line.match(/\d\d:\d\d:\d\d/g);
const secondsApart = (clock, time) => {
  const apart = Math.abs(Date.parse(`${new Date(time).toISOString().slice(0, 11)}${clock}Z`) - time) / SECOND;
  return Math.min(apart, 86_400 - apart);
};

it("gives the start, end, peak and failures that the outage had, with a chart and a rule that promtool accepts", async () => {
  const { incident, text } = await postmortemOf({ title: "CartErrors", job: "cart" }, { confirm: true });
  const [start, end] = timesIn(/Length:.*/.exec(text)[0]);
  expect(secondsApart(start, ONSET)).toBeLessThanOrEqual(15);
  expect(secondsApart(end, END)).toBeLessThanOrEqual(15);
  expect(text).toMatch(/What broke:.. About 2,400 of 6,000 requests to cart failed. It lasted 10 min/);
  expect(text).toMatch(/error ratio of cart reached 40% .* against a usual 0%/);
  expect(text).toMatch(/Time to detect \| 1[45] min \|/);
  expect(text).not.toMatch(/SKIP_METRIC_VERIFY|ANTHROPIC_API_KEY/);
  expect(text).toContain("](impact.png)");
  expect(String(await incident.file(/impact\.png$/))).toContain("PNG");

  expect(text).toMatch(
    /would have fired 4 min earlier, and would never have fired falsely in the 2 h \d+ min of earlier/,
  );
  const rules = join(scratchDir(), "rules.yml");
  writeFileSync(rules, /```yaml\n(.*?)```/s.exec(text)[1]);
  expect((await execa("promtool", ["check", "rules", rules])).stdout).toContain("SUCCESS: 1 rules found");

  await incident.type(world.approver, "publish");
  await incident.click(world.approver, await incident.sees("as a pull request"), "Approve");
  const { head } = await until(() => github.pulls[0]);
  const sent = (name) => github.branches.get(head).get(`postmortems/${incident.id}/${name}`);
  expect(sent("impact.png").equals(await incident.file(/impact\.png$/))).toBe(true);
  expect(String(sent("alert-rule.yml")).trim()).toBe(/```yaml\n(.*?)```/s.exec(text)[1].trim());
});

it("counts slow requests from the histogram, and builds no item or rule on a guess", async () => {
  const { text } = await postmortemOf({ title: "SearchIsSlow", job: "search" }, { confirm: false });
  expect(text).toMatch(/About 6[01]0 of 3,000 requests to search took over 250 ms/);
  expect(text).toContain("**Why:** The cause is not established");
  expect(text).not.toContain("```yaml");
});

describe("among other services in trouble", () => {
  // Apart, or triage might blame one of these for the outages above.
  beforeAll(async () => {
    await stop();
    const requests = (job, failed = (time) => (isOutage(time) ? 4 : 0)) => [
      counter("http_requests_total", { job, code: "200" }, (time) => 10 - failed(time)),
      counter("http_requests_total", { job, code: "500" }, failed),
    ];
    const [served, failed] = requests("newborn");
    const RESET = ONSET + 5 * MINUTE;
    await start([
      ...Object.entries(SHAPES).flatMap(([job, [failed]]) => requests(job, failed)),
      served,
      // Each route fails for two scrapes. A rate sees only the second, since the series begins with the first.
      ...failed.samples.flatMap(([time], n) =>
        isOutage(time)
          ? {
              labels: { ...failed.labels, route: `/${n}` },
              samples: failed.samples.slice(n).map(([at], later) => [at, later > 0 ? 60 : 30]),
            }
          : [],
      ),
      ...requests("restarting").map(({ labels, samples }) => {
        const [, lost] = samples.find(([time]) => time === RESET);
        return { labels, samples: samples.map(([time, total]) => [time, time > RESET ? total - lost : total]) };
      }),
      ...requests("relabelled").flatMap(({ labels, samples }) => [
        { labels, samples: samples.filter(([time]) => time <= RESET) },
        { labels: { ...labels, team: "shop" }, samples: samples.filter(([time]) => time > RESET) },
      ]),
    ]);
  });

  it.each(Object.entries(SHAPES))("measures the whole of an outage that is %s", async (job, [, expected]) => {
    const { text } = await postmortemOf({ title: `${job} errors`, job }, { confirm: false });
    expect(/What broke:.*/.exec(text)[0]).toMatch(expected);
  });

  it.each([
    ["newborn", "errors whose series begin with the outage", /About 2,400 of (5,9|6,0)00 .* lasted 10 min/],
    ["restarting", "counters that are reset", /About 2,400 of (5,9|6,0)00 .* lasted 10 min/],
    ["relabelled", "series that get a new label", /About 2,[34]00 of (5,[89]|6,0)00 .* lasted 10 min/],
  ])("counts the requests of %s, with %s", async (job, _, expected) => {
    const { text } = await postmortemOf({ title: `${job} errors`, job }, { confirm: false });
    expect(/What broke:.*/.exec(text)[0]).toMatch(expected);
  });

  it("leads with what a person reported, whatever the service's metrics were doing", async () => {
    const { approver, general } = world;
    await world.answer(approver, () => approver.command(general, "start Customer data leaked --service unfinished"));
    const incident = await world.incident((await world.get("/api/incidents")).incidents[0].id);
    await incident.type(approver, "close --override the export is off");
    const text = String(await incident.file(/postmortem\.md$/));
    expect(text).toMatch(/What broke:.. “Customer data leaked”.*The fault:.. “Customer data leaked”/s);
  });
});
