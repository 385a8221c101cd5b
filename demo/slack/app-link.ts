import { createHmac, randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { WebSocket } from "ws";
import { z } from "zod";

export type Kind = "events_api" | "slash_commands" | "interactive";

const ACK_MS = 3000;
const Fields = z.record(z.string(), z.string());
const Ack = z.object({ envelope_id: z.string(), payload: z.unknown().optional() });

/** How Slack reaches the app: over a socket that the app has opened, or else by signed POSTs. */
export class AppLink {
  /** The app's `/slack/events`; with several, they take turns. */
  requestUrls: string[] = [];
  readonly sockets = new Set<WebSocket>();
  /** This many of the next connections are told to disconnect before they get a hello. */
  refuseConnections = 0;
  readonly #signingSecret: string;
  readonly #acks = new EventEmitter().setMaxListeners(0);
  #turn = 0;

  constructor(signingSecret: string) {
    this.#signingSecret = signingSecret;
  }

  accept(socket: WebSocket): void {
    socket.on("error", () => socket.terminate());
    if (this.refuseConnections > 0) {
      this.refuseConnections--;
      socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }), () => socket.close());
      return;
    }
    this.sockets.add(socket);
    socket.on("close", () => this.sockets.delete(socket));
    socket.on("message", (data) => {
      const { envelope_id, payload } = Ack.parse(JSON.parse(String(data)));
      this.#acks.emit(envelope_id, payload);
    });
    socket.send(JSON.stringify({ type: "hello", num_connections: this.sockets.size }));
  }

  hangUp(): void {
    for (const socket of this.sockets) socket.terminate();
  }

  /** Resolves with the acknowledgement's body. As in Slack, it fails if none comes in three seconds. */
  send(kind: Kind, payload: object, retry = 0): Promise<unknown> {
    const turn = this.#turn++;
    const socket = [...this.sockets][turn % this.sockets.size];
    const url = this.requestUrls[turn % this.requestUrls.length];
    if (socket) return this.#overSocket(socket, kind, payload, retry);
    return url ? this.#overHttp(url, kind, payload, retry) : Promise.reject(new Error("The app is not connected"));
  }

  async #overSocket(socket: WebSocket, type: Kind, payload: object, retry_attempt: number): Promise<unknown> {
    const envelope_id = randomUUID();
    socket.send(
      JSON.stringify({ envelope_id, type, payload, retry_attempt, accepts_response_payload: type !== "events_api" }),
    );
    const [answer]: unknown[] = await once(this.#acks, envelope_id, { signal: AbortSignal.timeout(ACK_MS) });
    return answer;
  }

  async #overHttp(url: string, kind: Kind, payload: object, retry: number): Promise<unknown> {
    const json = JSON.stringify(payload);
    const form = (): Record<string, string> => (kind === "interactive" ? { payload: json } : Fields.parse(payload));
    const body = kind === "events_api" ? json : new URLSearchParams(form()).toString();
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", this.#signingSecret).update(`v0:${timestamp}:${body}`).digest("hex");
    const response = await fetch(url, {
      method: "POST",
      body,
      signal: AbortSignal.timeout(ACK_MS),
      headers: {
        "content-type": kind === "events_api" ? "application/json" : "application/x-www-form-urlencoded",
        "x-slack-request-timestamp": timestamp,
        "x-slack-signature": `v0=${signature}`,
        ...(retry > 0 && { "x-slack-retry-num": String(retry), "x-slack-retry-reason": "http_timeout" }),
      },
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(`The app answered ${response.status}: ${answer}`);
    return answer ? JSON.parse(answer) : undefined;
  }
}
