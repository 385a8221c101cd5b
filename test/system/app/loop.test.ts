import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { freePort, scratchDir, until } from "../../support/basics.ts";
import { runBuilt } from "../../support/bot.ts";
import { startAlertmanager, startPrometheus } from "../../support/monitoring.ts";
import { daemon, startPostgres, startRedis } from "../../support/programs.ts";
import { scriptRemedy, twoProviders } from "../../support/scripts.ts";
import { startWorld, textOf, WEBHOOK_TOKEN } from "../../support/world.ts";

const ERROR_RATIO = 'sum(rate(checkout_requests_total{code="500"}[3s])) / sum(rate(checkout_requests_total[3s]))';

async function owned(starting) {
  const server = await starting;
  onTestFinished(() => (server.remove ?? server.stop)());
  return server;
}

it("takes a real fault from Alertmanager's call to the postmortem", async () => {
  const settings = join(scratchDir(), "settings.json");
  writeFileSync(settings, '{"price": 5}');
  const [port, botPort] = [await freePort(), await freePort()];
  const checkout = async () => (await fetch(`http://127.0.0.1:${port}/checkout`)).status;
  await owned(
    daemon(process.execPath, [join(import.meta.dirname, "../fixtures/checkout.mjs"), port, settings], { port }),
  );

  const webhookUrl = `http://127.0.0.1:${botPort}/alerts/alertmanager`;
  const alertmanager = await owned(startAlertmanager({ webhookUrl, token: WEBHOOK_TOKEN }));
  const rules = [
    { alert: "CheckoutErrors", expr: `${ERROR_RATIO} > 0.5`, labels: { severity: "critical", service: "checkout" } },
  ];
  const prometheus = await owned(startPrometheus({ scrapePort: port, rules, alertmanagerPort: alertmanager.port }));
  const [postgres, redis] = [await owned(startPostgres()), await owned(startRedis())];
  const world = await owned(
    startWorld({
      run: runBuilt,
      env: { PORT: String(botPort), DATABASE_URL: await postgres.createDatabase(), REDIS_URL: redis.url },
      config: {
        providers: twoProviders(prometheus.url),
        recovery: { settleMinutes: 1, pollSeconds: 0.5, windowMinutes: 0.05 },
      },
    }),
  );
  scriptRemedy(world.model, "CheckoutErrors", {
    query: ERROR_RATIO,
    evidence: { query: ERROR_RATIO, minutes: 0.5 },
    command: `echo '{"price": 5}' > ${settings}`,
    undo: `echo '{"price": ' > ${settings}`,
    windowMinutes: 0.05,
  });

  writeFileSync(settings, '{"price": ');
  const { id } = await until(async () => (await world.get("/api/incidents")).incidents[0], 90_000);
  const incident = await world.incident(id);
  await incident.cardShows(/SEV1.*high confidence\nThe last deploy broke checkout/s);
  const request = await incident.sees("Approval needed");
  expect(await checkout()).toBe(500);

  await incident.click(world.approver, request, "Approve");
  await incident.sees("Recovery proven");
  expect(await checkout()).toBe(200);
  expect(textOf(request)).toContain(`Approved by <@${world.approver.id}>. It succeeded`);
  await incident.sees("The alert stopped firing");

  expect(await incident.type(world.approver, "close")).toContain("Resolved");
  expect(String(await incident.file(/postmortem\.md$/))).toMatch(/approved by approver.*Recovery proven/s);
  expect((await world.get("/api/incidents")).incidents).toHaveLength(1);

  await postgres.stop();
  expect((await world.post("/alerts", { title: "While the store is down" })).status).toBe(503);
  expect(await incident.type(world.approver, "reopen it is back")).toContain("could not finish");
  await postgres.start();
  await world.open({ title: "Once the store is back" });
});
