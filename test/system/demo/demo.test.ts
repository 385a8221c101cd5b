import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { CLI, scratchDir, until } from "../../support/basics.ts";
import { apt, program } from "../../support/programs.ts";

const demo = (args, options = {}) =>
  execa(process.execPath, [CLI, "demo", ...args], {
    cwd: scratchDir(),
    extendEnv: false,
    reject: false,
    ...options,
    env: { PATH: process.env.PATH, ...options.env },
  });

it.each([
  ["pool", "./shopctl pool checkout 24"],
  ["dependency", "./shopctl gateway backup"],
])("cures the %s fault with the right remedy, and no rollback", async (fault, command) => {
  const { exitCode, stdout, stderr } = await demo(["--headless", "--fault", fault]);
  expect(exitCode, stdout + stderr).toBe(0);
  expect(stderr).toContain("Creating the embedded database");
  expect(stdout).toContain(command);
  expect(stdout).not.toContain("shopctl deploy");
  expect(stdout).toMatch(/^# Postmortem.*timeline\.jsonl#L\d/ms);
});

it("leaves the shop broken when the remedy is rejected", async () => {
  const { exitCode, stdout, stderr } = await demo(["--headless", "--reject"]);
  expect(stdout).toContain("Rejected by @on-call");
  expect([exitCode, stderr.split("\n").at(-1)]).toEqual([1, "The shop is still broken."]);
});

it("leaves nothing after Ctrl-C during its start", async () => {
  const temp = scratchDir();
  const child = demo([], { detached: true, env: { TMPDIR: temp } });
  let printed = "";
  child.stderr.on("data", (chunk) => {
    printed += chunk;
  });
  await until(() => printed.includes("Creating the embedded database"), 120_000);
  process.kill(-child.pid, "SIGINT");
  expect((await child).exitCode).toBe(0);
  expect(printed).not.toMatch(/Error|stopped before/);
  expect(() => process.kill(-child.pid, 0)).toThrow("ESRCH");
  expect(readdirSync(temp)).toEqual([]);
});

it("takes a person from a bad deploy to the postmortem in a browser, and leaves nothing after Ctrl-C", async () => {
  const temp = scratchDir();
  const child = demo([], { detached: true, env: { TMPDIR: temp } });
  onTestFinished(async () => child.kill() && (await child));
  let printed = "";
  child.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  const [url] = await until(() => /http:\S+/.exec(printed), 120_000);

  const browser = await chromium.launch({ executablePath: program("chromium", apt("chromium")) });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  const crashes = [];
  page.on("pageerror", (error) => crashes.push(error));
  page.on("dialog", (alert) => crashes.push(alert.message()) && alert.dismiss());
  page.setDefaultTimeout(60_000);
  const press = (name, within = page) => within.getByRole("button", { name }).first().click();
  const see = (text) => page.getByText(text).first().waitFor();
  async function type(text, into = ".channel") {
    await page.locator(`${into} .composer input`).fill(text);
    await page.keyboard.press("Enter");
  }

  /** Nothing may be wider than a phone. SCREENSHOTS names a folder in which to keep the pictures. */
  async function look(name) {
    for (const [size, width] of Object.entries({ phone: 390, desktop: 1280 })) {
      await page.setViewportSize({ width, height: 860 });
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
      await page.screenshot({ path: join(process.env.SCREENSHOTS ?? scratchDir(), `${name}-${size}.png`) });
      expect(
        await page
          .locator(".messages")
          .last()
          .evaluate((list) => list.scrollWidth - list.clientWidth),
      ).toBe(0);
    }
  }

  await page.goto(url);
  await see("A stand-in for Slack");
  await look("welcome");
  await press("A bad deploy");
  await see("./shopctl deploy checkout v1.4.0");
  await see(/% of orders failing/);
  await look("approval");
  await page.getByRole("link", { name: "Card" }).click();
  await look("card");

  await page.locator(".channel article", { hasText: "Diagnosis by" }).locator(".replies").first().click();
  await type("Only customers outside the EU are affected", ".thread");
  await page.locator(".thread .reaction").waitFor();
  await page.locator(".thread article", { hasText: "outside the EU" }).hover();
  await page.locator(".thread article", { hasText: "outside the EU" }).getByLabel("Confirm it as evidence").click();
  await page.locator(".thread .reaction", { hasText: "✅" }).waitFor();
  await look("thread");
  await press("Close the thread");
  await page.locator(".channel").getByRole("link", { name: "view" }).first().click();
  await page.locator(".thread").getByText("outside the EU").waitFor();
  await press("Close the thread");

  await page.getByLabel("You are").selectOption({ label: "teammate (not an approver)" });
  await type("/incident check true");
  await see("Only an approver");
  await type("@Sitrep where are we?");
  await page.locator(".channel article", { hasText: "where are we?" }).locator(".replies").first().waitFor();
  await page.getByLabel("You are").selectOption({ label: "on-call (an approver)" });
  await page.getByText("Only an approver").waitFor({ state: "detached" });

  await type("/incident close");
  await see("Close without proof");
  await look("form");
  await press("Cancel", page.getByRole("dialog"));

  await press("Approve");
  await look("confirm");
  await page.getByRole("dialog").locator("button[type=submit]").click();
  await see("Recovery proven");
  await see("Taking orders");
  await page.waitForFunction(() => document.querySelector("img.chart")?.naturalWidth > 0);
  await look("recovered");

  await type("/incident close");
  await page.getByRole("button", { name: /postmortem\.md/ }).waitFor();
  await look("postmortem-card");
  await press(/postmortem\.md/);
  await page.getByRole("dialog").getByText("outside the EU").first().waitFor();
  await look("postmortem");
  await page.setViewportSize({ width: 375, height: 667 });
  expect(await page.locator(".dialog-body").evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0);
  await page.setViewportSize({ width: 1280, height: 860 });
  await page.keyboard.press("Escape");

  await press("# incidents");
  await page
    .getByRole("link", { name: /^#inc-/ })
    .first()
    .click();
  await page.locator(".channel .bar", { hasText: "# inc-" }).waitFor();
  await press("# incidents");
  await type("/incident help");
  await see("/incident close [--override <reason>]");
  await type("/incident start");
  await page.getByLabel("What is wrong?").fill("Search is slow");
  await look("start");
  await page.getByRole("dialog").locator("button[type=submit]").dblclick();
  await page.locator("aside", { hasText: "Search is slow" }).waitFor();
  await look("pinned");
  await press("Sitrep's Home");
  await page.locator(".home").getByText("Search is slow").first().waitFor();
  await look("home");

  await press("An exhausted pool");
  await see("./shopctl pool checkout 24");
  expect(crashes).toEqual([]);

  process.kill(-child.pid, "SIGINT");
  expect((await child).exitCode).toBe(0);
  expect(() => process.kill(-child.pid, 0)).toThrow("ESRCH");
  expect(readdirSync(temp)).toEqual([]);
}, 400_000);
