// Plays a bad deploy from alert to postmortem against the live estate, and prints what happened as JSON.
// It must run in the private network. The people's part is one click and `/incident close`.
import { setTimeout as sleep } from "node:timers/promises";
import type { V1Deployment } from "@kubernetes/client-node";
import { freePort, until } from "../rig/basics.ts";
import { hasButton, TOKEN, textOf } from "../rig/site.ts";
import { answerIn, closeWith, eventsOf, installBot } from "./bot.ts";
import { live, MINUTE } from "./clock.ts";
import { faultNamed } from "./faults.ts";
import { startEstate } from "./live.ts";
import { outageIn } from "./outage.ts";
import { requestsIn } from "./requests.ts";

const port = await freePort();
const webhook = {
  url: `http://127.0.0.1:${port}/alerts/alertmanager`,
  http_config: { authorization: { credentials: TOKEN } },
};
// A busy machine sets off the latency alerts, which have nothing to do with the deploy.
const estate = await startEstate({ route: { alertname: "HighErrorRate", webhook } });
const [site] = await Promise.all([
  installBot({
    providers: [{ type: "prometheus", url: estate.prometheusUrl }, { type: "kubernetes" }],
    kubeconfig: estate.cluster.kubeconfig,
    env: { PORT: String(port) },
  }),
  sleep(live(5 * MINUTE)),
]);
const { workspace } = site.slack;
const channels = () => [...workspace.channels.values()];
const soon = <T>(what: string, look: () => T): Promise<NonNullable<Awaited<T>>> =>
  until(what, async () => (await look()) ?? undefined, { timeoutMs: 240_000, everyMs: 250 });

async function imageOfOrders(): Promise<string | undefined> {
  const path = "/apis/apps/v1/namespaces/shop/deployments/orders";
  return (await estate.cluster.call<V1Deployment>("GET", path)).spec?.template.spec?.containers[0]?.image;
}

async function play(): Promise<object> {
  const healthy = await imageOfOrders();
  const deployedAt = Date.now();
  await faultNamed("deploy-unreported").inject(estate);
  const [channel, request] = await soon("a request for approval", () =>
    channels()
      .flatMap((one) => one.messages.map((message) => [one, message] as const))
      .find(([, message]) => hasButton(message, "Approve")),
  );
  const card = textOf(request);
  const beforeApproval = await imageOfOrders();
  await site.approver.click(channel, request, "Approve");
  await soon("proof", () => channel.messages.find((message) => textOf(message).includes("Recovery proven")));
  const afterApproval = await imageOfOrders();

  const incidentId = channel.name.split("_")[0] ?? "";
  const postmortem = await closeWith(site, incidentId, "close");
  const events = await eventsOf(site, incidentId);
  const visits = requestsIn(estate.kubelet.logs).gateway?.filter(({ at }) => at >= deployedAt) ?? [];
  return {
    images: { healthy, beforeApproval, afterApproval },
    card,
    answer: answerIn(events),
    events,
    postmortem,
    outage: outageIn(visits, ({ failed }) => failed),
  };
}

const outcome = await play().catch((error: unknown) => {
  for (const { name, messages } of channels()) console.error(`#${name}\n${messages.map(textOf).join("\n\n")}\n`);
  console.error(site.processes[0]?.troubles.join("\n"));
  throw error;
});
process.stdout.write(JSON.stringify(outcome), () => process.exit(0));
