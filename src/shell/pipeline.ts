import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import type { CommandResult } from "../incident/actions/events.ts";
import type { SafeRun } from "../incident/ports.ts";
import { awaitExit, type Child, killGroup, startProcess } from "../lib/process.ts";
import { pathFrom } from "./allowlist.ts";
import type { ChildEnvironment } from "./environment.ts";
import type { Stage } from "./walk.ts";

export interface PipelineOptions {
  cwd: string;
  env: ChildEnvironment;
  timeoutMs: number;
  maxOutputBytes: number;
  signal?: AbortSignal;
}

type Outcome = Omit<SafeRun, "programs"> | { ok: false; reason: string };

const OVERHEARD_BYTES = 64_000;

/** If a program that feeds another fails, the last one's exit code says nothing about the system. */
function brokenFeed(stages: Stage[], codes: (number | null)[]): string | undefined {
  const index = stages.slice(0, -1).findIndex(({ argv }, at) => {
    const foundNothing = codes[at] === 1 && /(grep|^rg)$/.test(argv[0] ?? "");
    return codes[at] !== 0 && !foundNothing;
  });
  return index < 0 ? undefined : `[${stages[index]?.argv[0]} failed with exit code ${codes[index]}]`;
}

/** Starts each program directly, with no shell, and joins them. */
export async function runPipeline(stages: Stage[], options: PipelineOptions): Promise<Outcome> {
  const { cwd, timeoutMs, maxOutputBytes, signal } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const children = stages.map(({ argv: [program = "", ...args], env }) =>
    startProcess(program, args, { cwd, env: { ...options.env, ...env } }),
  );
  const stop = (child: Child): void => {
    killGroup(child);
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const stopAll = (): void => children.forEach(stop);

  const chunks: Buffer[] = [];
  let size = 0;
  const keep = (chunk: Buffer): void => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxOutputBytes) stopAll();
  };

  const overheard = { stderr: "", piped: "" };
  const overhear = (stream: Readable, what: keyof typeof overheard): void =>
    void stream.on("data", (chunk: Buffer) => {
      if (overheard[what].length < OVERHEARD_BYTES) overheard[what] += chunk.toString("utf8");
    });

  let failure: string | undefined;
  /** Programs whose reader ended first, as in `… | head`. That they were stopped is no failure. */
  const cutShort = new Set<Child>();
  const exits = children.map((child, index) => {
    const { argv, input, stdout, stderr } = stages[index] as Stage;
    const next = stages[index + 1]?.input === undefined ? children[index + 1] : undefined;
    const forward = (stream: Readable): void => {
      if (index === children.length - 1) stream.on("data", keep);
      else if (!next) stream.resume();
      else {
        stream.pipe(next.stdin, { end: false });
        // As SIGPIPE would, this stops a writer only once it writes more.
        next.on("close", () =>
          stream
            .unpipe(next.stdin)
            .on("data", () => {
              cutShort.add(child);
              stop(child);
            })
            .resume(),
        );
      }
    };

    child.stdin.on("error", () => {});
    if (input !== undefined) {
      const file = createReadStream(pathFrom(cwd, input)).on("error", (error) => {
        failure ??= error.message;
        stopAll();
      });
      file.pipe(child.stdin);
      child.on("close", () => file.destroy());
    } else if (index === 0) child.stdin.end();

    if (stdout === "keep") forward(child.stdout);
    else child.stdout.resume();
    if (stderr === "stdout") forward(child.stderr);
    else if (stderr === "keep") child.stderr.on("data", keep);
    overhear(child.stderr, "stderr");
    if (index === 0 && next) overhear(child.stdout, "piped");

    child.on("error", (error: NodeJS.ErrnoException) => {
      failure ??= error.code === "ENOENT" ? `${argv[0]} is not installed where Sitrep runs` : error.message;
      stopAll();
    });
    return new Promise<number | null>((resolve) =>
      child.on("close", (code) => {
        next?.stdin.end();
        resolve(cutShort.has(child) ? 0 : code);
      }),
    );
  });

  const { value: codes, timedOut } = await awaitExit(Promise.all(exits), stopAll, { timeoutMs, signal });
  signal?.throwIfAborted();
  if (failure) return { ok: false, reason: failure };

  const capped = size > maxOutputBytes;
  const text = Buffer.concat(chunks).subarray(0, maxOutputBytes).toString("utf8").replaceAll("\0", "\uFFFD");
  // Cut between words: half a secret would get past redaction.
  const whole = text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf(" "), 0));
  const broken = timedOut ? undefined : brokenFeed(stages, codes);
  const result: CommandResult = {
    exitCode: capped || timedOut || broken ? null : (codes.at(-1) ?? null),
    timedOut,
    output: capped ? `${whole}\n[stopped after ${maxOutputBytes} bytes of output]` : text + (broken ?? ""),
    durationMs: Math.round(performance.now() - started),
  };
  return { ok: true, result, ...overheard };
}
