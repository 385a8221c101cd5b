import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import { Registry } from "prom-client";
import { expect, it, vi } from "vitest";
import { Overloaded } from "../../src/alerts/group-commit.ts";
import { createSns } from "../../src/alerts/sns.ts";
import { alertRoutes } from "../../src/http/alerts.ts";

const SECRET = "signing-secret";
const TOPIC = "arn:aws:sns:eu-west-1:1:alarms";
const SNS = "https://sns.eu-west-1.amazonaws.com";
const amazon = generateKeyPairSync("rsa", { modulusLength: 1024 });

/** The route, with a fetcher that reaches nothing and notes what it is asked for. */
function routeWith({ secret = SECRET, intake = async () => [], certificateDown = false } = {}) {
  const fetched = [];
  const sns = createSns([TOPIC], async (url) => {
    fetched.push(url);
    if (certificateDown) throw new Error("No route");
    return amazon.publicKey.export({ type: "spki", format: "pem" });
  });
  const secrets = { SITREP_GRAFANA_SECRET: secret, SITREP_PAGERDUTY_SECRET: secret, SITREP_SENTRY_SECRET: secret };
  const log = { info() {}, warn: vi.fn() };
  const app = alertRoutes({ intake, token: "token", secrets, sns, registry: new Registry(), log });
  const post = async (source, body, headers) =>
    (await app.request(`/alerts/${source}`, { method: "POST", body, headers })).status;
  return { post, fetched, log };
}

const hmac = (text, secret = SECRET) => createHmac("sha256", secret).update(text).digest("hex");
const WITH_TOKEN = { authorization: "Bearer token" };

it.each([
  ["grafana", '{"alerts": [] }', (mac) => ({ "x-grafana-alerting-signature": mac })],
  ["pagerduty", '{"event": {"event_type": "é"}}', (mac) => ({ "x-pagerduty-signature": `v1=00, v1=${mac}` })],
  ["sentry", '{"action": "created" }', (mac) => ({ "sentry-hook-signature": mac })],
])("checks the signature of %s on the raw bytes", async (source, body, signed) => {
  const { post } = routeWith();
  expect(await post(source, body, signed(hmac(body)))).toBe(202);
  expect(await post(source, body, WITH_TOKEN)).toBe(202);
  expect(await post(source, `${body} `, signed(hmac(body)))).toBe(401);
  expect(await post(source, body, signed("é"))).toBe(401);
  expect(await post("newrelic", body, signed(hmac(body)))).toBe(401);
  expect(await routeWith({ secret: "" }).post(source, body, signed(hmac(body, "")))).toBe(401);
});

it("takes Grafana's signed timestamp only while it is fresh", async () => {
  const post = (time) =>
    routeWith().post("grafana", '{"alerts":[]}', {
      "x-grafana-alerting-timestamp": `${time}`,
      "x-grafana-alerting-signature": hmac(`${time}:{"alerts":[]}`),
    });
  const now = Math.floor(Date.now() / 1000);
  expect([await post(now), await post(now - 600)]).toEqual([202, 401]);
});

function snsMessage(fields, unsigned = {}, hash = "sha1") {
  const message = {
    Message: "hello",
    MessageId: "1",
    Timestamp: "now",
    TopicArn: TOPIC,
    Type: "Notification",
    ...fields,
  };
  const text = Object.keys(message)
    .sort()
    .map((name) => `${name}\n${message[name]}\n`);
  const Signature = sign(hash, Buffer.from(text.join("")), amazon.privateKey).toString("base64");
  const SignatureVersion = hash === "sha1" ? "1" : "2";
  return JSON.stringify({ ...message, Signature, SignatureVersion, SigningCertURL: `${SNS}/a.pem`, ...unsigned });
}

it("checks both versions of Amazon's signature, with one fetch of the certificate", async () => {
  const { post, fetched } = routeWith();
  expect(await post("cloudwatch", snsMessage({ Subject: "ALARM" }))).toBe(202);
  expect(await post("cloudwatch", snsMessage({}, { Subject: null }, "sha256"))).toBe(202);
  expect(await post("cloudwatch", snsMessage({}, { Message: "changed" }))).toBe(401);
  expect(fetched).toEqual([`${SNS}/a.pem`]);
  expect(await routeWith({ certificateDown: true }).post("cloudwatch", snsMessage({}))).toBe(503);
});

it("fetches nothing for an unlisted topic, or from anywhere but SNS", async () => {
  const { post, fetched, log } = routeWith();
  expect(await post("cloudwatch", snsMessage({ TopicArn: `${TOPIC}-other` }))).toBe(401);
  for (const origin of [
    SNS.replace("https", "http"),
    `${SNS}.invalid`,
    `${SNS}@sns.invalid`,
    SNS.replace("eu", "s3-eu"),
  ]) {
    expect(await post("cloudwatch", snsMessage({}, { SigningCertURL: `${origin}/a.pem` }))).toBe(401);
    await post("cloudwatch", snsMessage({ Type: "SubscriptionConfirmation", SubscribeURL: `${origin}/` }), WITH_TOKEN);
  }
  expect(fetched).toEqual([]);
  expect(log.warn).toHaveBeenCalledTimes(4);
});

it("confirms a subscription", async () => {
  const { post, fetched } = routeWith();
  const SubscribeURL = `${SNS}/?Action=ConfirmSubscription`;
  expect(await post("cloudwatch", snsMessage({ Type: "SubscriptionConfirmation", Token: "t", SubscribeURL }))).toBe(
    202,
  );
  expect(fetched).toContain(SubscribeURL);
});

it.each([new Overloaded("Too many"), new Error("The store is down")])("answers 503 to %s", async (error) => {
  const { post } = routeWith({ intake: () => Promise.reject(error) });
  expect(await post("webhook", '{"title": "x"}', WITH_TOKEN)).toBe(503);
});
