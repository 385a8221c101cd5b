import { describe, expect, it } from "vitest";
import { fillPlaybook, playbookValues } from "../../src/incident/playbook.ts";
import { playbook, shipped } from "../playbooks/example.ts";

describe("placeholders", () => {
  const firstCommand = (service) => fillPlaybook(playbook, { service }).steps[0].execute[0].command;

  it("take a plain name, and leave Go templates alone", () => {
    expect(firstCommand("cart-api")).toBe("kubectl logs deploy/cart-api");
    expect(fillPlaybook(playbook, {}).steps[1]).toEqual(playbook.steps[1]);
  });

  it.each([
    [[], "deployment/cart"],
    [
      [{ service: "cart", workload: { kind: "DaemonSet", name: "agent", namespace: "shop" } }],
      "daemonset/agent --namespace=shop",
    ],
    [[{ service: "cart", workload: { name: "db" }, labels: { pod: "db-0" } }], "statefulset/db"],
    [[{ service: "other", workload: { name: "other", namespace: "tools" } }], "deployment/cart"],
  ])("hold the alert's workload and namespace (%#)", (alerts, target) => {
    const latency = shipped.all.find(({ name }) => name === "latency");
    const { steps } = fillPlaybook(latency, playbookValues({ service: "cart", alerts }));
    expect(steps[1].execute[0].command).toBe(`kubectl rollout history ${target}`);
  });

  it("turn the command into prose for any other value", () => {
    for (const service of [undefined, "", "a b", "a;id", "$(id)", "--all", "../x", "a\n"])
      expect(firstCommand(service)).toBeUndefined();
  });
});
