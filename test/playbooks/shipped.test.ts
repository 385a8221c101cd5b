import { describe, expect, it } from "vitest";
import { fillPlaybook, playbookValues } from "../../src/incident/playbook.ts";
import { createClassifier } from "../../src/shell/classify.ts";
import { commandsOf, shipped } from "./example.ts";

describe("the shipped playbooks", () => {
  it("are six, run only safe commands, and leave each change to a person", () => {
    expect([shipped.all.length, shipped.problems]).toEqual([6, []]);
    const classify = createClassifier();
    for (const step of shipped.all.flatMap(
      (each) => fillPlaybook(each, playbookValues({ service: "cart", alerts: [] })).steps,
    )) {
      const commands = commandsOf([
        ...step.preconditions,
        ...step.execute,
        ...step.postconditions,
        ...step.rollback,
      ]).filter(Boolean);
      for (const command of commands) expect(classify(command).findings?.obstacles, command).toEqual([]);
      if (step.blastRadius === "risky") expect([commands, step.rollback.length]).toEqual([[], 1]);
    }
  });

  it.each([
    ["checkout returning 502s", "error-spike"],
    ["checkout error rate is 12%", "error-spike"],
    ["HighErrorRate", "error-spike"],
    ["errors are spiking on /pay", "error-spike"],
    ["HTTP5xxRateHigh", "error-spike"],
    ["NginxHighHttp5xxErrorRate", "error-spike"],
    ["High HTTP error rate", "error-spike"],
    ["HTTPS handshake fails", "expired-certificate"],
    ["not slow but throwing 500s", "error-spike"],
    ["p99 latency above 500 ms", "latency"],
    ["search is really slow", "latency"],
    ["requests are timing out", "latency"],
    ["KubePodCrashLooping", "crash-loop"],
    ["worker OOMKilled", "crash-loop"],
    ["pods keep restarting", "crash-loop"],
    ["write failed: no space left on device", "disk-full"],
    ["NodeFilesystemAlmostOutOfSpace", "disk-full"],
    ["KubePersistentVolumeFillingUp: PersistentVolume is filling up.", "disk-full"],
    ["disk is 98% full", "disk-full"],
    ["FATAL: too many clients already", "connection-pool"],
    ["slow checkout, DB connection pool exhausted", "connection-pool"],
    ["TLS certificate error, high priority", "expired-certificate"],
    ["x509: certificate has expired", "expired-certificate"],
  ])("follow %j with %s", (symptom, name) => {
    expect(shipped.match(symptom)).toMatchObject({ playbook: { name }, advice: "follow" });
  });

  it.each([
    "API is not slow, logins fail",
    "the API isn't slow",
    "no 5xx or latency, emails are missing",
    "no errors or high latency",
    "latency is normal",
    "latency and error rate are normal",
    "high priority: typo on the error page",
    "500 users cannot see their invoices",
    "HighCPUUsage",
    "search is no longer slow",
    "many customers report a typo on the error page",
    "",
  ])("do not match %j", (symptom) => expect(shipped.match(symptom)).toBeUndefined());

  it.each([
    "NodeNetworkTransmitErrs: Network interface is reporting many transmit errors.",
    "High error rate on the network card of db-3",
    "NodeMemoryMajorPagesFaults: Memory major page faults are occurring at very high rate.",
    "High memory fragmentation ratio in Redis",
    "NodeMemoryHighUtilization: Host is running out of memory.",
    "NodeDiskIOSaturation: Disk IO queue is high.",
    "Disk temperature is high",
    "High disk read latency",
    "etcdHighFsyncDurations: etcd writes are slow",
    "PrometheusErrorSendingAlertsToAnyAlertmanager: More than 3% errors while sending alerts",
    "KubeClientErrors: Kubernetes API server client is experiencing errors.",
    "KubeMemoryOvercommit: Cluster has overcommitted memory resource requests.",
    "Many parse errors in the import",
    "Nginx high HTTP 4xx error rate",
    "HTTP session expired",
    "ECC memory error rate high",
    "NTP latency",
    "The mobile app is crashing on launch",
  ])("are not followed for the look-alike %j", (symptom) => expect(shipped.match(symptom)?.advice).not.toBe("follow"));

  it.each(["disk errors on node 3", "session tokens expired", "connection refused"])(
    "only suggest on part of a phrase: %j",
    (symptom) => expect(shipped.match(symptom)?.advice).toBe("suggest"),
  );
});
