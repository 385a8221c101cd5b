import { expect, it } from "vitest";
import { failuresIn } from "../../../../src/telemetry/prometheus/conventions/failures.ts";

const failuresAmong = (series) => failuresIn(series.map((labels) => ({ labels })));

it.each([
  ["code", ["200", "404", "429"], ["500", "503", "0"]],
  ["status_class", ["2xx", "4xx"], ["5xx"]],
  ["grpc_code", ["OK", "NotFound", "InvalidArgument"], ["Unavailable", "DeadlineExceeded", "Internal"]],
  ["rpc.grpc.status_code", ["0", "3", "5"], ["4", "13", "14"]],
  ["status_code", ["STATUS_CODE_OK", "STATUS_CODE_UNSET"], ["STATUS_CODE_ERROR"]],
  ["error", ["none", "false"], ["true", "SocketTimeoutException"]],
  ["success", ["true"], ["false"]],
  ["error_type", ["", "404"], ["500", "timeout"]],
])("by %s, passes %j and counts %j as failed", (label, passed, failed) => {
  const values = [...passed, ...failed];
  const { test } = failuresAmong(values.map((value) => ({ [label]: value })));
  expect(values.filter((value) => test({ [label]: value }))).toEqual(failed);
});

it("asks Prometheus by the label that holds HTTP statuses, though no request has failed yet", () => {
  expect(failuresAmong([{ code: "E42", status: "200" }]).matchers).toEqual(['status=~"5.."']);
});

it("does not take series with no status for free of failures", () => {
  expect(failuresAmong([{ route: "/pay" }])).toBeUndefined();
});
