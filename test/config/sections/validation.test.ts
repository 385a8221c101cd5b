import { expect, it } from "vitest";
import { parseConfig } from "../../../src/config/config-file.ts";

const read = (yaml) => parseConfig(yaml, "sitrep.yml");

it.each([
  ["actions: {approvalsNeeded: 0}", "actions.approvalsNeeded: Too small"],
  ["services: {web: {approvalsNeeded: 0}}", "services.web.approvalsNeeded: Too small"],
  ["services: {web: {fix: {dependencies: [../secrets]}}}", "dependencies.0: must be a plain path"],
  ["services: {web: {fix: {testPaths: [/etc]}}}", "testPaths.0: must be a plain path"],
  ["commands: {hosts: ['*']}", "commands.hosts.0: must be like api.internal"],
  ["commands: {hosts: ['https://api.internal']}", "commands.hosts.0: must be like api.internal"],
  ["commands: {safe: [{command: 'deployctl status; reboot'}]}", "command: must be a program and its subcommands"],
  ["announcements: {channel: '#incidents'}", "announcements.channel: must be a Slack channel id"],
  ["providers: [{type: loki, url: 'http://a'}, {type: loki, url: 'http://b'}]", "each needs a name of its own"],
  ["providers: [{type: loki, name: git, url: 'http://a'}]", "other than git"],
])("refuses %s", (yaml, problem) => {
  expect(read(yaml).problems).toEqual([expect.stringContaining(problem)]);
});

it("takes a rule's label that YAML reads as a number or a boolean for text", () => {
  const { config } = read("alerts: {rules: [{match: {labels: {tier: [1, 2], canary: true}}}]}");
  expect(config.alerts.rules[0].match.labels).toEqual({ tier: ["1", "2"], canary: ["true"] });
});
